//! Loose copies of join conditions that can fail.
//!
//! Such a condition is hidden in a CASE, so that excluded rows cannot reach it, and DuckDB would
//! put every pair of rows to it. Its copy cannot fail and stands in the open, where DuckDB joins by
//! it. The copy holds wherever the condition holds or fails, so the CASE still decides.

use super::emitter::{Emitter, joined};
use super::expression::{is_repeatable, may_fail, symbol};
use super::filter::relations;
use super::{data_type, literal};
use crate::diagnostic::Result;
use crate::sql::bind::{Comparison, Expression, ExpressionKind};
use crate::value::{DataType, Decimal, Value};

impl Emitter<'_> {
    pub(super) fn loosened(&mut self, conjunct: &Expression) -> Result<Option<String>> {
        if self.portable || relations(conjunct).len() < 2 || !is_repeatable(conjunct) {
            return Ok(None);
        }
        let ExpressionKind::Compare { operator, left, right, .. } = &conjunct.kind else {
            return self.safe_part(conjunct);
        };
        let (lesser, greater) = match operator {
            Comparison::Less | Comparison::LessOrEqual => (left, right),
            Comparison::Greater | Comparison::GreaterOrEqual => (right, left),
            Comparison::Equal | Comparison::NotEqual => return Ok(None),
        };
        let Some([least, greatest]) = extremes(&left.value_type.data, &right.value_type.data)
            .filter(|_| relations(left).is_disjoint(&relations(right)))
        else {
            return Ok(None);
        };
        let sides =
            self.unless_it_fails(lesser, &least)?.zip(self.unless_it_fails(greater, &greatest)?);
        Ok(sides.map(|(low, high)| format!("{low} {} {high}", symbol(Comparison::LessOrEqual))))
    }

    /// `value`, or `otherwise` for a row in which it fails.
    fn unless_it_fails(&mut self, value: &Expression, otherwise: &str) -> Result<Option<String>> {
        let sql = self.expression(value)?;
        if !may_fail(value) {
            return Ok(Some(sql));
        }
        let fails = self.failure_test(value)?;
        Ok(fails.map(|fails| format!("CASE WHEN {fails} THEN {otherwise} ELSE {sql} END")))
    }

    /// What is left of a condition without its parts that can fail. DuckDB finds in that what all
    /// the branches of an OR have in common.
    fn safe_part(&mut self, condition: &Expression) -> Result<Option<String>> {
        let (operands, needs_all) = match &condition.kind {
            _ if !may_fail(condition) => return self.expression(condition).map(Some),
            ExpressionKind::And(operands) => (operands, false),
            ExpressionKind::Or(operands) => (operands, true),
            _ => return Ok(None),
        };
        let parts = operands.iter().map(|it| self.safe_part(it)).collect::<Result<Vec<_>>>()?;
        let kept: Vec<String> = parts.into_iter().flatten().collect();
        let is_left = if needs_all { kept.len() == operands.len() } else { !kept.is_empty() };
        Ok(is_left.then(|| format!("({})", joined(kept, if needs_all { " OR " } else { " AND " }))))
    }
}

/// Values that no value of either type lies below, and above.
fn extremes(one: &DataType, other: &DataType) -> Option<[String; 2]> {
    let is_endless = |data: &DataType| {
        matches!(data, DataType::Date | DataType::Timestamp { zoned: false, .. } | DataType::Float)
    };
    if is_endless(one) && data_type(one) == data_type(other) {
        return Some(["-", ""].map(|sign| format!("CAST('{sign}infinity' AS {})", data_type(one))));
    }
    if one.is_integer() && other.is_integer() {
        return Some(
            [i64::MIN, i64::MAX].map(|it| literal(&Value::Integer(it), &DataType::BigInt)),
        );
    }
    let ((first, first_scale), (second, second_scale)) = (one.digits()?, other.digits()?);
    let scale = first_scale.max(second_scale);
    let precision = (first - first_scale).max(second - second_scale) + scale;
    let greatest = (precision <= Decimal::MAX_DIGITS).then(|| 10_i128.pow(precision.into()) - 1)?;
    let data = DataType::Decimal { precision, scale };
    Some(
        [-greatest, greatest]
            .map(|unscaled| literal(&Value::Decimal(Decimal { unscaled, scale }), &data)),
    )
}
