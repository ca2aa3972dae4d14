//! The files that a step is about to extend, so that a restart can take back what it added.
//!
//! These rows are committed before the step's own transaction is, so they are kept apart from its state.

use super::schema::table;
use super::steps::of_job;
use crate::diagnostic::Result;
use crate::storage::Database;
use crate::storage::emit::text_literal;

/// Each file comes with its length now.
pub fn add(database: &Database, job: &str, position: usize, files: &[(String, u64)]) -> Result<()> {
    let row = |(path, length): &(String, u64)| {
        format!("({}, {position}, {}, {length})", text_literal(job), text_literal(path))
    };
    let rows: Vec<String> = files.iter().map(row).collect();
    database
        .execute(&format!("INSERT INTO {} VALUES {}", table("appends"), rows.join(", ")))
        .map(drop)
}

/// Removes the step's files, and returns them.
pub fn take(database: &Database, job: &str, position: usize) -> Result<Vec<(String, u64)>> {
    let rows = database.query(&format!(
        "DELETE FROM {} WHERE {} AND position = {position} RETURNING path, length",
        table("appends"),
        of_job(job)
    ))?;
    Ok((0..rows.len()).map(|row| (rows.text(row, 0), rows.count(row, 1))).collect())
}
