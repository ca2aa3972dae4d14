//! Looks one row up, and writes one whose values are known and have been checked.

use super::emitter::{Emitter, joined, list};
use super::expression::may_fail;
use super::literal::from_argument;
use super::query::select;
use super::{identifier, literal, table};
use crate::diagnostic::Result;
use crate::sql::bind::{Body, Query};
use crate::sql::catalog::Table;
use crate::storage::PARAMETER_PREFIX;
use crate::value::Value;

impl Emitter<'_> {
    /// A query for these rows and perhaps others, which tests only what the WHERE says of the
    /// table's indexes. It is far quicker to plan. None if the WHERE says nothing, or could fail.
    pub fn candidates(&mut self, rows: &Query) -> Result<Option<String>> {
        let Body::Select { from, filter: Some(filter), items } = &*rows.body else {
            return Ok(None);
        };
        let (from, mut tests) = (self.rows(from, None)?, Vec::new());
        for conjunct in filter.conjuncts() {
            match self.any_spelling(conjunct)? {
                Some(within) => tests.push(within),
                None if self.index_equality(conjunct).is_some() => {
                    tests.push(self.expression(conjunct)?);
                }
                None => {}
            }
        }
        if tests.is_empty() || may_fail(filter) {
            return Ok(None);
        }
        let items = items.iter().map(|item| self.expression(item)).collect::<Result<_>>()?;
        Ok(Some(select(items, &format!("{from} WHERE {}", joined(tests, " AND ")))))
    }
}

/// Takes an `argument` for each column. DuckDB plans a statement anew unless its parameters have
/// the type of their arguments, so each is text at first.
pub fn insert_row(target: &Table) -> String {
    let values = target.columns.iter().enumerate().map(|(index, column)| {
        let text = format!("CAST(${PARAMETER_PREFIX}{index} AS VARCHAR)");
        from_argument(&text, &column.value_type.data)
    });
    format!("INSERT INTO {} VALUES ({})", table(&target.name), list(values))
}

/// Each value comes with the place of its column.
pub fn update_row<'a>(
    target: &Table,
    id: i64,
    values: impl Iterator<Item = (usize, &'a Value<'a>)>,
) -> String {
    let assignments = values.map(|(index, value)| {
        let column = &target.columns[index];
        format!("{} = {}", identifier(&column.name), literal(value, &column.value_type.data))
    });
    format!("UPDATE {} SET {} WHERE rowid = {id}", table(&target.name), list(assignments))
}

pub fn delete_row(target: &Table, id: i64) -> String {
    format!("DELETE FROM {} WHERE rowid = {id}", table(&target.name))
}
