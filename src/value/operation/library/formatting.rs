//! TO_CHAR and its inverses, whose formats are another language than FORMAT phrases.

use crate::value::calendar::{SECOND, checked_timestamp};
use crate::value::moment::Moment;
use crate::value::decimal::Rounding;
use crate::value::format::{MomentFormat, NumberFormat, NumberModel, Years, read_iso};
use crate::value::numeral::{self, Style, digits_of};
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Any, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::write::written;
use crate::value::{DataType, Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("TO_CHAR", &[Any, Text], |_| DataType::TEXT.into(), to_text).requiring(1),
    Function::new("TO_NUMBER", &[Unpadded, Text], returns::number, to_number).requiring(1),
    Function::new("TO_DATE", &[Any, Text], returns::date, to_moment).requiring(1),
    Function::new("TO_TIMESTAMP", &[Any, Text], |_| DataType::TIMESTAMP.into(), to_moment)
        .requiring(1),
    Function::new(
        "TO_TIMESTAMP_TZ",
        &[Any, Text],
        |_| DataType::Timestamp { precision: 6, zoned: true }.into(),
        to_moment,
    )
    .requiring(1),
];

fn to_text(call: &Call<'_>) -> Evaluated {
    let (value, data) = (call.value(0), call.data_type(0));
    let text = match (Moment::of(value), call.optional_text(1)) {
        (Some(moment), Some(format)) => {
            let precision = if *data == DataType::Date { 6 } else { data.fraction_digits() };
            let mut text = String::new();
            MomentFormat::of_function(format, precision)
                .ok_or(Fault::BadFormat)?
                .write(moment.assuming(&call.operation.zone), &mut text);
            text
        }
        (_, Some(format)) => {
            let digits = match value.as_text() {
                Some(text) => numeral::read(text, Style::default())?.0,
                None => digits_of(value)?,
            };
            NumberModel::new(format).ok_or(Fault::BadFormat)?.write(digits)
        }
        _ if data.is_numeric() => {
            NumberFormat::Shortest.write(digits_of(value)?).ok_or(Fault::Overflow)?
        }
        _ => written(value, &data.clone().into()),
    };
    Ok(text.into())
}

/// NULL where the text is no number, or does not fit the format.
fn to_number(call: &Call<'_>) -> Evaluated {
    let text = call.text(0).trim_matches(' ');
    let digits = match call.optional_text(1) {
        Some(format) => NumberModel::new(format).ok_or(Fault::BadFormat)?.read(text),
        None => numeral::read_plain(text),
    };
    digits.map_or(Ok(Value::Null), |digits| call.number(digits))
}

fn to_moment(call: &Call<'_>) -> Evaluated {
    let result = call.operation.result();
    let fault = if *result == DataType::Date { Fault::BadDate } else { Fault::BadTimestamp };
    let (value, format) = (call.value(0), call.optional_text(1));
    let moment = match Moment::of(value) {
        Some(moment) if !matches!(value, Value::Time(_) | Value::ZonedTime(_)) => Some(moment),
        _ if call.data_type(0).is_numeric() && format.is_none() && *result != DataType::Date => {
            since_epoch(value)
        }
        _ => match written(value, &call.data_type(0).clone().into()).trim_matches(' ') {
            "" => return Ok(Value::Null),
            text => read_moment(text, format, call.operation.years)?,
        },
    };
    let moment = moment.ok_or(fault)?;
    let moment = if *result == DataType::Date { moment } else { moment.held_as(result, &call.operation.zone) };
    moment.value(result)
}

fn since_epoch(seconds: &Value<'_>) -> Option<Moment> {
    let (microseconds, _) =
        digits_of(seconds).ok()?.round(SECOND.ilog10() as i32, Rounding::Floor)?;
    checked_timestamp(microseconds.try_into().ok()?).ok().map(Moment::at)
}

fn read_moment(text: &str, format: Option<&str>, years: Years) -> Result<Option<Moment>, Fault> {
    let reading = match format {
        Some(format) => MomentFormat::of_function(format, 9).ok_or(Fault::BadFormat)?.read(text),
        None => read_iso(text, &DataType::TIMESTAMP).or_else(|| read_iso(text, &DataType::Date)),
    };
    // Here YY is a year of this century, whatever the century break.
    Ok(reading.and_then(|reading| reading.moment(Years { century_break: 100, ..years })))
}
