//! Rows that go straight into an empty table.

use std::sync::Arc;

use super::bulk_sql;
use crate::diagnostic::Result;
use crate::engine::replay::{Program, Refusal, SeenKeys, Shape};
use crate::storage::tables::save_identity;
use crate::storage::{Chunks, Database, ROW_GROUP_ROWS, RowSource};
use crate::value::{Column, Value};

pub(super) struct Appender<'a> {
    pub seen_keys: SeenKeys,
    shape: &'a Shape,
    waiting: Chunks,
    memory: usize,
}

impl<'a> Appender<'a> {
    /// None unless the program only fills an empty table.
    pub fn of(program: &'a Program) -> Option<Self> {
        let (seen_keys, shape) = (SeenKeys::of(program)?, &program.tables[0]);
        let types =
            shape.stored_columns().into_iter().map(|column| shape.types[column].data.clone());
        Some(Self { seen_keys, shape, waiting: Chunks::new(types.collect()), memory: 0 })
    }

    /// Writes once every thread can fill whole row groups. DuckDB would rewrite partial ones later.
    pub fn add(
        &mut self,
        database: &Database,
        columns: Vec<Arc<Column>>,
        memory: usize,
        sizes: super::Sizes,
    ) -> Result<()> {
        self.waiting.push(columns);
        self.memory += memory;
        let (rows, round) = (self.waiting.row_count(), sizes.threads * ROW_GROUP_ROWS);
        if rows >= 2 * round || self.memory >= sizes.batch_memory {
            let unit = [round, ROW_GROUP_ROWS].into_iter().find(|unit| rows >= *unit).unwrap_or(1);
            self.write(database, rows / unit * unit)?;
        }
        Ok(())
    }

    /// About the bytes that a refused record takes in the replay: its row, and the one that it meets.
    pub fn refusal_memory(&self) -> usize {
        size_of::<Refusal>() + 3 * size_of::<Value<'_>>() * self.shape.types.len()
    }

    pub fn flush(&mut self, database: &Database) -> Result<()> {
        self.write(database, self.waiting.row_count())
    }

    fn write(&mut self, database: &Database, rows: usize) -> Result<()> {
        self.memory = 0;
        if rows > 0 {
            let feed = database.feed(self.waiting.take_first(rows));
            database.execute_in_any_order(&bulk_sql::insert(
                &self.shape.table,
                &self.shape.stored_columns(),
                &feed.sql(),
            ))?;
            save_identity(database, &self.shape.table)?;
        }
        Ok(())
    }
}
