//! Queries that find equal rows and equal keys, among staged rows and beside the stored ones.

use super::change::{Stage, Step};
use super::constraint::{TableRule, column_key, detail, refuse, shown};
use super::emitter::{Emitter, alias, joined, list, numbered};
use super::expression::may_fail;
use super::key::screened;
use super::{assignable, identifier, table};
use crate::diagnostic::Result;
use crate::sql::bind::{Body, Change, Comparison, Expression, ExpressionKind, Relation, Verb};
use crate::sql::catalog::{ColumnDefault, Table, TableKind};

/// One part of a unique key: its SQL over the table's columns, and whether NULL equals NULL there.
type KeyPart = (String, bool);

/// What is known of every row that an UPDATE leaves, and so of any row that has the same values.
pub(super) struct Traits {
    relation: Relation,
    /// Each is a column, and a condition on it alone.
    conditions: Vec<(usize, String)>,
}

impl Emitter<'_> {
    /// They come from the WHERE for the columns that stay, and from SET for the others.
    pub(super) fn traits(&mut self, change: &Change) -> Result<Option<Traits>> {
        let (Some(update), None) = (&change.update, &change.insert) else { return Ok(None) };
        let Body::Select { filter, items, .. } = &*update.rows.body else { return Ok(None) };
        let Some(&ExpressionKind::RowId(relation)) = items.last().map(|id| &id.kind) else {
            return Ok(None);
        };
        let columns = &change.table.columns;
        let is_fixed = |value: &Expression| value.is_uniform() && !may_fail(value);
        let mut known = Vec::new();
        for conjunct in filter.iter().flat_map(Expression::conjuncts) {
            if let ExpressionKind::Compare { left, right, rule, .. } = &conjunct.kind
                && let ExpressionKind::Column { relation: read, index } = left.kind
                && read == relation
                && is_fixed(right)
                && !update.columns.contains(&index)
                && (*rule <= left.value_type.rule || !left.value_type.data.is_text())
            {
                known.push((index, conjunct.clone()));
            }
        }
        for (index, value) in update.columns.iter().zip(items) {
            if matches!(value.kind, ExpressionKind::Literal(_)) && !value.is_null() {
                let own = &columns[*index].value_type;
                let (left, right) =
                    (Expression::column(relation, *index, own.clone()), value.clone());
                let (operator, left, right) = (Comparison::Equal, Box::new(left), Box::new(right));
                let equal = ExpressionKind::Compare { operator, left, right, rule: own.rule };
                known.push((*index, Expression::condition(equal)));
            }
        }
        let conditions = known.iter().filter(|(index, _)| is_plain(&change.table, *index));
        let conditions = conditions.map(|(index, it)| Ok((*index, self.expression(it)?)));
        Ok(Some(Traits { relation, conditions: conditions.collect::<Result<_>>()? }))
    }
}

/// Whether the column holds just what it is given.
fn is_plain(target: &Table, index: usize) -> bool {
    let column = &target.columns[index];
    column.foreign_type.is_none() && !matches!(column.default, Some(ColumnDefault::Generated(_)))
}

pub(super) fn equal(left: &str, right: &str, nulls_equal: bool) -> String {
    format!("{left} {} {right}", if nulls_equal { "IS NOT DISTINCT FROM" } else { "=" })
}

pub(super) fn key_parts(
    target: &Table,
    columns: impl Iterator<Item = usize>,
    nulls_equal: bool,
) -> Vec<KeyPart> {
    let part = |index: usize| {
        let column = &target.columns[index];
        (column_key(target, index, &identifier(&column.name)), nulls_equal && !column.not_null)
    };
    columns.map(part).collect()
}

impl Stage<'_> {
    pub(super) fn uniqueness(&self, new: &str, rows_first: bool) -> Vec<Step> {
        let target = self.target();
        let is_set = target.kind == TableKind::Set;
        let drops_duplicates = is_set && self.change.verb == Verb::InsertSelect;
        // Equal rows have equal keys, so with a key they need no search of their own.
        let has_key = target.unique_keys.iter().any(|key| key.nulls_equal);
        let names_rows =
            rows_first && self.change.verb == Verb::Insert && !target.unique_keys.is_empty();
        let mut steps = Vec::new();
        if drops_duplicates && !has_key {
            steps.extend(self.drop_duplicates().map(Step::Stage));
        } else if is_set && !has_key || names_rows {
            let columns = Vec::from_iter(0..target.columns.len());
            steps.push(refuse(self.repeated(new, &columns, true, false), TableRule::UniqueRow));
        }
        for (place, unique) in target.unique_keys.iter().enumerate() {
            if unique.columns.iter().any(|column| self.sets(*column)) {
                steps.push(Step::Refuse {
                    query: self.repeated(new, &unique.columns, unique.nulls_equal, true),
                    rules: vec![TableRule::UniqueKey(place)],
                    remedy: self.drop_duplicates().filter(|_| drops_duplicates),
                });
            }
        }
        for expressions in &target.unique_expressions {
            let parts: Vec<_> =
                expressions.iter().map(|sql| (format!("try({sql})"), false)).collect();
            let query = self.repeats(new, &self.stored_rows(false), &parts, &detail(parts.len()));
            steps.push(refuse(query, TableRule::UniqueExpression));
        }
        steps
    }

    /// Like `repeats`, for a key of columns. Whatever is known of the new rows' values goes into a
    /// WHERE, by which DuckDB skips most of a large table.
    fn repeated(&self, new: &str, columns: &[usize], nulls_equal: bool, names_key: bool) -> String {
        let detail = if names_key { detail(columns.len()) } else { "''".to_owned() };
        let parts = key_parts(self.target(), columns.iter().copied(), nulls_equal);
        self.stored_twin(columns, &parts, names_key)
            .unwrap_or_else(|| self.repeats(new, &self.rivals(columns), &parts, &detail))
    }

    /// For an INSERT of one row whose values are known.
    fn stored_twin(&self, columns: &[usize], parts: &[KeyPart], names_key: bool) -> Option<String> {
        let (target, inserted) = (self.target(), self.inserted.as_ref()?);
        let row =
            inserted.known.as_ref().filter(|_| self.updated.is_none() && self.deleted.is_none())?;
        let (mut keys, mut tests) = (Vec::new(), Vec::new());
        for (index, (stored, nulls_equal)) in columns.iter().zip(parts) {
            let place =
                inserted.columns.iter().position(|it| it == index && is_plain(target, *it))?;
            let ((value, may_be_null), column) = (&row[place], &target.columns[*index]);
            let key = column_key(target, *index, value);
            let test = equal(stored, &key, *nulls_equal && *may_be_null);
            tests.push(screened(test, &identifier(&column.name), value, column.value_type.rule));
            keys.push(key);
        }
        let detail = if names_key { shown(keys) } else { "''".to_owned() };
        Some(format!(
            "SELECT 0, {detail} FROM {} WHERE {} LIMIT 1",
            table(&target.name),
            joined(tests, " AND ")
        ))
    }

    /// The rows that stay, and that may have a new row's values in `columns`.
    fn rivals(&self, columns: &[usize]) -> String {
        let kept = self.stored_rows(false);
        let Some(Traits { relation, conditions }) = &self.traits else { return kept };
        let known = conditions.iter().filter(|(column, _)| columns.contains(column));
        match joined(known.map(|(_, sql)| sql.clone()), " AND ") {
            known if known.is_empty() => kept,
            known => format!("(FROM {kept} AS {} WHERE {known})", alias(*relation)),
        }
    }

    /// Finds a key that two new rows share, or a new row and one of `kept`.
    fn repeats(&self, new: &str, kept: &str, parts: &[KeyPart], detail: &str) -> String {
        let keys = numbered(parts.iter().map(|(sql, _)| sql.clone()));
        let new = format!("(SELECT {keys} FROM {new}) AS n");
        let matches = parts.iter().enumerate().map(|(index, (_, nulls_equal))| {
            equal(&format!("n.c{index}"), &format!("o.c{index}"), *nulls_equal)
        });
        let mut query = format!(
            "SELECT 0, {detail} FROM {new} SEMI JOIN (SELECT {keys} FROM {kept}) AS o ON {}",
            joined(matches, " AND ")
        );
        let is_one_row = self.updated.is_none()
            && self.inserted.as_ref().is_some_and(|rows| rows.known.is_some());
        if !is_one_row {
            let columns = (0..parts.len()).map(|index| format!("n.c{index}"));
            let present = columns.clone().zip(parts).filter(|(_, (_, nulls_equal))| !nulls_equal);
            let present: String =
                present.map(|(sql, _)| format!(" AND {sql} IS NOT NULL")).collect();
            query += &format!(
                " UNION ALL SELECT 0, {detail} FROM {new} GROUP BY {} HAVING count(*) > 1{present}",
                list(columns)
            );
        }
        query + " LIMIT 1"
    }

    /// Leaves in the stage only the first of equal rows, and none that the table has already.
    pub(super) fn drop_duplicates(&self) -> Option<String> {
        let (target, staged) = (self.target(), self.inserted.as_ref()?);
        let keys = staged.columns.iter().enumerate();
        let keys = keys.map(|(place, index)| {
            let value = assignable(format!("s.c{place}"), &target.columns[*index]);
            column_key(target, *index, &value)
        });
        let stored = key_parts(target, staged.columns.iter().copied(), true);
        let matches =
            keys.clone().enumerate().map(|(place, own)| equal(&own, &format!("o.c{place}"), true));
        Some(format!(
            "DELETE FROM {source} WHERE rowid NOT IN (SELECT min(s.rowid) FROM {source} AS s \
             ANTI JOIN (SELECT {} FROM {}) AS o ON {} GROUP BY {})",
            numbered(stored.into_iter().map(|(sql, _)| sql)),
            table(&target.name),
            joined(matches, " AND "),
            list(keys),
            source = staged.source,
        ))
    }
}
