//! TO_CHAR and its inverses, whose formats are another language than FORMAT phrases.

use crate::value::calendar::{SECOND, checked_timestamp};
use crate::value::decimal::Rounding;
use crate::value::format::{MomentFormat, NumberModel, Years, read_iso, shortest};
use crate::value::moment::Moment;
use crate::value::numeral::{self, Style, digits_of};
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Any, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::write::written;
use crate::value::{DataType, DateForm, Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("TO_CHAR", &[Any, Text, Text], |_| DataType::TEXT.into(), to_text).requiring(1),
    Function::new("TO_NUMBER", &[Unpadded, Text, Text], returns::number, to_number).requiring(1),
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
    let slashed = *data == DataType::Date && call.operation.date_form == DateForm::Integer;
    let Some(format) = call.optional_text(1).or(slashed.then_some("YYYY/MM/DD")) else {
        let number = data.is_numeric().then(|| digits_of(value)).transpose()?;
        return Ok(number
            .map_or_else(|| written(value, &data.clone().into()), |it| shortest(it, false))
            .into());
    };
    let model =
        |precision| MomentFormat::of_function(format, Some(precision)).ok_or(Fault::BadFormat);
    let text = match (Moment::of(value), data) {
        (Some(moment), _) => {
            let mut text = String::new();
            model(data.fraction_digits())?.write(moment.assuming(&call.operation.zone), &mut text);
            text
        }
        (_, DataType::Interval(interval)) => model(interval.fraction)?
            .write_interval(call.interval(0), *interval)
            .ok_or(Fault::BadFormat)?,
        _ => number_model(call, format)?.write(match value.as_text() {
            Some(text) => numeral::read(text, Style::default())?.0,
            None => digits_of(value)?,
        }),
    };
    Ok(text.into())
}

fn number_model(call: &Call<'_>, format: &str) -> Result<NumberModel, Fault> {
    NumberModel::new(format, call.text(2)).ok_or(Fault::BadFormat)
}

/// NULL where the text is no number, or does not fit the format.
fn to_number(call: &Call<'_>) -> Evaluated {
    let text = call.text(0).trim_matches(' ');
    let digits = match call.optional_text(1) {
        Some(format) => number_model(call, format)?.read(text),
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
    let moment = if *result == DataType::Date {
        moment
    } else {
        moment.held_as(result, &call.operation.zone)
    };
    moment.value(result)
}

fn since_epoch(seconds: &Value<'_>) -> Option<Moment> {
    let (microseconds, _) =
        digits_of(seconds).ok()?.round(SECOND.ilog10() as i32, Rounding::Floor)?;
    checked_timestamp(microseconds.try_into().ok()?).ok().map(Moment::at)
}

fn read_moment(text: &str, format: Option<&str>, years: Years) -> Result<Option<Moment>, Fault> {
    let reading = match format {
        Some(format) => MomentFormat::of_function(format, None).ok_or(Fault::BadFormat)?.read(text),
        None => read_iso(text, &DataType::TIMESTAMP).or_else(|| read_iso(text, &DataType::Date)),
    };
    // Here YY is a year of this century, whatever the century break.
    Ok(reading.and_then(|reading| reading.moment(Years { century_break: 100, ..years })))
}
