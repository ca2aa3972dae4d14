//! The whole result of a query.

use crate::sql::bind::Field;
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
