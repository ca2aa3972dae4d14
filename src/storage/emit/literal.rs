//! Values as DuckDB literals and parameters.

use std::fmt::Write;

use super::{data_type, text_literal, zoned_timestamp};
use crate::storage::PARAMETER_PREFIX;
use crate::value::{DataType, Value, display};

/// An integer or a floating NUMBER may come out narrower than `data`; no reader can tell.
pub fn literal(value: &Value<'_>, data: &DataType) -> String {
    let cast = |text: String, to: &DataType| format!("CAST('{text}' AS {})", data_type(to));
    match value {
        Value::Null => format!("CAST(NULL AS {})", data_type(data)),
        Value::Boolean(boolean) => boolean.to_string(),
        Value::Integer(integer) if (0..=i32::MAX.into()).contains(integer) => integer.to_string(),
        Value::Integer(integer) => cast(integer.to_string(), data),
        Value::Decimal(decimal) => match data {
            DataType::Number { scale: None, .. }
                if decimal.scale < DataType::STORED_NUMBER_SCALE =>
            {
                let digits =
                    decimal.unscaled.unsigned_abs().checked_ilog10().unwrap_or(0) as u8 + 1;
                let (precision, scale) = (digits.max(decimal.scale), decimal.scale);
                cast(decimal.to_string(), &DataType::Decimal { precision, scale })
            }
            _ => cast(decimal.to_string(), data),
        },
        Value::Float(float) => cast(format!("{float:e}"), data),
        Value::Text(text) => text_literal(text),
        Value::Bytes(bytes) => format!("unhex('{}')", hexadecimal(bytes)),
        Value::ZonedTimestamp(zoned) => {
            let instant =
                format!("CAST('{}' AS TIMESTAMPTZ)", display(value, &data.clone().into()));
            zoned_timestamp(&instant, &zoned.offset.to_string())
        }
        Value::Date(_) | Value::Time(_) | Value::Timestamp(_) | Value::ZonedTime(_) => {
            cast(display(value, &data.clone().into()), data)
        }
        Value::Interval(amount) => interval(&amount.to_string(), data),
    }
}

/// The interval of `amount` months or microseconds, as `data` counts.
pub(super) fn interval(amount: &str, data: &DataType) -> String {
    match data {
        DataType::Interval(interval) if interval.in_months() => {
            format!("to_months(CAST({amount} AS INTEGER))")
        }
        _ => format!("to_microseconds(CAST({amount} AS BIGINT))"),
    }
}

/// A value of type `data` that is bound as the text which `argument` gives.
pub(super) fn parameter(index: usize, data: &DataType) -> String {
    from_argument(&format!("${PARAMETER_PREFIX}{index}"), data)
}

/// The same, for the SQL `name` of that text.
pub(super) fn from_argument(name: &str, data: &DataType) -> String {
    match data {
        DataType::Interval(_) => interval(name, data),
        // DuckDB 2.0 fails on a member of a parameter that is cast to a struct.
        DataType::Timestamp { zoned: true, .. } => {
            let part = |place| format!("split_part(CAST({name} AS VARCHAR), '|', {place})");
            let zoned = zoned_timestamp(&format!("CAST({} AS TIMESTAMPTZ)", part(1)), &part(2));
            format!("CASE WHEN {} IS NOT NULL THEN {zoned} END", part(1))
        }
        _ if data.is_bytes() => format!("unhex(CAST({name} AS VARCHAR))"),
        _ => format!("CAST({name} AS {})", data_type(data)),
    }
}

/// The text to bind for a parameter, or NULL. `None` if its type in DuckDB would alter the value.
pub fn argument(value: &Value<'_>, data: &DataType) -> Option<Option<String>> {
    Some(Some(match (value, data) {
        (Value::Null, _) => return Some(None),
        (Value::Decimal(decimal), DataType::Number { scale: None, .. }) => {
            let scale = DataType::STORED_NUMBER_SCALE;
            decimal.rescale(scale).filter(|_| decimal.scale <= scale)?.to_string()
        }
        (Value::Decimal(decimal), _) => decimal.to_string(),
        (Value::Boolean(boolean), _) => boolean.to_string(),
        (Value::Integer(amount) | Value::Interval(amount), _) => amount.to_string(),
        (Value::Float(float), _) => format!("{float:e}"),
        (Value::Text(text), _) => text.to_string(),
        (Value::Bytes(bytes), _) => hexadecimal(bytes),
        (Value::ZonedTimestamp(zoned), _) => {
            format!("{}|{}", display(value, &data.clone().into()), zoned.offset)
        }
        _ => display(value, &data.clone().into()),
    }))
}

fn hexadecimal(bytes: &[u8]) -> String {
    let mut digits = String::new();
    bytes.iter().for_each(|byte| _ = write!(digits, "{byte:02X}"));
    digits
}
