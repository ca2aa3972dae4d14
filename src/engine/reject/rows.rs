//! Rejects as the rows of an error table.

use super::layout::{Content, FIELD_NAME_LENGTH};
use super::{Layout, Mark};
use crate::value::{Clock, Column, Value};

/// One error row. All numbers count from 1.
pub struct Reject<'a> {
    pub branch: usize,
    pub group: usize,
    pub apply: usize,
    pub statement: usize,
    pub sequence: u64,
    pub mark: Mark,
    pub column: Option<&'a str>,
    pub record: &'a [u8],
    /// The refused row, where one could be built.
    pub row: Option<&'a [Value<'static>]>,
}

/// The rows that wait to be written to one error table.
pub struct ErrorRows {
    pub layout: Layout,
    columns: Vec<Column>,
    started: Clock,
    /// When the first of the waiting rows was made.
    written: Option<Clock>,
    uniqueness: i64,
}

impl ErrorRows {
    pub fn new(layout: Layout, started: Clock) -> Self {
        Self { columns: empty_columns(&layout), layout, started, written: None, uniqueness: 0 }
    }

    pub fn push(&mut self, reject: &Reject<'_>) {
        let written = *self.written.get_or_insert_with(|| self.started.present());
        self.uniqueness += 1;
        for (content, column) in self.layout.contents.iter().zip(&mut self.columns) {
            column.push(&match content {
                Content::Branch => Value::Integer(reject.branch as i64),
                Content::Group => Value::Integer(reject.group as i64),
                Content::Apply => Value::Integer(reject.apply as i64),
                Content::Statement => Value::Integer(reject.statement as i64),
                Content::Sequence => Value::Integer(reject.sequence.cast_signed()),
                Content::Uniqueness => Value::Integer(self.uniqueness),
                Content::Code => Value::Integer(reject.mark.code.into()),
                Content::Reason => reject.mark.reason.into(),
                Content::Column => cut(reject.column.unwrap_or_default()).into(),
                Content::Record => Value::Bytes(reject.record.into()),
                Content::Started => Value::Timestamp(self.started.local),
                Content::Written => Value::Timestamp(written.local),
                Content::Copy(index) => {
                    reject.row.map_or(Value::Null, |row| row[*index].borrowed())
                }
            });
        }
    }

    pub fn take(&mut self) -> Vec<Column> {
        self.written = None;
        std::mem::replace(&mut self.columns, empty_columns(&self.layout))
    }
}

fn empty_columns(layout: &Layout) -> Vec<Column> {
    layout.table.columns.iter().map(|column| Column::new(&column.value_type.data)).collect()
}

fn cut(name: &str) -> &str {
    name.char_indices().nth(FIELD_NAME_LENGTH as usize).map_or(name, |(end, _)| &name[..end])
}
