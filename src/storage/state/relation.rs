//! Rows from Rust, as something that a query can join.

use std::fmt;

use crate::storage::{Database, Feed};
use crate::value::{Column, DataType, Value};

/// It prints as a table expression, which is valid for as long as this lives.
pub(super) struct Relation {
    sql: String,
    _feed: Option<Feed>,
}

impl Relation {
    pub fn stored(sql: String) -> Self {
        Self { sql, _feed: None }
    }

    pub fn of<'a, const N: usize>(
        database: &Database,
        layout: [(&str, DataType); N],
        rows: impl Iterator<Item = [Value<'a>; N]>,
    ) -> Self {
        let (names, types): (Vec<_>, Vec<_>) = layout.into_iter().unzip();
        let mut columns: Vec<Column> = types.iter().map(Column::new).collect();
        for row in rows {
            columns.iter_mut().zip(&row).for_each(|(column, value)| column.push(value));
        }
        let feed = database.rows(types, columns);
        Self { sql: format!("{} AS given({})", feed.sql(), names.join(", ")), _feed: Some(feed) }
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.sql)
    }
}

/// The type of a [`Value::Timestamp`] in microseconds.
pub(super) const TIME: DataType = DataType::Timestamp { precision: 6, zoned: false };
