//! The whole result of a query.

use crate::value::{Column, Value};

#[derive(Debug, Default)]
pub struct Rows {
    pub chunks: Vec<Vec<Column>>,
    /// How many rows there are up to the end of each chunk.
    ends: Vec<usize>,
}

impl Rows {
    pub(super) fn push(&mut self, chunk: Vec<Column>) {
        self.ends.push(self.len() + chunk.first().map_or(0, Column::len));
        self.chunks.push(chunk);
    }

    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// NULL past the last row.
    pub fn get(&self, row: usize, column: usize) -> Value<'_> {
        let chunk = self.ends.partition_point(|end| *end <= row);
        let start = chunk.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.chunks.get(chunk).map_or(Value::Null, |columns| columns[column].get(row - start))
    }

    /// Empty for NULL.
    pub fn text(&self, row: usize, column: usize) -> String {
        self.get(row, column).as_text().unwrap_or_default().to_owned()
    }

    /// Zero for NULL.
    pub fn count(&self, row: usize, column: usize) -> u64 {
        self.get(row, column).as_integer().map_or(0, i64::cast_unsigned)
    }
}
