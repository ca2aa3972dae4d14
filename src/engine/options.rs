//! How one job is to be run.

use std::path::PathBuf;
use std::time::Duration;

use super::repair::Provenance;

/// What concerns one run of one job. All else is in the session's settings.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `-s`: a step's name, or its number from 1.
    pub start_step: Option<String>,
    /// `-n`: go on after a failed step, which then cannot be restarted.
    pub continue_after_failure: bool,
    /// `-z`.
    pub checkpoint_interval: Option<Duration>,
    /// Forget an unfinished run of this job instead of restarting it.
    pub fresh: bool,
    /// The script, and its included and variables files, which the job must not write over.
    /// Compiling sets it.
    pub scripts: Vec<PathBuf>,
    /// The number in `$JOBID`, which is kept for a restart. Compiling sets it.
    pub job_number: u32,
    /// What a replay of the job's rejects must compile again. Compiling sets it.
    pub provenance: Option<Provenance>,
    /// Keep the run out of the history, as suits statements that somebody types.
    pub unrecorded: bool,
}
