//! Runs a query.

use super::functions::Calls;
use crate::diagnostic::Result;
use crate::sql::bind::{Field, Query};
use crate::storage::Database;
use crate::storage::emit::Emitter;
use crate::value::Column;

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
        let columns = chunk.into_iter().zip(&query.columns);
        take(columns.map(|(column, field)| column.into_type(&field.value_type.data)).collect())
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
