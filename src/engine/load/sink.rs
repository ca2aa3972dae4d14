//! Writes rejects to one error table, and their stories to the state.

use std::sync::Arc;

use super::bulk_sql;
use crate::diagnostic::Result;
use crate::engine::parcel::Origin;
use crate::engine::reject::{ErrorRows, Layout, Reject};
use crate::sql::catalog::TableName;
use crate::storage::state::rejects::{self, Detail, RejectGroup};
use crate::storage::{Chunks, Database, ROW_GROUP_ROWS};
use crate::value::{Clock, Column, Value};

/// Waiting rejects are written at this size, if not at a whole number of row groups before.
const WAITING_BYTES: usize = 96 << 20;

/// What `pintail errors` shows beyond the error table's own columns.
pub(super) struct Story<'a> {
    pub origin: &'a Arc<Origin>,
    pub target: &'a TableName,
    pub line: u64,
    pub value: Option<&'a str>,
    pub applied: bool,
}

pub(super) struct Sink {
    rows: ErrorRows,
    /// The loader's target, unless the table serves them all.
    pub target: Option<usize>,
    job: String,
    started: Clock,
    groups: Vec<(Arc<Origin>, RejectGroup)>,
    details: Vec<Column>,
    bytes: usize,
}

impl Sink {
    pub fn new(layout: Layout, target: Option<usize>, job: &str, started: Clock) -> Self {
        let rows = ErrorRows::new(layout, started);
        Self {
            rows,
            target,
            job: job.to_owned(),
            started,
            groups: Vec::new(),
            details: empty_details(),
            bytes: 0,
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.rows.layout
    }

    pub fn push(&mut self, reject: &Reject<'_>, story: &Story<'_>) {
        let group = self.group(story);
        self.rows.push(reject);
        self.bytes += reject.record.len() + reject.row.map_or(0, size_of_val);
        for ((detail, _), column) in Detail::ALL.iter().zip(&mut self.details) {
            column.push(&match detail {
                Detail::Group => Value::Integer(group),
                Detail::Sequence => Value::Integer(reject.sequence.cast_signed()),
                Detail::Line => Value::Integer(story.line.cast_signed()),
                Detail::Column => reject.column.into(),
                Detail::Value => story.value.into(),
                Detail::Code => Value::Integer(reject.mark.code.into()),
                Detail::Reason => reject.mark.reason.into(),
                Detail::Applied => Value::Boolean(story.applied),
                Detail::Record => Value::Bytes(reject.record.into()),
            });
        }
    }

    fn group(&mut self, story: &Story<'_>) -> i64 {
        let of_origin =
            self.groups.iter().rev().take_while(|(origin, _)| Arc::ptr_eq(origin, story.origin));
        if let Some(group) =
            of_origin.map(|(_, group)| group).find(|group| group.target == *story.target)
        {
            return group.id;
        }
        let group = self.new_group(story.origin, story.target);
        let id = group.id;
        self.groups.push((Arc::clone(story.origin), group));
        id
    }

    /// Makes the table known as an error table, even while it is empty.
    pub fn register(&self, database: &Database, target: &TableName) -> Result<()> {
        crate::storage::state::ensure(database)?;
        rejects::add_groups(database, &[self.new_group(&Origin::query(0), target)])
    }

    fn new_group(&self, origin: &Origin, target: &TableName) -> RejectGroup {
        RejectGroup {
            id: RejectGroup::new_id(),
            error_table: self.layout().table.name.clone(),
            target: target.clone(),
            job: self.job.clone(),
            started: self.started.utc,
            branch: origin.branch + 1,
            file: origin.file.clone(),
            framing: origin.framing,
            heading: origin.heading.clone(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn is_full(&self, threads: usize) -> bool {
        self.details[0].len() >= threads * ROW_GROUP_ROWS || self.bytes >= WAITING_BYTES
    }

    pub fn write(&mut self, database: &Database) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        self.bytes = 0;
        let groups: Vec<RejectGroup> = self.groups.drain(..).map(|(_, group)| group).collect();
        let mut details = Chunks::new(Detail::ALL.map(|(_, data)| data).to_vec());
        details.push(std::mem::replace(&mut self.details, empty_details()));
        let rows = self.rows.take();
        let table = &self.layout().table;
        let feed = database.rows(
            table.columns.iter().map(|column| column.value_type.data.clone()).collect(),
            rows,
        );
        database.execute_in_any_order(&bulk_sql::insert(
            table,
            &Vec::from_iter(0..table.columns.len()),
            &feed.sql(),
        ))?;
        rejects::add_groups(database, &groups)?;
        rejects::add(database, details)
    }
}

fn empty_details() -> Vec<Column> {
    Detail::ALL.iter().map(|(_, data)| Column::new(data)).collect()
}
