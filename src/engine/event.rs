//! What a running job tells whoever prints for it.

use std::path::Path;

use super::report::{Activity, StepReport};
use crate::diagnostic::Diagnostic;

#[derive(Debug)]
pub enum Event<'a> {
    /// Another process, described here, holds the database.
    Waiting {
        holder: &'a str,
    },
    /// An unfinished run was found, and the job goes on from this step, if one is left.
    Restarting {
        step: Option<&'a str>,
    },
    /// The report names the step's operators, and has no counts yet.
    StepStarted(&'a StepReport),
    FileStarted {
        operator: &'a str,
        path: &'a Path,
    },
    /// `bytes` of `total_bytes`, which is unknown for a pipe or a query.
    Progress {
        records: u64,
        bytes: u64,
        total_bytes: Option<u64>,
    },
    /// The DDL operator committed a statement.
    Executed {
        operator: &'a str,
        activity: Activity,
        rows: u64,
    },
    /// A group of the DDL operator failed with a code in its ErrorList.
    Tolerated {
        operator: &'a str,
        failure: &'a Diagnostic,
    },
    /// A warning, or the failure that ends a step or the job.
    Diagnostic(&'a Diagnostic),
    /// Sent for a skipped step too.
    StepEnded(&'a StepReport),
}
