//! Values as DuckDB literals.

use std::fmt::Write;

use super::{data_type, text_literal};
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
        Value::Bytes(bytes) => {
            let mut sql = "unhex('".to_owned();
            bytes.iter().for_each(|byte| _ = write!(sql, "{byte:02X}"));
            sql + "')"
        }
        Value::Date(_) | Value::Time(_) | Value::Timestamp(_) => {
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
