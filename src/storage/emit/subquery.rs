//! Subqueries.
//!
//! DuckDB runs a correlated subquery once for each distinct value that it reads from outside, but
//! for each row if it holds a call that may fail. So such calls are kept outside where they can be.

use std::mem;

use super::emitter::{Emitter, joined, list, numbered};
use super::expression::symbol;
use super::key::key_beside;
use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::bind::{
    Body, Comparison, Expression, ExpressionKind, FromItem, Quantifier, Query, Subquery,
    SubqueryTest,
};
use crate::storage::is_version_1;

impl Emitter<'_> {
    /// `operands` is the SQL of `subquery.operands`. Unless `is_exact`, false may stand for unknown.
    pub(super) fn subquery(
        &mut self,
        subquery: &Subquery,
        operands: Vec<String>,
        is_exact: bool,
    ) -> Result<String> {
        let (operator, quantifier) = match subquery.test {
            SubqueryTest::Exists => {
                return Ok(format!("EXISTS ({})", self.query(&subquery.query)?));
            }
            SubqueryTest::Value => return self.only_value(&subquery.query),
            SubqueryTest::Quantified(operator, quantifier) => (operator, quantifier),
        };
        let query = self.query(&subquery.query)?;
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (index, (operand, sql)) in subquery.operands.iter().zip(operands).enumerate() {
            let (own, other) = (&operand.value_type, &subquery.query.columns[index].value_type);
            let rule = own.rule.max(other.rule);
            left.push(key_beside(&sql, &own.data, &other.data, rule));
            right.push(key_beside(&format!("i.c{index}"), &other.data, &own.data, rule));
        }
        let test = match (operator, quantifier) {
            (Comparison::Equal, Quantifier::Any) => "IN".to_owned(),
            (Comparison::NotEqual, Quantifier::All) => "NOT IN".to_owned(),
            (_, Quantifier::Any) => format!("{} ANY", symbol(operator)),
            (_, Quantifier::All) => format!("{} ALL", symbol(operator)),
        };
        let is_negated = test == "NOT IN";
        if left.len() > 1 && is_version_1() && (is_negated || is_exact && test == "IN") {
            let is_among =
                row_is_among(&left, &format!("SELECT {} FROM ({query}) AS i", numbered(right)));
            return Ok(if is_negated { format!("(NOT {is_among})") } else { is_among });
        }
        let (left, right) = (joined(left, ", "), list(right));
        Ok(format!("(({left}) {test} (SELECT {right} FROM ({query}) AS i))"))
    }

    fn only_value(&mut self, query: &Query) -> Result<String> {
        if let Some(value) = computed_outside(query) {
            return self.expression(&value);
        }
        let fallible = mem::replace(&mut self.fallible, false);
        let sql = self.query(query)?;
        let calls_rust = self.fallible;
        self.fallible |= fallible;
        if query.has_one_row_at_most() {
            return Ok(format!("({sql})"));
        }
        // DuckDB's own error for a second row would end the transaction.
        let value = format!("SELECT any_value(i.c0) FROM ({sql}) AS i");
        if calls_rust || !query.is_correlated() {
            let check = self.require("count(*) <= 1", Violation::SeveralRows)?;
            return Ok(format!("({value} HAVING {check})"));
        }
        // DuckDB looks for second rows before the join, and so mostly has nothing to join.
        let has_several = format!("EXISTS (SELECT 1 FROM ({sql}) OFFSET 1)");
        let failure = self.require("false", Violation::SeveralRows)?;
        Ok(format!(
            "CASE WHEN CASE WHEN {has_several} THEN {failure} ELSE true END THEN ({value}) END"
        ))
    }
}

/// IN for a row of several values. DuckDB 1.5 takes any NULL to make it unknown, even in a row that
/// differs in another column. Only rows with a NULL are compared in pairs.
fn row_is_among(row: &[String], query: &str) -> String {
    let theirs: Vec<_> = (0..row.len()).map(|column| format!("m.c{column}")).collect();
    let pairs =
        row.iter().zip(&theirs).map(|(own, other)| format!("({own} = {other}) IS NOT FALSE"));
    let may_equal = joined(pairs, " AND ");
    let [ours, theirs] = [row, &theirs].map(|values| {
        let has_null = joined(values.iter().map(|value| format!("({value}) IS NULL")), " OR ");
        format!("EXISTS (FROM ({query}) AS m WHERE ({has_null}) AND {may_equal})")
    });
    let row = row.join(", ");
    format!(
        "CASE WHEN ({row}) IN ({query}) THEN true WHEN {ours} OR {theirs} THEN NULL ELSE false END"
    )
}

/// `(SELECT 0.2 * AVG(x) ..)` as `0.2 * (SELECT AVG(x) ..)`, which is the same since an aggregate
/// without groups gives exactly one row.
fn computed_outside(query: &Query) -> Option<Expression> {
    let Body::Select { from, filter: None, items } = &*query.body else { return None };
    let ([FromItem::Query { query: group, relation }], [item]) = (&from[..], &items[..]) else {
        return None;
    };
    let is_total = matches!(&*group.body, Body::Group { keys: 0, sets: None, .. });
    if !is_total || item.children().is_empty() || item.has_subquery() || !query.is_correlated() {
        return None;
    }
    let (mut value, mut aggregates) = (item.clone(), 0);
    value.substitute(&mut |part| {
        matches!(part.kind, ExpressionKind::Column { relation: read, .. } if read == *relation)
            .then(|| {
                aggregates += 1;
                let query = Query::select(from.clone(), None, vec![part.clone()]);
                let (test, operands) = (SubqueryTest::Value, Vec::new());
                ExpressionKind::Subquery(Box::new(Subquery { query, test, operands }))
            })
    });
    (aggregates == 1).then_some(value)
}
