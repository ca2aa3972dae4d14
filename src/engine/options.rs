//! How a job is to be run.

use std::path::PathBuf;
use std::time::Duration;

use crate::record::Encoding;
use crate::storage::OpenOptions;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub database: PathBuf,
    pub open: OpenOptions,
    /// The script, and its included and variables files, which the job must not write over.
    pub scripts: Vec<PathBuf>,
    /// `-s`: a step's name, or its number from 1.
    pub start_step: Option<String>,
    /// `-n`: go on after a failed step, which then cannot be restarted.
    pub continue_after_failure: bool,
    /// `-z`.
    pub checkpoint_interval: Option<Duration>,
    /// Forget an unfinished run of this job instead of restarting it.
    pub fresh: bool,
    pub dry_run: bool,
    /// Count error rows and altered values as warnings.
    pub strict: bool,
    /// Overrides the script's USING CHARACTER SET.
    pub encoding: Option<Encoding>,
    pub century_break: u8,
    /// The number in `$JOBID`, which is kept for a restart.
    pub job_number: u32,
}
