//! Arithmetic that DuckDB does itself, where the ranges of the operands prove it exact.
//!
//! The types alone prove much of it. The rest is proved for operands of ordinary size, and only a
//! row with a larger one calls Rust. DuckDB drops that test where its statistics decide it.

#[cfg(test)]
mod tests;

use super::emitter::joined;
use super::expression::is_constant;
use super::{data_type, literal};
use crate::sql::bind::{Expression, ExpressionKind, Row};
use crate::value::{DataType, DatePart, Decimal, Operator, Value};

/// The least and the greatest value, in units of the type's last digit or in days.
type Range = (i128, i128);

/// The years 1 to 9999.
const DATES: Range = (-719_162, 2_932_896);
/// About the years 1000 to 9000.
const ORDINARY_DATES: Range = (-354_000, 2_568_000);
/// How many bits an ordinary number may be taken to have. The most that give a proof are chosen.
const ORDINARY_BITS: std::ops::RangeInclusive<u32> = 12..=62;
/// DuckDB computes decimals of up to this many digits in 64 bits, and fails where they overflow.
const NARROW_DIGITS: u8 = 18;

/// A run of conversions and operations in DuckDB's own operators.
pub(super) struct Arithmetic {
    pub sql: String,
    /// Unless this is false for a row, `sql` gives Teradata's value for it and cannot fail.
    pub is_ordinary: Option<String>,
}

/// Whether no values of the operands' types make this run fail.
pub(super) fn never_fails(run: &Expression) -> bool {
    range(run, None).is_some()
}

/// `arguments` has the SQL of each parameter of `program`.
pub(super) fn arithmetic(program: &Expression, arguments: &[String]) -> Option<Arithmetic> {
    if never_fails(program) {
        return Some(Arithmetic { sql: written(program, arguments), is_ordinary: None });
    }
    range(program, Some(*ORDINARY_BITS.start()))?;
    let bits = ORDINARY_BITS.rev().find(|bits| range(program, Some(*bits)).is_some())?;
    let mut tests = Vec::new();
    program.walk(&mut |part| {
        let data = &part.value_type.data;
        if let ExpressionKind::Parameter(index) = part.kind
            && let Some((low, high)) = assumed(data, Some(bits))
            && Some((low, high)) != whole_range(data)
        {
            let [low, high] = [low, high].map(|limit| amount(limit, data));
            tests.push(format!("{} BETWEEN {low} AND {high}", arguments[index]));
        }
    });
    Some(Arithmetic { sql: written(program, arguments), is_ordinary: Some(joined(tests, " AND ")) })
}

fn whole_range(data: &DataType) -> Option<Range> {
    let signed = |bits: u32| Some((-(1_i128 << (bits - 1)), (1_i128 << (bits - 1)) - 1));
    match data {
        DataType::ByteInt => signed(8),
        DataType::SmallInt => signed(16),
        DataType::Integer => signed(32),
        DataType::BigInt => signed(64),
        DataType::Date => Some(DATES),
        _ => data.digits().map(|(digits, _)| 10_i128.pow(digits.into()) - 1).map(|it| (-it, it)),
    }
}

/// The values of an operand, or with `bits` its ordinary ones.
fn assumed(data: &DataType, bits: Option<u32>) -> Option<Range> {
    let (low, high) = whole_range(data)?;
    match bits {
        // Another client's date may lie outside Teradata's calendar.
        _ if *data == DataType::Date => bits.map(|_| ORDINARY_DATES),
        Some(bits) => Some((low.max(-(1 << bits)), high.min(1 << bits))),
        None => Some((low, high)),
    }
}

fn scale(expression: &Expression) -> u8 {
    expression.value_type.data.digits().map_or(0, |(_, scale)| scale)
}

fn within((low, high): Range, data: &DataType) -> Option<Range> {
    whole_range(data).filter(|all| all.0 <= low && high <= all.1).map(|_| (low, high))
}

/// None unless DuckDB has each step of the run, and none of them can fail.
fn range(run: &Expression, bits: Option<u32>) -> Option<Range> {
    let data = &run.value_type.data;
    // An operand in the units of the result, whose type must hold it.
    let aligned = |operand: &Expression| {
        let factor = 10_i128.pow(scale(run).checked_sub(scale(operand))?.into());
        let (low, high) = range(operand, bits)?;
        within((low.checked_mul(factor)?, high.checked_mul(factor)?), data)
    };
    let is_date = |operand: &Expression| operand.value_type.data == DataType::Date;
    let is_decimal = matches!(data, DataType::Decimal { .. });
    let found = match &run.kind {
        ExpressionKind::Literal(Value::Integer(it)) => ((*it).into(), (*it).into()),
        ExpressionKind::Literal(Value::Date(it)) => ((*it).into(), (*it).into()),
        ExpressionKind::Literal(Value::Decimal(it)) if it.scale == scale(run) => {
            (it.unscaled, it.unscaled)
        }
        ExpressionKind::Convert(operand, conversion) if conversion.is_identity() => {
            range(operand, bits)?
        }
        ExpressionKind::Convert(operand, _) if data.is_exact() && !is_date(operand) => {
            aligned(operand)?
        }
        ExpressionKind::Call(operation, operands) => match (operation.operator(), &operands[..]) {
            (Operator::Extract(DatePart::Year | DatePart::Month | DatePart::Day), [date])
                if is_date(date) =>
            {
                range(date, bits).map(|_| (1, 9999))?
            }
            (Operator::Negate, [only]) => aligned(only).map(|(low, high)| (-high, -low))?,
            (operator @ (Operator::Add | Operator::Subtract), [left, right]) => {
                let of = |it: &Expression| if is_decimal { aligned(it) } else { range(it, bits) };
                match (operator, of(left)?, of(right)?) {
                    (Operator::Add, (a, b), (c, d)) => (a.checked_add(c)?, b.checked_add(d)?),
                    (_, (a, b), (c, d)) => (a.checked_sub(d)?, b.checked_sub(c)?),
                }
            }
            (Operator::Multiply, [left, right]) if scale(left) + scale(right) == scale(run) => {
                let ((a, b), (c, d)) = (range(left, bits)?, range(right, bits)?);
                let all =
                    [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
                (all.into_iter().min()?, all.into_iter().max()?)
            }
            (operator @ (Operator::Divide | Operator::Modulo), [left, right])
                if data.is_integer() =>
            {
                let (low, high) = range(left, bits)?;
                let (least, most) = range(right, bits).filter(|divisor| divisor.0 > 0)?;
                match operator {
                    Operator::Divide => (low.min(0) / least, high.max(0) / least),
                    _ => (-most, most),
                }
            }
            _ => return None,
        },
        ExpressionKind::Literal(_)
        | ExpressionKind::Convert(..)
        | ExpressionKind::TryConvert(..) => {
            return None;
        }
        _ => assumed(data, bits)?,
    };
    within(found, data)
}

fn amount(units: i128, data: &DataType) -> String {
    let value = match data.digits() {
        None => Value::Date(units as i32),
        Some(_) if data.is_integer() => Value::Integer(units as i64),
        Some((_, scale)) => Value::Decimal(Decimal { unscaled: units, scale }),
    };
    literal(&value, data)
}

/// The SQL of a run that has a range.
fn written(run: &Expression, arguments: &[String]) -> String {
    let data = &run.value_type.data;
    if is_constant(run)
        && let Ok(value) = run.evaluate(&mut Row(&[]))
    {
        return literal(&value, data);
    }
    let cast = |sql: String, to: &DataType| format!("CAST({sql} AS {})", data_type(to));
    let typed = |operand: &Expression, to: &DataType| cast(written(operand, arguments), to);
    let (operator, operands) = match &run.kind {
        ExpressionKind::Parameter(index) => return arguments[*index].clone(),
        ExpressionKind::Call(operation, operands) => (operation.operator(), &operands[..]),
        _ => return typed(run.children()[0], data),
    };
    let [left, right] = operands else {
        return match operator {
            Operator::Extract(part) => {
                cast(format!("datepart('{part:?}', {})", written(&operands[0], arguments)), data)
            }
            _ => format!("(-{})", typed(&operands[0], data)),
        };
    };
    let symbol = match operator {
        Operator::Divide => "//",
        Operator::Modulo => "%",
        other => other.name(),
    };
    let joined = |left: String, right: String| format!("({left} {symbol} {right})");
    let in_days = |operand: &Expression| match operand.value_type.data {
        DataType::Date => written(operand, arguments),
        _ => typed(operand, &DataType::Integer),
    };
    match *data {
        _ if [left, right].iter().any(|it| it.value_type.data == DataType::Date) => {
            cast(joined(in_days(left), in_days(right)), data)
        }
        DataType::Decimal { precision, .. } if operator == Operator::Multiply => {
            let factor = |operand: &Expression, is_wide: bool| {
                let (own, scale) = operand.value_type.data.digits().unwrap_or_default();
                let precision = if is_wide { Decimal::MAX_DIGITS } else { own };
                typed(operand, &DataType::Decimal { precision, scale })
            };
            joined(factor(left, precision > NARROW_DIGITS), factor(right, false))
        }
        // DuckDB would widen this sum to 128 bits.
        DataType::Decimal { precision: NARROW_DIGITS, .. } => {
            cast(joined(typed(left, data), typed(right, data)), data)
        }
        _ => joined(typed(left, data), typed(right, data)),
    }
}
