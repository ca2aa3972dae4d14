//! Conditions, written so that a row which one operand excludes cannot fail in another.
//!
//! DuckDB takes the operands of AND and OR in any order, but the branches of a CASE in theirs.

use std::collections::HashSet;

use super::emitter::{Emitter, joined};
use super::expression::may_fail;
use super::key::key_beside;
use crate::diagnostic::Result;
use crate::sql::bind::{Comparison, Expression, ExpressionKind, Relation};

/// A conjunct that cannot fail.
struct Guard {
    sql: String,
    reads: HashSet<Relation>,
}

pub(super) fn relations(expression: &Expression) -> HashSet<Relation> {
    let mut found = HashSet::new();
    expression.walk(&mut |part| {
        if let ExpressionKind::Column { relation, .. } | ExpressionKind::RowId(relation) = part.kind
        {
            found.insert(relation);
        }
    });
    found
}

fn all_hold(tests: impl IntoIterator<Item = String>) -> String {
    let exits = tests.into_iter().map(|test| format!("WHEN ({test}) IS NOT TRUE THEN false"));
    format!("CASE {} ELSE true END", joined(exits, " "))
}

impl Emitter<'_> {
    /// A WHERE or an ON. Its equalities stay in the open, where DuckDB makes hash joins of them.
    pub(super) fn filter(&mut self, condition: &Expression) -> Result<String> {
        let (risky, safe): (Vec<_>, Vec<_>) =
            condition.conjuncts().iter().partition(|c| may_fail(c));
        let (mut guards, mut subqueries) = (Vec::new(), Vec::new());
        for conjunct in safe {
            let test = self.guarded_subquery(conjunct, &[], false)?;
            let sql = test.map_or_else(|| self.conjunct(conjunct), Ok)?;
            if conjunct.has_subquery() {
                subqueries.push(sql);
            } else {
                guards.push(Guard { sql, reads: relations(conjunct) });
            }
        }
        let (mut open, mut last) = (Vec::new(), Vec::new());
        for conjunct in risky {
            match self.join_condition(conjunct, &guards)? {
                Some(sql) => open.push(sql),
                None => {
                    open.extend(self.loosened(conjunct)?);
                    last.push(self.test(conjunct, true)?);
                }
            }
        }
        let guards: Vec<_> = guards.into_iter().map(|guard| guard.sql).collect();
        if last.is_empty() || last.len() + guards.len() + subqueries.len() == 1 {
            open.extend(subqueries.into_iter().chain(last));
        } else {
            open.push(all_hold(guards.iter().cloned().chain(subqueries).chain(last)));
        }
        Ok(joined(guards.into_iter().chain(open), " AND "))
    }

    /// An equality between tables, or an IN with a subquery: DuckDB computes each side by itself.
    fn join_condition(
        &mut self,
        conjunct: &Expression,
        guards: &[Guard],
    ) -> Result<Option<String>> {
        match &conjunct.kind {
            ExpressionKind::Compare { operator: Comparison::Equal, left, right, rule } => {
                let (one, other) = (relations(left), relations(right));
                if one.is_empty() || other.is_empty() || !one.is_disjoint(&other) {
                    return Ok(None);
                }
                let (one, other) = (&left.value_type.data, &right.value_type.data);
                let left = key_beside(&self.guarded(left, guards)?, one, other, *rule);
                let right = key_beside(&self.guarded(right, guards)?, other, one, *rule);
                Ok(Some(format!("{left} = {right}")))
            }
            ExpressionKind::Not(inner) => {
                Ok(self.guarded_subquery(inner, guards, true)?.map(|sql| format!("(NOT {sql})")))
            }
            _ => self.guarded_subquery(conjunct, guards, false),
        }
    }

    /// None if `test` is no subquery.
    fn guarded_subquery(
        &mut self,
        test: &Expression,
        guards: &[Guard],
        is_exact: bool,
    ) -> Result<Option<String>> {
        let ExpressionKind::Subquery(subquery) = &test.kind else { return Ok(None) };
        let operands = subquery.operands.iter().map(|operand| self.guarded(operand, guards));
        let operands = operands.collect::<Result<_>>()?;
        self.subquery(subquery, operands, is_exact).map(Some)
    }

    /// `value`, or NULL for a row that a guard on the same tables excludes.
    fn guarded(&mut self, value: &Expression, guards: &[Guard]) -> Result<String> {
        let (sql, reads) = (self.expression(value)?, relations(value));
        let own = guards.iter().filter(|guard| guard.reads.is_subset(&reads));
        let own = joined(own.map(|guard| guard.sql.clone()), " AND ");
        Ok(if own.is_empty() || !may_fail(value) {
            sql
        } else {
            format!("CASE WHEN {own} THEN {sql} END")
        })
    }

    /// SQL that is true exactly where `condition` is `wanted`.
    pub(super) fn test(&mut self, condition: &Expression, wanted: bool) -> Result<String> {
        let plain = |sql: String| if wanted { sql } else { format!("(NOT {sql})") };
        let (operands, needs_all) = match &condition.kind {
            _ if !may_fail(condition) => return self.expression(condition).map(plain),
            ExpressionKind::Not(operand) => return self.test(operand, !wanted),
            ExpressionKind::And(operands) => (operands, wanted),
            ExpressionKind::Or(operands) => match self.membership(operands)? {
                Some(sql) => return Ok(plain(sql)),
                None => (operands, !wanted),
            },
            _ => return self.expression(condition).map(plain),
        };
        let (risky, safe): (Vec<_>, Vec<_>) =
            operands.iter().partition(|operand| may_fail(operand));
        let tests = safe.into_iter().chain(risky).map(|operand| self.test(operand, wanted));
        let tests = tests.collect::<Result<Vec<_>>>()?;
        if needs_all {
            return Ok(all_hold(tests));
        }
        let exits = tests.into_iter().map(|test| format!("WHEN {test} THEN true"));
        Ok(format!("CASE {} ELSE false END", joined(exits, " ")))
    }
}
