//! The files that a step is about to extend, so that a restart can take back what it added.
//!
//! These rows are committed before the step's own transaction is, so they are kept apart from its state.

use super::schema::table;
use crate::diagnostic::Result;
use crate::storage::Database;

pub struct Append {
    pub path: String,
    /// Of the file, before and after.
    pub length: u64,
    pub final_length: u64,
}

pub fn add(database: &Database, job: &str, position: usize, appends: &[Append]) -> Result<()> {
    let rows = appends.iter().map(|Append { path, length, final_length }| {
        [job.into(), position.into(), path.into(), (*length).into(), (*final_length).into()]
    });
    database.insert(&table("appends"), &rows.collect::<Vec<_>>())
}

/// Removes the step's files, and returns them.
pub fn take(database: &Database, job: &str, position: usize) -> Result<Vec<Append>> {
    let delete = format!(
        "DELETE FROM {} WHERE job = ? AND position = ? RETURNING path, length, coalesce(final_length, {})",
        table("appends"),
        i64::MAX
    );
    let rows = database.query_with(&delete, &[job.into(), position.into()])?;
    let append = |row| Append {
        path: rows.text(row, 0),
        length: rows.count(row, 1),
        final_length: rows.count(row, 2),
    };
    Ok((0..rows.len()).map(append).collect())
}
