//! The value of an expression for one row.

use std::cmp::Ordering;

use super::{Comparison, Expression, ExpressionKind};
use crate::value::{Conversion, DataType, Fault, Value, compare};

/// What an expression reads, and who sees each value that it converts.
pub trait Inputs<'a> {
    fn parameter(&self, index: usize) -> Value<'a>;
    fn column(&self, index: usize) -> Value<'a>;
    fn convert(&mut self, conversion: &Conversion, given: Value<'a>) -> Result<Value<'a>, Fault> {
        Ok(conversion.apply(given)?.0)
    }
}

/// Values that stand for a statement's parameters, or for the columns of a row.
pub struct Row<'a>(pub &'a [Value<'a>]);

impl<'a> Inputs<'a> for Row<'a> {
    fn parameter(&self, index: usize) -> Value<'a> {
        self.0.get(index).map_or(Value::Null, Value::borrowed)
    }

    fn column(&self, index: usize) -> Value<'a> {
        self.parameter(index)
    }
}

impl Expression {
    /// Whether its value comes out of an operation, and is no field, literal or column as it stood.
    pub fn is_computed(&self) -> bool {
        match &self.kind {
            ExpressionKind::Call(..) => true,
            ExpressionKind::Convert(operand, _) | ExpressionKind::TryConvert(operand, _) => {
                operand.value_type.data == DataType::Float || operand.is_computed()
            }
            ExpressionKind::Case { branches, otherwise } => {
                otherwise.is_computed() || branches.iter().any(|(_, value)| value.is_computed())
            }
            ExpressionKind::Coalesce(operands) => operands.iter().any(Self::is_computed),
            _ => false,
        }
    }

    /// Its value as DuckDB holds it: a floating NUMBER has a fixed scale there, at which only a
    /// computed one is rounded.
    pub fn storable<'a>(&self, value: Value<'a>) -> Result<Value<'a>, Fault> {
        match value {
            Value::Decimal(number) if self.value_type.data.is_floating() => {
                if number.is_too_precise() && !self.is_computed() {
                    return Err(Fault::TooPrecise);
                }
                number
                    .rescale(DataType::STORED_NUMBER_SCALE)
                    .map(Value::Decimal)
                    .ok_or(Fault::Overflow)
            }
            other => Ok(other),
        }
    }

    /// A branch that is not taken raises no fault, nor does an operand of an AND or an OR that
    /// another operand decides. Only DuckDB can run a subquery: the caller rules those out.
    pub fn evaluate<'a>(&'a self, inputs: &mut impl Inputs<'a>) -> Result<Value<'a>, Fault> {
        Ok(match &self.kind {
            ExpressionKind::Literal(value) | ExpressionKind::Now(value) => value.borrowed(),
            ExpressionKind::Parameter(index) => inputs.parameter(*index),
            ExpressionKind::Column { index, .. } => inputs.column(*index),
            ExpressionKind::Convert(operand, conversion) => {
                let given = operand.evaluate(inputs)?;
                inputs.convert(conversion, given)?
            }
            ExpressionKind::TryConvert(operand, conversion) => {
                let given = operand.evaluate(inputs)?;
                inputs.convert(conversion, given).unwrap_or(Value::Null)
            }
            ExpressionKind::Call(operation, operands) => match operands.as_slice() {
                [only] => operation.apply(&[only.evaluate(inputs)?])?,
                [left, right] => {
                    operation.apply(&[left.evaluate(inputs)?, right.evaluate(inputs)?])?
                }
                _ => {
                    let values = operands.iter().map(|operand| operand.evaluate(inputs));
                    operation.apply(&values.collect::<Result<Vec<_>, _>>()?)?
                }
            },
            ExpressionKind::Compare { operator, left, right, rule } => {
                compare(&left.evaluate(inputs)?, &right.evaluate(inputs)?, *rule)
                    .map_or(Value::Null, |order| Value::Boolean(satisfies(order, *operator)))
            }
            ExpressionKind::And(operands) => decide(operands, false, inputs)?,
            ExpressionKind::Or(operands) => decide(operands, true, inputs)?,
            ExpressionKind::Not(operand) => match operand.evaluate(inputs)? {
                Value::Boolean(truth) => Value::Boolean(!truth),
                _ => Value::Null,
            },
            ExpressionKind::IsNull(operand) => Value::Boolean(operand.evaluate(inputs)?.is_null()),
            ExpressionKind::Case { branches, otherwise } => {
                for (condition, value) in branches {
                    if condition.evaluate(inputs)? == Value::Boolean(true) {
                        return value.evaluate(inputs);
                    }
                }
                otherwise.evaluate(inputs)?
            }
            ExpressionKind::Coalesce(operands) => operands
                .iter()
                .map(|operand| operand.evaluate(inputs))
                .find(|value| !matches!(value, Ok(Value::Null)))
                .unwrap_or(Ok(Value::Null))?,
            ExpressionKind::Unknown(_) => Value::Null,
            ExpressionKind::RowId(_) | ExpressionKind::Subquery(_) => {
                unreachable!("only DuckDB can evaluate {:?}", self.kind)
            }
        })
    }
}

/// AND if `decisive` is false, OR if it is true.
fn decide<'a>(
    operands: &'a [Expression],
    decisive: bool,
    inputs: &mut impl Inputs<'a>,
) -> Result<Value<'a>, Fault> {
    let mut undecided = Ok(Value::Boolean(!decisive));
    for operand in operands {
        match operand.evaluate(inputs) {
            Ok(Value::Boolean(truth)) if truth == decisive => return Ok(Value::Boolean(decisive)),
            Ok(Value::Boolean(_)) => {}
            other => undecided = undecided.and(other),
        }
    }
    undecided
}

fn satisfies(order: Ordering, operator: Comparison) -> bool {
    match operator {
        Comparison::Equal => order.is_eq(),
        Comparison::NotEqual => order.is_ne(),
        Comparison::Less => order.is_lt(),
        Comparison::LessOrEqual => order.is_le(),
        Comparison::Greater => order.is_gt(),
        Comparison::GreaterOrEqual => order.is_ge(),
    }
}
