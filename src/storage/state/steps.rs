//! How far each step of an unfinished job has come. A job with no rows here is not unfinished.

use serde::{Deserialize, Serialize};

use super::schema::{from_json, table, to_sql};
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::emit::text_literal;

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
    /// Whether the step, or a part of it that a restart does not repeat, ended with a warning.
    pub warned: bool,
    /// The number in `$JOBID`, which a restart must use again.
    pub job_number: u32,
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
    let filter = job.map_or_else(|| "true".to_owned(), of_job);
    let rows = database.query(&format!(
        "SELECT job, position, strftime(updated, '%Y-%m-%d %H:%M:%S'), state FROM {} WHERE {filter} ORDER BY job, position",
        table("steps")
    ))?;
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
    database.execute(&format!(
        "DELETE FROM {steps} WHERE {} AND position = {position}; \
         INSERT INTO {steps} VALUES ({}, {position}, make_timestamp({}), {})",
        of_job(job),
        text_literal(job),
        jiff::Timestamp::now().as_microsecond(),
        to_sql(state)?
    ))?;
    Ok(())
}

/// Removes all that is known of a job, or of one of its steps.
pub fn remove(database: &Database, job: &str, position: Option<usize>) -> Result<()> {
    let step = position.map(|position| format!(" AND position = {position}")).unwrap_or_default();
    for name in ["steps", "files", "appends"] {
        database.execute(&format!("DELETE FROM {} WHERE {}{step}", table(name), of_job(job)))?;
    }
    Ok(())
}

pub(super) fn of_job(job: &str) -> String {
    format!("job = {}", text_literal(job))
}
