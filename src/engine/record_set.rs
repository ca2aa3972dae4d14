//! Records on their way from a producer to the consumers.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::replay::{Acquired, Evaluated};
use crate::record::{BadRecord, Block, Encoding, Format, Framing, Heading};
use crate::sql::Violation;
use crate::value::{Column, Type, write_text};

/// A file or a query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Origin {
    /// The UNION ALL branch, from 0.
    pub branch: usize,
    pub file: Option<String>,
    pub framing: Framing,
    pub heading: Heading,
}

impl Origin {
    /// The rows of a query stand in error tables as delimited text.
    pub fn query(branch: usize) -> Self {
        Self {
            branch,
            file: None,
            framing: Framing { format: Format::Delimited, encoding: Encoding::UTF8, marked: false },
            heading: Heading::default(),
        }
    }
}

/// Records as their producer had them.
pub(super) enum Records {
    File(Box<Block>),
    Rows {
        columns: Vec<Arc<Column>>,
        types: Arc<[Type]>,
        rows_before: u64,
    },
    /// Kept by PauseAcq.
    Paused {
        sequences: Column,
        lines: Column,
        raw: Column,
    },
}

impl Records {
    pub fn len(&self) -> u32 {
        (match self {
            Self::File(block) => block.len(),
            Self::Rows { columns, .. } => columns.first().map_or(0, |column| column.len()),
            Self::Paused { lines, .. } => lines.len(),
        }) as u32
    }

    pub fn block(&self) -> Option<&Block> {
        if let Self::File(block) = self { Some(block) } else { None }
    }

    pub fn bad(&self) -> &[BadRecord] {
        self.block().map_or(&[], |block| &block.bad)
    }

    pub fn line(&self, record: u32) -> u64 {
        match self {
            Self::File(block) => block.line(record as usize),
            Self::Rows { rows_before, .. } => rows_before + u64::from(record) + 1,
            Self::Paused { lines, .. } => number(lines, record),
        }
    }

    #[inline]
    pub fn raw(&self, record: u32) -> Cow<'_, [u8]> {
        match self {
            Self::File(block) => block.raw(record as usize).into(),
            Self::Rows { columns, types, .. } => {
                let mut raw = Vec::new();
                for (column, value_type) in columns.iter().zip(&**types) {
                    write_text(&column.get(record as usize), value_type, &mut raw);
                    raw.push(b'|');
                }
                raw.pop();
                raw.into()
            }
            Self::Paused { raw, .. } => match raw.get(record as usize) {
                crate::value::Value::Bytes(bytes) => bytes,
                _ => Cow::default(),
            },
        }
    }
}

fn number(column: &Column, record: u32) -> u64 {
    column.get(record as usize).as_integer().map_or(0, i64::cast_unsigned)
}

/// All that is worked out for a run of records before their turn comes.
#[derive(Default)]
pub(super) struct Prepared {
    /// The fields that the consumers receive.
    pub fields: Vec<Evaluated>,
    /// The records that the producer's WHERE lets through.
    pub selected: Vec<u32>,
    /// Records that end the step, each with the field to blame, unless that is the WHERE.
    pub fatal: Vec<(u32, Violation, Option<usize>)>,
    /// Whether `fields` carry what the reader altered, for the loads to judge and keep.
    pub has_reader_alterations: bool,
    /// One for each consumer that loads tables.
    pub acquired: Vec<Acquired>,
    /// Roughly the bytes that all this holds.
    pub memory: usize,
}

pub(super) struct RecordSet {
    pub origin: Arc<Origin>,
    pub records: Records,
    pub prepared: Prepared,
}

/// The stretch of a record set that is still to be taken.
#[derive(Clone)]
pub(super) struct RecordSlice {
    pub record_set: Arc<RecordSet>,
    pub records: Range<u32>,
    /// Of the record set's bad records.
    pub bad: Range<usize>,
    /// How many records the producer delivered before the first of these.
    pub delivered: u64,
    /// How many records this run took from all producers before the first of these.
    pub taken: u64,
}

impl RecordSlice {
    pub fn whole(record_set: RecordSet) -> Self {
        let (records, bad) = (0..record_set.records.len(), 0..record_set.records.bad().len());
        Self { record_set: Arc::new(record_set), records, bad, delivered: 0, taken: 0 }
    }

    pub fn len(&self) -> u64 {
        self.records.len() as u64
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty() && self.bad.is_empty()
    }

    pub fn bad(&self) -> &[BadRecord] {
        &self.record_set.records.bad()[self.bad.clone()]
    }

    pub fn selected(&self) -> &[u32] {
        self.among(&self.record_set.prepared.selected, |record| *record)
    }

    /// Those of `items`, which are in record order, that belong to this slice.
    pub fn among<'a, T>(&self, items: &'a [T], record: impl Fn(&T) -> u32) -> &'a [T] {
        let place = |limit| items.partition_point(|item| record(item) < limit);
        &items[place(self.records.start)..place(self.records.end)]
    }

    /// A record's SourceSeq.
    pub fn sequence(&self, record: u32) -> u64 {
        match &self.record_set.records {
            Records::Paused { sequences, .. } => number(sequences, record),
            _ => self.delivered + u64::from(record - self.records.start) + 1,
        }
    }

    /// How many records this run took before this one.
    pub fn position(&self, record: u32) -> u64 {
        self.taken + u64::from(record - self.records.start)
    }

    /// The file and line of a record, in words.
    pub fn place(&self, record: u32) -> String {
        let line = self.record_set.records.line(record);
        self.record_set.origin.file.as_ref().map_or_else(
            || format!("row {line} of the query"),
            |file| format!("{file}, line {line}"),
        )
    }

    /// Keeps the first `count` records, and returns all that follows the last of them.
    pub fn split_off(&mut self, count: u64) -> Self {
        if count > self.len() {
            return Self {
                records: self.records.end..self.records.end,
                bad: self.bad.end..self.bad.end,
                ..self.clone()
            };
        }
        let record = self.records.start + count as u32;
        let bad = self.bad.start + self.bad().partition_point(|bad| bad.before < record as usize);
        let rest = Self {
            record_set: Arc::clone(&self.record_set),
            records: record..self.records.end,
            bad: bad..self.bad.end,
            delivered: self.delivered + count,
            taken: self.taken + count,
        };
        (self.records.end, self.bad.end) = (record, bad);
        rest
    }

    /// Drops what follows line `last` of the file, and tells whether that line has come.
    pub fn end_at_line(&mut self, last: u64) -> bool {
        let lines = self.records.clone().map(|record| self.record_set.records.line(record));
        let has_come =
            lines.clone().chain(self.bad().iter().map(|bad| bad.line)).any(|line| line >= last);
        self.records.end =
            self.records.start + lines.take_while(|line| *line <= last).count() as u32;
        self.bad.end = self.bad.start + self.bad().partition_point(|bad| bad.line <= last);
        has_come
    }

    /// Pieces of at most `size` records.
    pub fn pieces(mut self, size: u32) -> Vec<Self> {
        let mut pieces = Vec::new();
        while self.len() > size.into() {
            let rest = self.split_off(size.into());
            pieces.push(std::mem::replace(&mut self, rest));
        }
        pieces.push(self);
        pieces
    }
}
