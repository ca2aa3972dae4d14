//! Writes to the state what `pintail errors` shows of each reject.

use std::mem;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::engine::record_set::{Origin, RecordSlice};
use crate::record::Block;
use crate::sql::catalog::TableName;
use crate::storage::state::rejects::{self, Detail, RejectGroup, Sender};
use crate::storage::{Chunks, Database};
use crate::value::{Clock, Column, Value};

pub(super) struct Entry<'a> {
    pub origin: &'a Arc<Origin>,
    pub target: &'a TableName,
    pub sender: Sender,
    pub sequence: u64,
    pub line: u64,
    pub column: Option<&'a str>,
    pub value: Option<&'a str>,
    /// None for a malformed line.
    pub code: Option<u16>,
    pub reason: &'a str,
    pub applied: bool,
    pub record: &'a [u8],
}

pub(super) struct RejectLog {
    /// None for malformed lines, which reach no error table.
    error_table: Option<TableName>,
    job: String,
    started: Clock,
    groups: Vec<(Arc<Origin>, RejectGroup)>,
    details: Vec<Column>,
    bytes: usize,
}

impl RejectLog {
    pub fn new(error_table: Option<TableName>, job: &str, started: Clock) -> Self {
        let (job, details) = (job.to_owned(), empty_details());
        Self { error_table, job, started, groups: Vec::new(), details, bytes: 0 }
    }

    pub fn push(&mut self, entry: &Entry<'_>) {
        let group = self.group(entry);
        self.bytes += entry.record.len() + size_of::<Entry<'_>>();
        for ((detail, _), column) in Detail::ALL.iter().zip(&mut self.details) {
            column.push(&match detail {
                Detail::Group => Value::Integer(group),
                Detail::Sequence => Value::Integer(entry.sequence.cast_signed()),
                Detail::Line => Value::Integer(entry.line.cast_signed()),
                Detail::Column => entry.column.into(),
                Detail::Value => entry.value.into(),
                Detail::Code => entry.code.map_or(Value::Null, |code| Value::Integer(code.into())),
                Detail::Reason => entry.reason.into(),
                Detail::Applied => Value::Boolean(entry.applied),
                Detail::Record => Value::Bytes(entry.record.into()),
            });
        }
    }

    /// The lines of a slice that did not fit the reader's schema.
    pub fn push_malformed(
        &mut self,
        slice: &RecordSlice,
        block: &Block,
        target: &TableName,
        sender: Sender,
    ) {
        for bad in slice.bad() {
            let (column, value) = block.culprit(bad).unzip();
            self.push(&Entry {
                origin: &slice.record_set.origin,
                sender,
                target,
                // It sorts with the record before it.
                sequence: slice.delivered
                    + (bad.before as u64).saturating_sub(slice.records.start.into())
                    + u64::from(bad.also_delivered),
                line: bad.line,
                column,
                value,
                code: None,
                reason: &block.cause(bad),
                applied: bad.also_delivered,
                record: block.bad_raw(bad),
            });
        }
    }

    fn group(&mut self, entry: &Entry<'_>) -> i64 {
        let of_origin =
            self.groups.iter().rev().take_while(|(origin, _)| Arc::ptr_eq(origin, entry.origin));
        if let Some(group) = of_origin
            .map(|(_, group)| group)
            .find(|group| group.sender == entry.sender && group.target == *entry.target)
        {
            return group.id;
        }
        let group =
            RejectGroup { sender: entry.sender, ..self.new_group(entry.origin, entry.target) };
        let id = group.id;
        self.groups.push((Arc::clone(entry.origin), group));
        id
    }

    /// Makes the table known as an error table, even while it is empty.
    pub fn empty_group(&self, target: &TableName) -> RejectGroup {
        self.new_group(&Origin::query(0), target)
    }

    fn new_group(&self, origin: &Origin, target: &TableName) -> RejectGroup {
        RejectGroup {
            id: RejectGroup::new_id(),
            error_table: self.error_table.clone(),
            target: target.clone(),
            job: self.job.clone(),
            started: self.started.utc,
            branch: origin.branch + 1,
            file: origin.file.clone(),
            framing: origin.framing,
            heading: origin.heading.clone(),
            sender: Sender::default(),
            replayed: None,
        }
    }

    /// How many entries wait, and about how many bytes they take.
    pub fn waiting(&self) -> (usize, usize) {
        (self.details[0].len(), self.bytes)
    }

    pub fn write(&mut self, database: &Database) -> Result<()> {
        if self.groups.is_empty() {
            return Ok(());
        }
        self.bytes = 0;
        let groups: Vec<RejectGroup> = self.groups.drain(..).map(|(_, group)| group).collect();
        let mut details = Chunks::new(Detail::ALL.map(|(_, data)| data).to_vec());
        details.push(mem::replace(&mut self.details, empty_details()));
        rejects::add_groups(database, &groups)?;
        rejects::add(database, details)
    }
}

fn empty_details() -> Vec<Column> {
    Detail::ALL.iter().map(|(_, data)| Column::new(data)).collect()
}
