//! The jobs that have started and not ended, as seen from outside a run.

use super::{Access, Session, lock};
use crate::diagnostic::Result;
use crate::environment::Environment;
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::state::steps::{Phase, StoredStep};
use crate::storage::state::{self, files, steps};

#[derive(Debug)]
pub struct UnfinishedJob {
    pub name: String,
    pub number: u32,
    pub finished_steps: usize,
    /// The step that was under way, if the job did not stop between two.
    pub step: Option<String>,
    /// Of that step.
    pub committed_records: u64,
    /// Of that step, which cannot be restarted without them.
    pub error_tables: Vec<TableName>,
    /// In UTC.
    pub updated: String,
}

/// By name.
pub fn unfinished_jobs(database: &Database) -> Result<Vec<UnfinishedJob>> {
    unfinished(database, None)
}

/// On a lake this reads far less than [`unfinished_jobs`].
pub(super) fn unfinished_job(database: &Database, name: &str) -> Result<Option<UnfinishedJob>> {
    Ok(unfinished(database, Some(name))?.pop())
}

fn unfinished(database: &Database, name: Option<&str>) -> Result<Vec<UnfinishedJob>> {
    if !state::exists(database)? {
        return Ok(Vec::new());
    }
    let (file, mut ended) = (database.location()?, Vec::new());
    for job in steps::ended_jobs(database, name)? {
        if !lock::is_marked(database, &file, &job)? {
            ended.push(job);
        }
    }
    let mut steps = steps::list(database, name)?;
    steps.retain(|step| !ended.contains(&step.job));
    steps.chunk_by(|one, next| one.job == next.job).map(|steps| job(database, steps)).collect()
}

fn job(database: &Database, steps: &[StoredStep]) -> Result<UnfinishedJob> {
    let is_finished = |step: &&StoredStep| step.state.phase == Phase::Finished;
    let under_way = steps.iter().find(|step| !is_finished(step));
    let inputs = under_way.map(|step| files::list(database, &step.job, step.position));
    Ok(UnfinishedJob {
        name: steps[0].job.clone(),
        number: steps[0].state.job_number,
        finished_steps: steps.iter().filter(is_finished).count(),
        step: under_way.map(|step| step.state.name.clone()),
        committed_records: inputs.transpose()?.iter().flatten().map(|input| input.records).sum(),
        error_tables: under_way.map(|step| step.state.error_tables.clone()).unwrap_or_default(),
        updated: steps.iter().map(|step| &step.updated).max().cloned().unwrap_or_default(),
    })
}

/// A number for `$JOBID` that no earlier run has had: tenths of a second since 2025.
pub(super) fn new_job_number(environment: &Environment) -> u32 {
    const START_OF_2025: i64 = 1_735_689_600_000;
    ((environment.now().timestamp().as_millisecond() - START_OF_2025) / 100) as u32
}

/// The number of the run that a job of this name would restart, if there is one.
pub(super) fn restarted_job_number(
    session: &mut Session,
    name: &str,
    on_wait: impl FnMut(&str),
) -> Result<Option<u32>> {
    let database = session.open_existing(Access::Read, on_wait)?;
    let job = database.map_or(Ok(None), |database| unfinished_job(&database, name))?;
    Ok(job.map(|job| job.number))
}
