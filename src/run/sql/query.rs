//! Runs a query.

use super::functions::Calls;
use crate::bind::{Field, Query};
use crate::db::Database;
use crate::diagnostic::Result;
use crate::emit::Emitter;
use crate::value::{Column, DataType};

#[derive(Debug)]
pub struct ResultSet {
    pub columns: Vec<Field>,
    /// Runs of rows, each with one `Column` for each of `columns`.
    pub chunks: Vec<Vec<Column>>,
}

impl ResultSet {
    pub fn count(&self) -> u64 {
        self.chunks.iter().filter_map(|chunk| chunk.first()).map(|column| column.len() as u64).sum()
    }
}

/// Hands over the rows as DuckDB makes them, in the query's types. `take` must not use `database`.
pub fn stream_query(
    database: &Database,
    query: &Query,
    mut take: impl FnMut(Vec<Column>) -> Result<()>,
) -> Result<()> {
    let mut calls = Calls::new(database);
    let sql = Emitter::new(&mut calls, Some(&[])).query(query)?;
    let sound = || calls.failure().map_or(Ok(()), |refusal| Err(refusal.diagnostic));
    let streamed = database.stream(&sql, |chunk| {
        sound()?;
        take(chunk.into_iter().zip(&query.columns).map(as_declared).collect())
    });
    sound().and(streamed)
}

pub(super) fn collect(database: &Database, query: &Query) -> Result<ResultSet> {
    let mut chunks = Vec::new();
    stream_query(database, query, |chunk| {
        chunks.push(chunk);
        Ok(())
    })?;
    Ok(ResultSet { columns: query.columns.clone(), chunks })
}

/// For two types, what DuckDB hands over does not tell how Pintail holds them.
fn as_declared((column, field): (Column, &Field)) -> Column {
    let data = &field.value_type.data;
    if !matches!(data, DataType::Number { scale: None, .. } | DataType::Interval(_)) {
        return column;
    }
    let mut declared = Column::new(data);
    (0..column.len()).for_each(|row| declared.push(&column.get(row)));
    declared
}
