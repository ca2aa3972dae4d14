//! Writes a batch's net change to its tables.

use std::mem;
use std::ops::Range;

use super::bulk_sql;
use crate::diagnostic::Result;
use crate::engine::replay::{NetChange, RowSet, Shape};
use crate::storage::emit::delete_rows;
use crate::storage::tables::save_identity;
use crate::storage::{Database, Feed, RowSource, VectorWriter};
use crate::value::{Column, DataType, Storage, Value};

/// One table of a batch.
pub(super) struct Target<'a> {
    pub shape: &'a Shape,
    /// The SQL condition by which its rows were fetched, if any were.
    pub condition: Option<&'a str>,
    /// The temporary table that has the rows as they were, once there is one.
    pub copy: Option<String>,
}

/// Children leave before their parents could, and arrive after them.
pub(super) fn write(
    database: &Database,
    mut targets: Vec<Target<'_>>,
    mut changes: Vec<NetChange>,
) -> Result<()> {
    for (place, (target, change)) in targets.iter_mut().zip(&mut changes).enumerate() {
        target.delete(database, place, change)?;
    }
    let mut waves: Vec<_> =
        changes.iter_mut().map(|change| mem::take(&mut change.inserted).into_iter()).collect();
    while waves.iter().any(|waves| waves.len() > 0) {
        for (target, waves) in targets.iter().zip(&mut waves) {
            waves
                .next()
                .into_iter()
                .flatten()
                .try_for_each(|rows| target.insert(database, rows))?;
        }
    }
    for (target, change) in targets.iter().zip(changes) {
        change.updated.into_iter().try_for_each(|rows| target.update(database, rows))?;
        save_identity(database, &target.shape.table)?;
        if let Some(copy) = &target.copy {
            database.execute(&format!("DROP TABLE {copy}"))?;
        }
    }
    Ok(())
}

impl Target<'_> {
    /// `place` is the table's among those of the batch.
    pub fn copy_rows(
        &mut self,
        database: &Database,
        place: usize,
        condition: &str,
    ) -> Result<&str> {
        let copy = format!("temp.main._pintail_copy_{place}");
        database.execute(&bulk_sql::copy(self.shape, &copy, condition))?;
        Ok(self.copy.insert(copy))
    }

    fn delete(&mut self, database: &Database, place: usize, change: &mut NetChange) -> Result<()> {
        let Some(fetched) = self.condition.filter(|_| !change.deleted.is_empty()) else {
            return Ok(());
        };
        let table = &self.shape.table;
        if self.shape.hides_row_ids() {
            database.execute(&bulk_sql::delete_where(table, fetched))?;
            return change.untouched.drain(..).try_for_each(|rows| self.insert(database, rows));
        }
        let ids = row_ids(database, mem::take(&mut change.deleted));
        if change.inserted.iter().flatten().any(|rows| !rows.kept.is_empty()) {
            self.copy_rows(database, place, &format!("rowid IN (FROM {})", ids.sql()))?;
        }
        database.execute(&delete_rows(table, "c0", &ids.sql()).join("; ")).map(drop)
    }

    fn insert(&self, database: &Database, rows: RowSet) -> Result<()> {
        let (table, kept) = (&self.shape.table, rows.kept.clone());
        let mut columns = self.shape.stored_columns();
        columns.retain(|column| !kept.contains(column));
        let feed = database.feed(Cells::new(self.shape, &columns, rows));
        let insert = match self.copy.as_ref().filter(|_| !kept.is_empty()) {
            Some(copy) => bulk_sql::insert_with_copy(table, &columns, &feed.sql(), &kept, copy),
            None => bulk_sql::insert(table, &columns, &feed.sql()),
        };
        database.execute_in_any_order(&insert).map(drop)
    }

    fn update(&self, database: &Database, rows: RowSet) -> Result<()> {
        let mut columns = self.shape.set_in_place();
        columns.retain(|column| !rows.kept.contains(column));
        if !columns.is_empty() {
            let feed = database.feed(Cells::new(self.shape, &columns, rows));
            database.execute(&bulk_sql::update(&self.shape.table, &columns, &feed.sql()))?;
        }
        Ok(())
    }
}

pub(super) fn row_ids(database: &Database, ids: Vec<i64>) -> Feed {
    let nulls = vec![false; ids.len()];
    database.rows(vec![DataType::BigInt], vec![Column::from_parts(Storage::Integers(ids), nulls)])
}

/// Some columns of the replay's rows, then their ids if they have any.
struct Cells {
    rows: RowSet,
    columns: Vec<usize>,
    types: Vec<DataType>,
}

impl Cells {
    fn new(shape: &Shape, columns: &[usize], rows: RowSet) -> Self {
        let types = columns.iter().map(|column| shape.types[*column].data.clone());
        let types = types.chain(rows.ids.first().map(|_| DataType::BigInt)).collect();
        Self { rows, columns: columns.into(), types }
    }
}

impl RowSource for Cells {
    fn types(&self) -> &[DataType] {
        &self.types
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn fill<'source>(
        &'source self,
        column: usize,
        rows: Range<usize>,
        output: &mut VectorWriter<'source>,
    ) {
        let Some(&column) = self.columns.get(column) else {
            return self.rows.ids[rows].iter().for_each(|id| output.push(&Value::Integer(*id)));
        };
        self.rows.locate(column, rows, |values, places| {
            output.extend(values, places.iter().map(|place| *place as usize));
        });
    }
}
