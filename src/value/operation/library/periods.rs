//! Periods, which hold their beginning and not their end.

use std::cmp::Ordering;

use crate::value::calendar::{Civil, DAY, checked_date, fraction_unit};
use crate::value::moment::Moment;
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{self, Any, Common, Period, PeriodOrMoment};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Fault, TextRule, Type, Value, Zone, common_type, compare, period};

/// A test of two periods, each given as its beginning and its end. A moment is the shortest period.
macro_rules! predicate {
    ($name:literal, $test:expr) => {
        Function::new($name, &[PeriodOrMoment; 2], returns::condition, |call| {
            let test: fn([Value<'_>; 2], [Value<'_>; 2]) -> bool = $test;
            let (one, other) = (bounds(call, 0)?, bounds(call, 1)?);
            order(&one[0], &other[0]).ok_or(Fault::BadPeriod)?;
            Ok(Value::Boolean(test(one, other)))
        })
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("PERIOD", &[Common; 2], period_type, |call| match call.arguments {
        [begin] => joined(call, begin, &step(call.data_type(0), begin, 1)?),
        _ => joined(call, call.value(0), call.value(1)),
    })
    .requiring(1),
    Function::new("PERIOD_UNTIL_CHANGED", &[Parameter::Dated], period_type, |call| {
        joined(call, call.value(0), &end_of_time(call.data_type(0))?)
    }),
    Function::new("IS_UNTIL_CHANGED", &[Parameter::Dated], returns::condition, |call| {
        Ok(Value::Boolean(same(call.value(0), &end_of_time(call.data_type(0))?)))
    }),
    Function::new("BEGIN", &[Period], element_type, |call| bounds(call, 0).map(|[begin, _]| begin)),
    Function::new("END", &[Period], element_type, |call| bounds(call, 0).map(|[_, end]| end)),
    Function::new("LAST", &[Period], element_type, |call| {
        bounds(call, 0).and_then(|[_, end]| step(call.operation.result(), &end, -1))
    }),
    Function::new("PRIOR", &[Any], returns::first, |call| {
        step(call.data_type(0), call.value(0), -1)
    }),
    Function::new("NEXT", &[Any], returns::first, |call| step(call.data_type(0), call.value(0), 1)),
    predicate!("OVERLAPS", |[b1, e1], [b2, e2]| before(&b1, &e2) && before(&b2, &e1)),
    predicate!("PRECEDES", |[_, end], [begin, _]| !before(&begin, &end)),
    predicate!("SUCCEEDS", |[begin, _], [_, end]| !before(&begin, &end)),
    predicate!("IMMEDIATELY_PRECEDES", |[_, end], [begin, _]| same(&end, &begin)),
    predicate!("IMMEDIATELY_SUCCEEDS", |[begin, _], [_, end]| same(&begin, &end)),
    predicate!("EQUALS", |[b1, e1], [b2, e2]| same(&b1, &b2) && same(&e1, &e2)),
    predicate!("MEETS", |[b1, e1], [b2, e2]| same(&e1, &b2) || same(&e2, &b1)),
    Function::new("CONTAINS", &[PeriodOrMoment, Any], returns::condition, contains),
    Function::new("PAIRS_OVERLAP", &[Common; 4], returns::condition, pairs_overlap)
        .taking_nulls_after(0),
];

/// A part of two periods that overlap, from the beginnings and the ends in their order.
macro_rules! part {
    ($name:literal, $pick:expr) => {
        Function::new($name, &[Period; 2], shared_type, |call| {
            let pick: fn([Value<'static>; 4]) -> [Value<'static>; 2] = $pick;
            let ([b1, e1], [b2, e2]) = (bounds(call, 0)?, bounds(call, 1)?);
            order(&b1, &b2).ok_or(Fault::BadPeriod)?;
            let overlaps = before(&b1, &e2) && before(&b2, &e1);
            let [begin, end] = pick([b1, e1, b2, e2]);
            if overlaps && before(&begin, &end) {
                joined(call, &begin, &end)
            } else {
                Ok(Value::Null)
            }
        })
    };
}

pub(in crate::value::operation) static INTERSECTION: Function =
    part!("P_INTERSECT", |[b1, e1, b2, e2]| {
        [if before(&b1, &b2) { b2 } else { b1 }, if before(&e1, &e2) { e1 } else { e2 }]
    });
pub(in crate::value::operation) static LEFT_DIFFERENCE: Function =
    part!("LDIFF", |[b1, _, b2, _]| [b1, b2]);
pub(in crate::value::operation) static RIGHT_DIFFERENCE: Function =
    part!("RDIFF", |[_, e1, _, e2]| [e2, e1]);

fn period_type(bounds: &[Type]) -> Type {
    DataType::Period(Box::new(returns::first(bounds).data)).into()
}

fn shared_type(periods: &[Type]) -> Type {
    common_type(periods).unwrap_or_else(|_| returns::first(periods))
}

/// A period of the result's type.
pub(super) fn joined(call: &Call<'_>, begin: &Value<'_>, end: &Value<'_>) -> Evaluated {
    match call.operation.result() {
        DataType::Period(element) if element.is_moment() => {
            period::join(begin, end, element).map(Value::from)
        }
        _ => Err(Fault::BadPeriod),
    }
}

/// What UNTIL_CHANGED stands for.
fn end_of_time(data: &DataType) -> Evaluated {
    let days = Civil { year: 9999, month: 12, day: 31 }.to_days().ok_or(Fault::BadDate)?;
    let last = Moment { days, time: DAY - fraction_unit(data.fraction_digits()), offset: None };
    last.assuming(&Zone::UTC).value(data)
}

fn element_type(arguments: &[Type]) -> Type {
    match returns::first(arguments).data {
        DataType::Period(element) => (*element).into(),
        other => other.into(),
    }
}

fn bounds(call: &Call<'_>, index: usize) -> Result<[Value<'static>; 2], Fault> {
    match call.data_type(index) {
        DataType::Period(element) => {
            let [begin, end] = period::split(call.text(index), element)?;
            Ok([comparable(call, begin, element)?, comparable(call, end, element)?])
        }
        data => {
            let moment = call.value(index).clone().into_owned();
            // The last moment of all has none after it, and lies in no period.
            let next = step(data, &moment, 1).unwrap_or_else(|_| moment.clone());
            Ok([comparable(call, moment, data)?, comparable(call, next, data)?])
        }
    }
}

/// A value without an offset takes the session's, if another argument has one.
fn comparable(call: &Call<'_>, value: Value<'static>, data: &DataType) -> Evaluated {
    let is_zoned = |argument: &Type| element_type(std::slice::from_ref(argument)).data.is_zoned();
    match Moment::of(&value) {
        Some(moment) if call.operation.argument_types().iter().any(is_zoned) => {
            let data = if *data == DataType::Date { &DataType::TIMESTAMP } else { data };
            moment.assuming(&call.operation.zone).value(&data.with_zone())
        }
        _ => Ok(value),
    }
}

fn order(left: &Value<'_>, right: &Value<'_>) -> Option<Ordering> {
    compare(left, right, TextRule::Exact)
}

fn before(left: &Value<'_>, right: &Value<'_>) -> bool {
    order(left, right) == Some(Ordering::Less)
}

fn same(left: &Value<'_>, right: &Value<'_>) -> bool {
    order(left, right) == Some(Ordering::Equal)
}

/// `moment`, moved by so many of the least steps that its type can show.
fn step(data: &DataType, moment: &Value<'_>, steps: i64) -> Evaluated {
    let microseconds = steps * fraction_unit(data.fraction_digits());
    match moment {
        Value::Date(days) => checked_date(i64::from(*days) + steps).map(Value::Date),
        other => {
            let moment = Moment::of(other).ok_or(Fault::BadArgument)?;
            Moment { time: moment.time + microseconds, ..moment }.value(data)
        }
    }
}

fn contains(call: &Call<'_>) -> Evaluated {
    let [begin, end] = bounds(call, 0)?;
    if let DataType::Period(_) = call.data_type(1) {
        let [first, last] = bounds(call, 1)?;
        return Ok(Value::Boolean(!before(&first, &begin) && !before(&end, &last)));
    }
    let point = comparable(call, call.value(1).clone().into_owned(), call.data_type(1))?;
    let reached = order(&begin, &point).ok_or(Fault::BadArgument)?.is_le();
    Ok(Value::Boolean(reached && before(&point, &end)))
}

/// `(a, b) OVERLAPS (c, d)` as the SQL standard has it: a pair may be in either order, and one
/// NULL in it leaves the answer open only where it matters.
fn pairs_overlap(call: &Call<'_>) -> Evaluated {
    let pair = |first: usize| match (call.value(first), call.value(first + 1)) {
        (one, other) if one.is_null() || before(other, one) => (other, one),
        ordered => ordered,
    };
    let ((start, end), (other_start, other_end)) = (pair(0), pair(2));
    let overlaps = match order(start, other_start) {
        Some(Ordering::Less) => order(other_start, end).map(Ordering::is_lt),
        Some(Ordering::Greater) => order(start, other_end).map(Ordering::is_lt),
        Some(Ordering::Equal) => order(end, other_end).map(|_| true),
        None => None,
    };
    let is_open = end.is_null() || other_end.is_null();
    Ok(overlaps.filter(|overlaps| *overlaps || !is_open).map_or(Value::Null, Value::Boolean))
}
