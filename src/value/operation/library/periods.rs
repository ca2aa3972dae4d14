//! Periods, which hold their beginning and not their end.

use std::cmp::Ordering;

use crate::value::calendar::{checked_date, fraction_unit};
use crate::value::moment::Moment;
use crate::value::operation::call::{Call, Evaluated};
use crate::value::operation::function::Parameter::{Any, Common, Period};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Fault, TextRule, Type, Value, compare, period};

/// A test of two periods, each given as its beginning and its end.
macro_rules! predicate {
    ($name:literal, $test:expr) => {
        Function::new($name, &[Period; 2], returns::condition, |call| {
            let test: fn([Value<'_>; 2], [Value<'_>; 2]) -> bool = $test;
            Ok(Value::Boolean(test(bounds(call, 0)?, bounds(call, 1)?)))
        })
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new(
        "PERIOD",
        &[Common; 2],
        |bounds| DataType::Period(Box::new(returns::first(bounds).data)).into(),
        |call| match call.data_type(0) {
            element if element.is_moment() => {
                period::join(call.value(0), call.value(1), element).map(Value::from)
            }
            _ => Err(Fault::BadPeriod),
        },
    ),
    Function::new("BEGIN", &[Period], element_type, |call| bounds(call, 0).map(|[begin, _]| begin)),
    Function::new("END", &[Period], element_type, |call| bounds(call, 0).map(|[_, end]| end)),
    Function::new("LAST", &[Period], element_type, |call| {
        bounds(call, 0).and_then(|[_, end]| step(call, &end, -1))
    }),
    Function::new("PRIOR", &[Any], returns::first, |call| step(call, call.value(0), -1)),
    Function::new("NEXT", &[Any], returns::first, |call| step(call, call.value(0), 1)),
    predicate!("OVERLAPS", |[b1, e1], [b2, e2]| before(&b1, &e2) && before(&b2, &e1)),
    predicate!("PRECEDES", |[_, end], [begin, _]| !before(&begin, &end)),
    predicate!("SUCCEEDS", |[begin, _], [_, end]| !before(&begin, &end)),
    predicate!("MEETS", |[b1, e1], [b2, e2]| same(&e1, &b2) || same(&e2, &b1)),
    Function::new("CONTAINS", &[Period, Any], returns::condition, contains),
    Function::new("PAIRS_OVERLAP", &[Common; 4], returns::condition, pairs_overlap)
        .taking_nulls_after(0),
];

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
        _ => Err(Fault::BadPeriod),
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

/// `moment`, moved by so many of the least steps that the result's type can show.
fn step(call: &Call<'_>, moment: &Value<'_>, steps: i64) -> Evaluated {
    let microseconds = steps * fraction_unit(call.operation.result().fraction_digits());
    match moment {
        Value::Date(days) => checked_date(i64::from(*days) + steps).map(Value::Date),
        other => {
            let moment = Moment::of(other).ok_or(Fault::BadArgument)?;
            Moment { time: moment.time + microseconds, ..moment }.value(call.operation.result())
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
