//! Writes rejects to one error table, and to the log beside it.

use super::reject_log::{Entry, RejectLog};
use super::{Sizes, bulk_sql};
use crate::diagnostic::Result;
use crate::engine::reject::{ErrorRows, Layout, Reject};
use crate::storage::Database;
use crate::storage::tables::blank_reserved;
use crate::value::Clock;

pub(super) struct Sink {
    rows: ErrorRows,
    /// The loader's target, unless the table serves them all.
    pub target: Option<usize>,
    pub log: RejectLog,
}

impl Sink {
    pub fn new(layout: Layout, target: Option<usize>, job: &str, started: Clock) -> Self {
        let log = RejectLog::new(Some(layout.table.name.clone()), job, started);
        Self { rows: ErrorRows::new(layout, started), target, log }
    }

    pub fn layout(&self) -> &Layout {
        &self.rows.layout
    }

    pub fn push(&mut self, reject: &Reject<'_>, entry: &Entry<'_>) {
        self.rows.push(reject);
        self.log.push(entry);
    }

    pub fn is_empty(&self) -> bool {
        self.log.waiting().0 == 0
    }

    /// The error table's row is about as large as the log's entry.
    pub fn is_full(&self, sizes: Sizes) -> bool {
        let (rows, bytes) = self.log.waiting();
        sizes.fills_a_write(rows, 2 * bytes)
    }

    pub fn write(&mut self, database: &Database) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let mut rows = self.rows.take();
        let table = &self.layout().table;
        for (values, column) in rows.iter_mut().zip(&table.columns) {
            blank_reserved(database, values, &column.value_type.data);
        }
        let feed = database.rows(
            table.columns.iter().map(|column| column.value_type.data.clone()).collect(),
            rows,
        );
        database.execute_in_any_order(&bulk_sql::insert(
            table,
            &Vec::from_iter(0..table.columns.len()),
            &feed.sql(),
        ))?;
        drop(feed);
        self.log.write(database)
    }
}
