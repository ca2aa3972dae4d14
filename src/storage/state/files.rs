//! The inputs whose records a step has committed.

use serde::{Deserialize, Serialize};

use super::lake::{Kind, Log};
use super::schema::{from_json, table, to_json};
use crate::diagnostic::Result;
use crate::record::FileVersion;
use crate::storage::Database;

/// A file, or the rows of a query.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct InputState {
    pub branch: usize,
    pub path: String,
    /// Of a plain file, once the step has taken all that it wants of it.
    #[serde(flatten)]
    pub version: Option<FileVersion>,
    /// Lines that SkipRows took from this file.
    pub skipped_rows: u64,
    pub records: u64,
    /// Of those records.
    pub digest: u64,
    /// Bad records met among them.
    pub bad_records: u64,
    pub complete: bool,
    /// Saved only with the commit after the move.
    #[serde(default)]
    pub archived: bool,
}

/// In the order in which they were read.
pub fn list(database: &Database, job: &str, position: usize) -> Result<Vec<InputState>> {
    if let Some(log) = Log::of(database) {
        let inputs = log.list(Kind::Input, job)?.into_iter();
        return Ok(inputs.filter(|(key, _)| key[0] == position as u64).map(|it| it.1).collect());
    }
    let query = format!(
        "SELECT state FROM {} WHERE job = ? AND position = ? ORDER BY ordinal",
        table("files")
    );
    let rows = database.query_with(&query, &[job.into(), position.into()])?;
    (0..rows.len()).map(|row| from_json(&rows.text(row, 0))).collect()
}

/// Each input comes with its place in the order of reading. None from `new_from` on is saved yet.
pub fn save(
    database: &Database,
    job: &str,
    position: usize,
    inputs: &[(usize, &InputState)],
    new_from: usize,
) -> Result<()> {
    if inputs.is_empty() {
        return Ok(());
    }
    if let Some(log) = Log::of(database) {
        return inputs.iter().try_for_each(|(ordinal, input)| {
            log.put(Kind::Input, job, [position as u64, *ordinal as u64], input)
        });
    }
    let files = table("files");
    let old: Vec<_> =
        inputs.iter().map(|(ordinal, _)| ordinal).filter(|it| **it < new_from).collect();
    if !old.is_empty() {
        database.execute_with(
            &format!(
                "DELETE FROM {files} WHERE job = ? AND position = ? \
                 AND ordinal IN (SELECT unnest(?::VARCHAR::BIGINT[]))"
            ),
            &[job.into(), position.into(), (&to_json(&old)?).into()],
        )?;
    }
    let states = inputs.iter().map(|(_, input)| to_json(input)).collect::<Result<Vec<_>>>()?;
    let rows = (inputs.iter().zip(&states)).map(|((ordinal, _), state)| {
        [job.into(), position.into(), (*ordinal).into(), state.into()]
    });
    database.insert(&files, &rows.collect::<Vec<_>>())
}
