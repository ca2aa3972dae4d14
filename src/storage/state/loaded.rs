//! The files that tables hold, by their content.

use super::schema::{exists, table};
use crate::diagnostic::Result;
use crate::storage::{Database, Parameter};

#[derive(Clone, Debug)]
pub struct LoadedFile {
    /// In lower case. Another step may rightly do something else with the same file.
    pub step: String,
    pub branch: usize,
    pub length: u64,
    pub content: u64,
    pub job: String,
    pub name: String,
    /// In microseconds since 1970 in UTC.
    pub loaded: i64,
}

/// `targets` names the tables that a step loads.
pub fn list(database: &Database, targets: &str) -> Result<Vec<LoadedFile>> {
    if !exists(database)? {
        return Ok(Vec::new());
    }
    let query = format!(
        "SELECT step, branch, length, content, job, file, epoch_us(loaded) FROM {} WHERE targets = ?",
        table("loaded")
    );
    let rows = database.query_with(&query, &[targets.into()])?;
    let file = |row| LoadedFile {
        step: rows.text(row, 0),
        branch: rows.count(row, 1) as usize,
        length: rows.count(row, 2),
        content: rows.count(row, 3),
        job: rows.text(row, 4),
        name: rows.text(row, 5),
        loaded: rows.count(row, 6).cast_signed(),
    };
    Ok((0..rows.len()).map(file).collect())
}

pub fn add(database: &Database, targets: &str, files: &[LoadedFile]) -> Result<()> {
    let rows = files.iter().map(|file| {
        [
            targets.into(),
            (&file.step).into(),
            file.branch.into(),
            file.length.into(),
            file.content.into(),
            (&file.job).into(),
            (&file.name).into(),
            Parameter::Timestamp(file.loaded),
        ]
    });
    database.insert(&table("loaded"), &rows.collect::<Vec<_>>())
}

pub fn forget(database: &Database, targets: &str) -> Result<()> {
    let delete = format!("DELETE FROM {} WHERE targets = ?", table("loaded"));
    database.execute_with(&delete, &[targets.into()])
}
