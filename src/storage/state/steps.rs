//! How far each step of a job has come. The rows of a job that has ended go when the next starts.

use serde::{Deserialize, Serialize};

use super::schema::{from_json, table, to_json};
use crate::diagnostic::Result;
use crate::plan::TaskCounts;
use crate::sql::catalog::TableName;
use crate::storage::Database;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepState {
    pub name: String,
    /// Of the step's text.
    pub digest: u64,
    pub phase: Phase,
    /// The digests of the DDL groups or commands that are done.
    pub groups: Vec<u64>,
    pub error_tables: Vec<TableName>,
    /// The log and work tables.
    pub work_tables: Vec<TableName>,
    /// How many bytes of each RecordErrorFileName are committed.
    pub error_file_lengths: Vec<(String, u64)>,
    /// The files that its writers have published.
    #[serde(default)]
    pub written_files: Vec<String>,
    /// Whether the step, or a part of it that a restart does not repeat, ended with a warning.
    pub warned: bool,
    /// It failed, and `-n` went on.
    #[serde(default)]
    pub given_up: bool,
    /// The number in `$JOBID`, which a restart must use again.
    pub job_number: u32,
    /// The name of the script that the step is from.
    #[serde(default)]
    pub script: String,
    /// For a utility: when its first run began.
    #[serde(default)]
    pub started: Option<String>,
    /// Likewise, what the step leaves for `&SYSRC`, and for the counts.
    #[serde(default)]
    pub error_code: u16,
    #[serde(default)]
    pub counts: TaskCounts,
    /// Whether its task was told to stop before its rows are applied.
    #[serde(default)]
    pub paused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Started,
    /// The data is committed, and files wait to be archived.
    Applied,
    Finished,
}

#[derive(Clone, Debug)]
pub struct StoredStep {
    pub job: String,
    /// From 0, in the script.
    pub position: usize,
    /// In UTC.
    pub updated: String,
    pub state: StepState,
}

/// The steps of one job, or of all, in order.
pub fn list(database: &Database, job: Option<&str>) -> Result<Vec<StoredStep>> {
    let query = format!(
        "SELECT job, position, strftime(updated, '%Y-%m-%d %H:%M:%S'), state FROM {} \
         WHERE job = coalesce(?, job) ORDER BY job, position",
        table("steps")
    );
    let rows = database.query_with(&query, &[job.into()])?;
    let step = |row| {
        Ok(StoredStep {
            job: rows.text(row, 0),
            position: rows.count(row, 1) as usize,
            updated: rows.text(row, 2),
            state: from_json(&rows.text(row, 3))?,
        })
    };
    (0..rows.len()).map(step).collect()
}

pub fn save(database: &Database, job: &str, position: usize, state: &StepState) -> Result<()> {
    let steps = table("steps");
    let delete = format!("DELETE FROM {steps} WHERE job = ? AND position = ?");
    database.execute_with(&delete, &[job.into(), position.into()])?;
    let now = jiff::Timestamp::now().as_microsecond();
    database.execute_with(
        &format!("INSERT INTO {steps} (job, position, updated, state) VALUES (?, ?, make_timestamp(?::BIGINT), ?)"),
        &[job.into(), position.into(), now.into(), (&to_json(state)?).into()],
    )
}

/// The jobs that have made their last commit.
pub fn ended_jobs(database: &Database) -> Result<Vec<String>> {
    let rows =
        database.query(&format!("SELECT DISTINCT job FROM {} WHERE ended", table("steps")))?;
    Ok((0..rows.len()).map(|row| rows.text(row, 0)).collect())
}

pub fn set_ended(database: &Database, job: &str, ended: bool) -> Result<()> {
    let update = format!("UPDATE {} SET ended = {ended} WHERE job = ?", table("steps"));
    database.execute_with(&update, &[job.into()])
}

/// Removes all that is known of a job, or of one of its steps.
pub fn remove(database: &Database, job: &str, position: Option<usize>) -> Result<()> {
    ["steps", "files", "appends", "expectations"].into_iter().try_for_each(|name| {
        let delete = format!(
            "DELETE FROM {} WHERE job = ? AND position = coalesce(?, position)",
            table(name)
        );
        database.execute_with(&delete, &[job.into(), position.into()])
    })
}
