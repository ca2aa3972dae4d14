//! What a running job tells whoever prints for it.

use std::path::Path;

use super::report::StepReport;
use super::{Completion, IgnoreRows, RowSink};
use crate::diagnostic::{Diagnostic, SourceMap};
use crate::sql::syntax::ast::Statement;

/// Whoever prints for a job. A closure is one that wants no rows.
pub trait Listener {
    /// `sources` may have grown since the last event.
    fn event(&mut self, sources: &SourceMap, event: Event<'_>);

    /// Where the rows of the request that is about to be sent go.
    fn rows(&mut self, _request: &[Statement]) -> &mut dyn RowSink {
        // It has no size, so nothing is leaked.
        Box::leak(Box::new(IgnoreRows))
    }
}

impl<F: FnMut(&SourceMap, Event<'_>)> Listener for F {
    fn event(&mut self, sources: &SourceMap, event: Event<'_>) {
        self(sources, event);
    }
}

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
    /// The text of the command or the request that comes next, with stars for its passwords.
    Echo(&'a str),
    Remark(&'a str),
    /// Told once its whole request has succeeded. The script's own session has no `operator`.
    Executed {
        operator: Option<&'a str>,
        statement: &'a Statement,
        completion: Completion,
    },
    /// A request failed with one of Teradata's numbers, and the job goes on.
    Tolerated {
        operator: Option<&'a str>,
        failure: &'a Diagnostic,
        /// What it adds to the return code.
        severity: i64,
    },
    /// A warning, or the failure that ends a step or the job.
    Diagnostic(&'a Diagnostic),
    /// Sent for a skipped step too.
    StepEnded(&'a StepReport),
}
