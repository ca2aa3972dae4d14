//! EXTRACT, and the difference of two dates, times or timestamps.

use super::arithmetic::interval;
use super::call::{Call, Evaluated};
use super::function::wrong_count;
use super::{DatePart, Operator, Signature};
use crate::diagnostic::{Result, number};
use crate::value::calendar::{MINUTE, Moment, fraction_unit};
use crate::value::unify::mismatch;
use crate::value::{DataType, Decimal, Fault, IntervalType, IntervalUnit, Type, Value};

impl DatePart {
    /// `None` for a part of the time zone.
    fn unit(self) -> Option<IntervalUnit> {
        match self {
            DatePart::Year => Some(IntervalUnit::Year),
            DatePart::Month => Some(IntervalUnit::Month),
            DatePart::Day => Some(IntervalUnit::Day),
            DatePart::Hour => Some(IntervalUnit::Hour),
            DatePart::Minute => Some(IntervalUnit::Minute),
            DatePart::Second => Some(IntervalUnit::Second),
            DatePart::ZoneHour | DatePart::ZoneMinute => None,
        }
    }
}

pub(super) fn extract(part: DatePart, arguments: &[Type]) -> Result<Signature> {
    let [source] = arguments else { return Err(wrong_count("EXTRACT", 1, 1, arguments.len())) };
    let of_date = part.unit().is_some_and(|unit| unit <= IntervalUnit::Day);
    let (source, fraction) = match &source.data {
        DataType::Date if of_date => (source.clone(), 0),
        DataType::Time { precision, .. } if !of_date => (source.clone(), *precision),
        DataType::Timestamp { precision, .. } => (source.clone(), *precision),
        DataType::Interval(interval) if interval.units().any(|unit| Some(unit) == part.unit()) => {
            (source.clone(), interval.fraction)
        }
        text if text.is_text() => (DataType::TIMESTAMP.into(), 6),
        integer if integer.is_integer() && of_date => (DataType::Date.into(), 0),
        other => {
            let part = part.unit().map_or("time zone".to_owned(), |unit| unit.to_string());
            return Err(mismatch(
                format!("{other} has no {part} to extract"),
                number::INVALID_EXTRACT,
            ));
        }
    };
    let result = match part {
        DatePart::Second if fraction > 0 => {
            DataType::Decimal { precision: IntervalType::MAX_PRECISION + fraction, scale: fraction }
        }
        _ => DataType::Integer,
    };
    Ok(Signature::new([source], result, extracted))
}

fn extracted(call: &Call<'_>) -> Evaluated {
    let Operator::Extract(part) = call.operation.operator else { return Err(Fault::BadArgument) };
    // Every value is held in UTC.
    let Some(unit) = part.unit() else { return Ok(Value::Integer(0)) };
    let moment = call.moment(0);
    let amount = match (call.data_type(0), unit) {
        (DataType::Interval(interval), _) => {
            let larger = interval.units().take_while(|larger| *larger < unit).last();
            larger.map_or(call.interval(0), |larger| call.interval(0) % larger.size())
        }
        (_, IntervalUnit::Year) => return Ok(Value::Integer(moment.civil().year.into())),
        (_, IntervalUnit::Month) => return Ok(Value::Integer(moment.civil().month.into())),
        (_, IntervalUnit::Day) => return Ok(Value::Integer(moment.civil().day.into())),
        (_, IntervalUnit::Hour) => moment.time,
        (_, IntervalUnit::Minute) => moment.time % (60 * MINUTE),
        (_, IntervalUnit::Second) => moment.time % MINUTE,
    };
    Ok(match *call.operation.result() {
        DataType::Decimal { scale, .. } => {
            Value::Decimal(Decimal { unscaled: (amount / fraction_unit(scale)).into(), scale })
        }
        _ => Value::Integer(amount / unit.size()),
    })
}

pub(super) fn difference(result: IntervalType, arguments: &[Type]) -> Result<Signature> {
    let [later, earlier] = arguments else { return Err(wrong_count("-", 2, 2, arguments.len())) };
    let is_time = |side: &Type| matches!(side.data, DataType::Time { .. });
    let times = is_time(later) || is_time(earlier);
    let operand = |side: &Type| match &side.data {
        text if text.is_text() && times => {
            Some(DataType::Time { precision: 6, zoned: false }.into())
        }
        text if text.is_text() => Some(DataType::TIMESTAMP.into()),
        data => (data.is_moment() && is_time(side) == times).then(|| side.clone()),
    };
    match (operand(later), operand(earlier)) {
        (Some(later), Some(earlier)) if !(times && result.in_months()) => {
            Ok(Signature::new([later, earlier], DataType::Interval(result), subtracted))
        }
        _ => {
            let (later, earlier) = (&later.data, &earlier.data);
            Err(mismatch(
                format!("{later} - {earlier} gives no INTERVAL {result}"),
                number::INVALID_OPERATION,
            ))
        }
    }
}

/// As the SQL standard says, both operands are first cut to the interval's last field.
fn subtracted(call: &Call<'_>) -> Evaluated {
    let Operator::Difference(result) = call.operation.operator else {
        return Err(Fault::BadArgument);
    };
    let cut = |moment: Moment| {
        let amount = match moment.civil() {
            date if result.in_months() => i64::from(date.year) * 12 + i64::from(date.month) - 1,
            _ => moment.microseconds(),
        };
        let size = if result.trailing == IntervalUnit::Second { 1 } else { result.trailing.size() };
        amount.checked_sub(amount.rem_euclid(size))
    };
    let operands = cut(call.moment(0)).zip(cut(call.moment(1)));
    interval(call, operands.and_then(|(later, earlier)| later.checked_sub(earlier)))
}
