//! Functions of numbers, and those that pick one of their arguments.

use std::cmp::Ordering;

use super::dates::rounded_date;
use crate::value::decimal::{Digits, Rounding};
use crate::value::numeral::digits_of;
use crate::value::operation::arithmetic::{negate, signed_type};
use crate::value::operation::call::{Call, Evaluated, finite};
use crate::value::operation::function::Parameter::{
    Amount, Any, Common, Float, Integer, Number, NumberOrDated,
};
use crate::value::operation::function::{Function, returns};
use crate::value::{DataType, Decimal, Fault, Type, Value, compare};

/// A function from one FLOAT to another.
macro_rules! real {
    ($name:literal, $method:ident) => {
        Function::new($name, &[Float], returns::float, |call| finite(call.float(0).$method()))
    };
}

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("ABS", &[Amount], signed_type, |call| {
        let negative = call.float(0) < 0.0 || call.interval(0) < 0;
        if negative { negate(call) } else { Ok(call.value(0).clone().into_owned()) }
    }),
    Function::new("SIGN", &[Float], returns::integer, |call| {
        Ok(Value::Integer(i64::from(call.float(0) > 0.0) - i64::from(call.float(0) < 0.0)))
    }),
    Function::new("ROUND", &[NumberOrDated, Any], rounded_type, |call| {
        round(call, Rounding::HalfAway)
    })
    .requiring(1),
    Function::new("TRUNC", &[NumberOrDated, Any], rounded_type, |call| {
        round(call, Rounding::TowardZero)
    })
    .requiring(1),
    Function::new("FLOOR", &[Number], rounded_type, |call| round(call, Rounding::Floor)),
    Function::new("CEILING CEIL", &[Number], rounded_type, |call| round(call, Rounding::Ceiling)),
    real!("SQRT", sqrt),
    real!("EXP", exp),
    Function::new("LN", &[Float], returns::float, |call| finite(positive(call)?.ln())),
    Function::new("LOG", &[Float], returns::float, |call| finite(positive(call)?.log10())),
    real!("SIN", sin),
    real!("COS", cos),
    real!("TAN", tan),
    real!("ASIN", asin),
    real!("ACOS", acos),
    real!("ATAN", atan),
    real!("SINH", sinh),
    real!("COSH", cosh),
    real!("TANH", tanh),
    real!("ASINH", asinh),
    real!("ACOSH", acosh),
    real!("ATANH", atanh),
    real!("DEGREES", to_degrees),
    real!("RADIANS", to_radians),
    // Teradata takes x before y.
    Function::new("ATAN2", &[Float; 2], returns::float, |call| {
        finite(call.float(1).atan2(call.float(0)))
    }),
    Function::new("WIDTH_BUCKET", &[Float, Float, Float, Integer], returns::integer, bucket),
    Function::new("RANDOM", &[Integer; 2], returns::integer, |call| {
        match [0, 1].map(|index| i32::try_from(call.integer(index))) {
            [Ok(low), Ok(high)] if low <= high => {
                Ok(Value::Integer(call.operation.random.draw(low..=high).into()))
            }
            _ => Err(Fault::BadArgument),
        }
    })
    .volatile(),
    Function::new("GREATEST", &[Common], returns::first, |call| {
        Ok(extreme(call, Ordering::Greater))
    })
    .repeating(),
    Function::new("LEAST", &[Common], returns::first, |call| Ok(extreme(call, Ordering::Less)))
        .repeating(),
];

fn positive(call: &Call<'_>) -> Result<f64, Fault> {
    Some(call.float(0)).filter(|float| *float > 0.0).ok_or(Fault::BadArgument)
}

/// A DECIMAL keeps its scale, and gains a digit for a carry.
fn rounded_type(arguments: &[Type]) -> Type {
    match signed_type(arguments).data {
        DataType::Decimal { precision, scale } => {
            DataType::Decimal { precision: (precision + 1).min(Decimal::MAX_DIGITS), scale }
        }
        DataType::Number { .. } => DataType::NUMBER,
        DataType::Timestamp { .. } => DataType::Date,
        other => other,
    }
    .into()
}

fn round(call: &Call<'_>, rounding: Rounding) -> Evaluated {
    if call.data_type(0).is_moment() {
        return rounded_date(call, rounding == Rounding::HalfAway);
    }
    let places = match call.value(1) {
        Value::Null => Some(0.0),
        Value::Text(text) => text.trim().parse().ok(),
        number => number.as_float(),
    };
    let places = places.ok_or(Fault::BadArgument)?.clamp(-400.0, 400.0) as i32;
    let digits = digits_of(call.value(0))?;
    let places = places.min(digits.scale);
    let (unscaled, _) = digits.round(places, rounding).ok_or(Fault::Overflow)?;
    let mut rounded = Digits::from(Decimal { unscaled, scale: 0 });
    rounded.shift(-places);
    call.number(rounded)
}

fn bucket(call: &Call<'_>) -> Evaluated {
    let (value, low, high, count) = (call.float(0), call.float(1), call.float(2), call.integer(3));
    if low == high || !(1..i32::MAX.into()).contains(&count) {
        return Err(Fault::BadArgument);
    }
    let bucket = ((value - low) * count as f64 / (high - low)).floor() + 1.0;
    Ok(Value::Integer((bucket as i64).clamp(0, count + 1)))
}

fn extreme(call: &Call<'_>, wanted: Ordering) -> Value<'static> {
    let rule = call.rule();
    let pick = |best, next| if compare(next, best, rule) == Some(wanted) { next } else { best };
    call.arguments.iter().reduce(pick).map_or(Value::Null, |value| value.clone().into_owned())
}
