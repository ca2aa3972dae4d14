//! Arithmetic on numbers, dates, times and intervals.

use super::call::{Call, Evaluated, finite};
use super::function::{Function, Parameter, returns, wrong_count};
use super::{Evaluate, Operator, Signature};
use crate::diagnostic::{Result, number};
use crate::value::calendar::{DAY, checked_date};
use crate::value::decimal::Rounding;
use crate::value::moment::Moment;
use crate::value::unify::{common_interval, mismatch};
use crate::value::{DataType, Decimal, Fault, IntervalType, IntervalUnit, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

pub(super) static POWER: Function =
    Function::new("**", &[Parameter::Float; 2], returns::float, |call| {
        match (call.float(0), call.float(1)) {
            (0.0, ..0.0) => Err(Fault::DivisionByZero),
            (base, exponent) => finite(base.powf(exponent)),
        }
    });

pub(super) static NEGATE: Function = Function::new("-", &[Parameter::Amount], signed_type, negate);

/// The type that holds an argument with its sign changed.
pub(super) fn signed_type(arguments: &[Type]) -> Type {
    match returns::first(arguments).data {
        DataType::ByteInt | DataType::SmallInt => DataType::Integer.into(),
        data => data.into(),
    }
}

pub(super) fn negate(call: &Call<'_>) -> Evaluated {
    match call.value(0) {
        Value::Float(float) => finite(-float),
        Value::Interval(amount) => Ok(Value::Interval(amount.saturating_neg())),
        _ => call.number(call.decimal(0).negated().into()),
    }
}

impl Arithmetic {
    pub fn resolve(self, operator: Operator, arguments: &[Type]) -> Result<Signature> {
        let [left, right] = arguments else {
            return Err(wrong_count(operator.name(), 2, 2, arguments.len()));
        };
        self.of_moments(left, right)
            .or_else(|| self.of_numbers(&left.data, &right.data))
            .ok_or_else(|| {
                let (left, name, right) = (&left.data, operator.name(), &right.data);
                let error = mismatch(
                    format!("{left} {name} {right} has no meaning"),
                    number::INVALID_OPERATION,
                );
                match self {
                    Self::Subtract if left.is_moment() && right.is_moment() => {
                        error.help("name the interval: (later - earlier) DAY(4) TO SECOND")
                    }
                    _ if left.is_moment() || right.is_moment() => {
                        error.help("add or subtract an interval, such as INTERVAL '1' DAY")
                    }
                    _ => error,
                }
            })
    }

    fn of_numbers(self, left: &DataType, right: &DataType) -> Option<Signature> {
        let (left, right) = (as_number(left)?, as_number(right)?);
        let (result, evaluate): (_, Evaluate) = match (left.digits(), right.digits()) {
            _ if left == DataType::Float || right == DataType::Float => {
                let float = Type::from(DataType::Float);
                return Some(Signature::new([float.clone(), float.clone()], float, floats));
            }
            _ if left.is_integer() && right.is_integer() => {
                let big = left == DataType::BigInt || right == DataType::BigInt;
                (if big { DataType::BigInt } else { DataType::Integer }, integers)
            }
            (Some(one), Some(other)) if !is_number(&left) && !is_number(&right) => {
                (self.decimal_type(one, other), decimals)
            }
            _ => (DataType::NUMBER, decimals),
        };
        Some(Signature::new([left.into(), right.into()], result, evaluate))
    }

    fn decimal_type(self, (p1, s1): (u8, u8), (p2, s2): (u8, u8)) -> DataType {
        let (whole1, whole2) = (p1.saturating_sub(s1), p2.saturating_sub(s2));
        let (whole, scale) = match self {
            Self::Add | Self::Subtract => (whole1.max(whole2) + 1, s1.max(s2)),
            Self::Multiply => (whole1 + whole2, s1 + s2),
            Self::Divide => (whole1 + s2 + 1, s1.max(s2)),
            Self::Modulo => (whole1.max(whole2), s1.max(s2)),
        };
        let precision = (whole + scale).min(Decimal::MAX_DIGITS);
        DataType::Decimal { precision, scale: scale.min(precision) }
    }

    /// The cases in which a date, a time or an interval does not count as a number.
    fn of_moments(self, left: &Type, right: &Type) -> Option<Signature> {
        use DataType::{Date, Interval};
        let is_count = |data: &DataType| data.is_numeric() || data.is_text();
        let (days, factor) = (|| Type::from(DataType::BigInt), || Type::from(DataType::NUMBER));
        let both = || [left.clone(), right.clone()];
        Some(match (self, &left.data, &right.data) {
            (Self::Subtract, Date, Date) => Signature::new(both(), DataType::Integer, |call| {
                Ok(Value::Integer(i64::from(call.moment(0).days) - i64::from(call.moment(1).days)))
            }),
            (Self::Add | Self::Subtract, Date, count) if is_count(count) => {
                Signature::new([left.clone(), days()], left.clone(), shift)
            }
            (Self::Add, count, Date) if is_count(count) => {
                Signature::new([days(), right.clone()], right.clone(), shift)
            }
            (Self::Add | Self::Subtract, Interval(one), Interval(other)) => {
                Signature::new(both(), Interval(common_interval(*one, *other)?), interval_sum)
            }
            (Self::Add | Self::Subtract, _, Interval(interval)) => {
                Signature::new(both(), shifted_type(left, *interval)?, shift)
            }
            (Self::Add, Interval(interval), _) => {
                Signature::new(both(), shifted_type(right, *interval)?, shift)
            }
            (Self::Multiply | Self::Divide, Interval(interval), count) if is_count(count) => {
                let result = Interval(common_interval(*interval, *interval)?);
                Signature::new([left.clone(), factor()], result, scale_interval)
            }
            (Self::Multiply, count, Interval(interval)) if is_count(count) => {
                let result = Interval(common_interval(*interval, *interval)?);
                Signature::new([factor(), right.clone()], result, scale_interval)
            }
            _ => return None,
        })
    }
}

/// The types of the operands as Teradata takes them.
pub(super) fn text_as_float(operator: Operator, operands: &[Type]) -> Vec<Type> {
    use Operator::{Add, Divide, Modulo, Multiply, Negate, Subtract};
    let is_arithmetic = matches!(operator, Add | Subtract | Multiply | Divide | Modulo | Negate);
    let read = |operand: &Type| match is_arithmetic && operand.data.is_text() {
        true => DataType::Float.into(),
        false => operand.clone(),
    };
    operands.iter().map(read).collect()
}

/// Text is read as an exact number, never as a FLOAT, which would corrupt long keys and money.
fn as_number(data: &DataType) -> Option<DataType> {
    match data {
        DataType::Date | DataType::Boolean => Some(DataType::Integer),
        text if text.is_text() => Some(DataType::NUMBER),
        number => number.is_numeric().then(|| number.clone()),
    }
}

fn is_number(data: &DataType) -> bool {
    matches!(data, DataType::Number { .. })
}

/// The type of a date, time or timestamp that an interval has moved.
fn shifted_type(moment: &Type, interval: IntervalType) -> Option<Type> {
    let in_seconds = interval.trailing == IntervalUnit::Second;
    let precision =
        moment.data.fraction_digits().max(if in_seconds { interval.fraction } else { 0 });
    let data = match moment.data {
        DataType::Date => DataType::Date,
        DataType::Time { zoned, .. } if !interval.in_months() => {
            DataType::Time { precision, zoned }
        }
        DataType::Timestamp { zoned, .. } => DataType::Timestamp { precision, zoned },
        _ => return None,
    };
    Some(Type { data, ..moment.clone() })
}

fn integers(call: &Call<'_>) -> Evaluated {
    let (left, right) = (call.integer(0), call.integer(1));
    let result = match call.operation.operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        _ if right == 0 => return Err(Fault::DivisionByZero),
        Operator::Divide => left.checked_div(right),
        _ => Some(left.wrapping_rem(right)),
    };
    let big = matches!(call.operation.result(), DataType::BigInt);
    result.filter(|n| big || i32::try_from(*n).is_ok()).map(Value::Integer).ok_or(Fault::Overflow)
}

fn decimals(call: &Call<'_>) -> Evaluated {
    let (left, right) = (call.decimal(0), call.decimal(1));
    let fixed = call.operation.result().digits();
    let digits = match call.operation.operator {
        Operator::Add => left.sum(right).ok_or(Fault::Overflow),
        Operator::Subtract => left.sum(right.negated()).ok_or(Fault::Overflow),
        Operator::Multiply => Ok(left.product(right)),
        Operator::Divide => {
            let scale = fixed.map_or(Decimal::MAX_DIGITS, |(_, scale)| scale);
            left.quotient(right, scale).ok_or(Fault::DivisionByZero)
        }
        _ => left.remainder(right).ok_or(Fault::DivisionByZero),
    };
    call.number(digits?)
}

fn floats(call: &Call<'_>) -> Evaluated {
    let (left, right) = (call.float(0), call.float(1));
    finite(match call.operation.operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        _ if right == 0.0 => return Err(Fault::DivisionByZero),
        Operator::Divide => left / right,
        _ => left % right,
    })
}

/// `amount`, with the sign that the operator gives its right operand.
fn signed(call: &Call<'_>, amount: i64) -> i64 {
    if call.operation.operator == Operator::Subtract { amount.saturating_neg() } else { amount }
}

/// Moves a date, a time or a timestamp by an interval, or a date by days.
fn shift(call: &Call<'_>) -> Evaluated {
    let (moved, by) = if call.data_type(0).is_moment() { (0, 1) } else { (1, 0) };
    let mut moment = call.moment(moved);
    let microseconds = match call.data_type(by) {
        DataType::Interval(interval) if interval.in_months() => {
            let date = moment.civil().plus_months(signed(call, call.interval(by)));
            moment =
                Moment { days: date.and_then(|d| d.to_days()).ok_or(Fault::BadDate)?, ..moment };
            0
        }
        DataType::Interval(_) => signed(call, call.interval(by)),
        _ => signed(call, call.integer(by)).saturating_mul(DAY),
    };
    let moved = match call.operation.result() {
        DataType::Date => {
            return checked_date(i64::from(moment.days) + microseconds / DAY).map(Value::Date);
        }
        DataType::Time { .. } => moment.time + microseconds % DAY,
        _ => moment.microseconds().saturating_add(microseconds),
    };
    Moment { offset: moment.offset, ..Moment::at(moved) }.value(call.operation.result())
}

fn interval_sum(call: &Call<'_>) -> Evaluated {
    interval(call, call.interval(0).checked_add(signed(call, call.interval(1))))
}

fn scale_interval(call: &Call<'_>) -> Evaluated {
    let (scaled, by) = if call.data_type(0).is_numeric() { (1, 0) } else { (0, 1) };
    let amount = Decimal::from(call.interval(scaled));
    let digits = match call.operation.operator {
        Operator::Divide => amount.quotient(call.decimal(by), 0).ok_or(Fault::DivisionByZero)?,
        _ => amount.product(call.decimal(by)),
    };
    interval(call, digits.round(0, Rounding::TowardZero).and_then(|(all, _)| all.try_into().ok()))
}

/// An amount, `None` if it overflowed, as a value of the result's interval type.
pub(super) fn interval(call: &Call<'_>, amount: Option<i64>) -> Evaluated {
    match (call.operation.result(), amount) {
        (DataType::Interval(interval), Some(amount)) => {
            Ok(Value::Interval(interval.fit(amount)?.0))
        }
        _ => Err(Fault::IntervalOverflow),
    }
}
