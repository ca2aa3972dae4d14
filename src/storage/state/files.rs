//! The inputs whose records a step has committed.

use serde::{Deserialize, Serialize};

use super::schema::{from_json, table, to_sql};
use super::steps::of_job;
use crate::diagnostic::Result;
use crate::storage::Database;
use crate::storage::emit::text_literal;

/// A file, or the rows of a query.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputState {
    pub branch: usize,
    pub path: String,
    /// Of the file's bytes, where a scan must know the file again.
    pub content: Option<u64>,
    /// Lines that SkipRows took from this file.
    pub skipped_rows: u64,
    pub records: u64,
    /// Of those records.
    pub digest: u64,
    /// Bad records met among them.
    pub bad_records: u64,
    pub complete: bool,
}

/// In the order in which they were read.
pub fn list(database: &Database, job: &str, position: usize) -> Result<Vec<InputState>> {
    let rows = database.query(&format!(
        "SELECT state FROM {} WHERE {} AND position = {position} ORDER BY ordinal",
        table("files"),
        of_job(job)
    ))?;
    (0..rows.len()).map(|row| from_json(&rows.text(row, 0))).collect()
}

/// Each input comes with its place in the order of reading.
pub fn save(
    database: &Database,
    job: &str,
    position: usize,
    inputs: &[(usize, &InputState)],
) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    let ordinals: Vec<String> = inputs.iter().map(|(ordinal, _)| ordinal.to_string()).collect();
    let row = |(ordinal, input): &(usize, &InputState)| {
        Ok(format!("({}, {position}, {ordinal}, {})", text_literal(job), to_sql(input)?))
    };
    let files = table("files");
    database.execute(&format!(
        "DELETE FROM {files} WHERE {} AND position = {position} AND ordinal IN ({}); INSERT INTO {files} VALUES {}",
        of_job(job),
        ordinals.join(", "),
        inputs.iter().map(row).collect::<Result<Vec<_>>>()?.join(", ")
    ))?;
    Ok(())
}
