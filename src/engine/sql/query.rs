//! Runs a query.

use super::prepared::{Duplicates, with_values};
use crate::diagnostic::Result;
use crate::sql::bind::{Field, Query, Statement};
use crate::storage::Database;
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
    take: impl FnMut(Vec<Column>) -> Result<()>,
) -> Result<()> {
    let statement = Statement::Query(query.clone());
    with_values(database, statement, &[], Duplicates::KeysFirst)?.stream(database, &[], take)
}
