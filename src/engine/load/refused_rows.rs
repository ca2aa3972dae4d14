//! The rows that Load has put in its second error table, so that a repeat of one is only counted.

use std::collections::HashSet;
use std::hash::Hasher;

use xxhash_rust::xxh3::Xxh3;

use crate::diagnostic::Result;
use crate::sql::catalog::Table;
use crate::storage::{Database, Feed};
use crate::value::{self, Column, DataType, Value};

/// The most that a hash takes in a set that is growing.
const BYTES_PER_ROW: usize = 64;

/// Their hashes. Those that outgrow memory go to a temporary table, which DuckDB can put on disk.
pub(super) struct RefusedRows {
    table: String,
    has_table: bool,
    in_memory: HashSet<u128>,
    /// Those of the table that the present batch repeats.
    recalled: HashSet<u128>,
}

impl RefusedRows {
    /// `load` is its number in the step.
    pub fn new(load: usize) -> Self {
        let (table, (in_memory, recalled)) =
            (format!("temp.main._pintail_refused_{load}"), Default::default());
        Self { table, has_table: false, in_memory, recalled }
    }

    /// To be called with the hashes of a batch before [`Self::insert`] sees any of them.
    pub fn begin_batch(
        &mut self,
        database: &Database,
        memory: usize,
        batch: impl Iterator<Item = u128>,
    ) -> Result<()> {
        let table = &self.table;
        if self.in_memory.len() * BYTES_PER_ROW > memory {
            let create = format!("CREATE TEMP TABLE IF NOT EXISTS {table} (c0 BIGINT, c1 BIGINT)");
            let hashes = feed(database, self.in_memory.drain());
            database.execute(&format!("{create}; INSERT INTO {table} FROM {}", hashes.sql()))?;
            self.has_table = true;
        }
        if self.has_table {
            let batch = feed(database, batch);
            let rows = database
                .query(&format!("FROM {table} SEMI JOIN {} USING (c0, c1)", batch.sql()))?;
            let hash = |row| u128::from(rows.count(row, 0)) << 64 | u128::from(rows.count(row, 1));
            self.recalled = (0..rows.len()).map(hash).collect();
        }
        Ok(())
    }

    /// Whether the row is new.
    pub fn insert(&mut self, hash: u128) -> bool {
        !self.recalled.contains(&hash) && self.in_memory.insert(hash)
    }

    pub fn drop_table(&self, database: &Database) -> Result<()> {
        if self.has_table {
            database.execute(&format!("DROP TABLE {}", self.table))?;
        }
        Ok(())
    }
}

/// The same for rows that `table` takes to be equal.
pub(super) fn hash(row: &[Value<'_>], table: &Table) -> u128 {
    let mut hasher = Xxh3::new();
    for (value, column) in row.iter().zip(&table.columns) {
        hasher.write_u8(u8::from(value.is_null()));
        match value.as_decimal().map(|decimal| decimal.normalized()) {
            Some(decimal) => {
                hasher.write_i128(decimal.unscaled);
                hasher.write_u8(decimal.scale);
            }
            None => value::hash_key(value, column.value_type.rule, &mut hasher),
        }
        hasher.write_u8(b'|');
    }
    hasher.digest128()
}

fn feed(database: &Database, hashes: impl Iterator<Item = u128>) -> Feed {
    let (mut high, mut low) = (Column::new(&DataType::BigInt), Column::new(&DataType::BigInt));
    for hash in hashes {
        high.push(&Value::Integer((hash >> 64) as i64));
        low.push(&Value::Integer(hash as i64));
    }
    database.rows(vec![DataType::BigInt; 2], vec![high, low])
}
