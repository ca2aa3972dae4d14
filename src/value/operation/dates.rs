//! AT, EXTRACT, and the difference of two dates, times or timestamps.

use super::arithmetic::interval;
use super::call::{Call, Evaluated};
use super::function::{Function, Parameter, returns, wrong_count};
use super::{DatePart, Operator, Signature};
use crate::diagnostic::{Result, number};
use crate::value::calendar::{MINUTE, fraction_unit};
use crate::value::moment::Moment;
use crate::value::unify::mismatch;
use crate::value::{DataType, Decimal, Fault, IntervalType, IntervalUnit, Type, Value, Zone};

pub(super) static AT: Function =
    Function::new("AT", &[Parameter::Moment, Parameter::Any], zoned_type, at_zone).requiring(1);

pub(super) static OWN_DATE: Function =
    Function::new("AT", &[Parameter::Dated], returns::date, |call| {
        call.moment(0).value(&DataType::Date)
    });

fn zoned_type(arguments: &[Type]) -> Type {
    match returns::first(arguments).data {
        DataType::Date => DataType::Timestamp { precision: 0, zoned: true },
        data => data.with_zone(),
    }
    .into()
}

fn at_zone(call: &Call<'_>) -> Evaluated {
    let session = &call.operation.zone;
    let zone = match call.value(1) {
        Value::Null => session.clone(),
        zone => Zone::of(zone, call.data_type(1))?,
    };
    let moment = match (call.data_type(0), call.moment(0)) {
        (DataType::Date, midnight) => midnight.assuming(&zone),
        (DataType::Time { .. }, time) => {
            time.assuming(session).moved_to(&Zone::fixed(zone.offset_at(call.operation.now.utc)))
        }
        (_, timestamp) => timestamp.assuming(session).moved_to(&zone),
    };
    moment.value(call.operation.result())
}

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
    let moment = call.moment(0);
    let Some(unit) = part.unit() else {
        let offset = i64::from(moment.assuming(&call.operation.zone).offset.unwrap_or(0));
        return Ok(Value::Integer(if part == DatePart::ZoneHour {
            offset / 60
        } else {
            offset % 60
        }));
    };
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
            let zoned = later.data.is_zoned() || earlier.data.is_zoned();
            let sides = [later, earlier].map(|side| match side.data {
                DataType::Date if zoned => DataType::TIMESTAMP.with_zone().into(),
                data if zoned => data.with_zone().into(),
                _ => side,
            });
            Ok(Signature::new(sides, DataType::Interval(result), subtracted))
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
    let later = call.moment(0);
    let mut earlier = call.moment(1).moved_to(&Zone::fixed(later.offset.unwrap_or(0)));
    if matches!(call.data_type(1), DataType::Time { .. }) {
        earlier.days = later.days;
    }
    let operands = cut(later).zip(cut(earlier));
    interval(call, operands.and_then(|(later, earlier)| later.checked_sub(earlier)))
}
