//! What a running job tells whoever prints for it.

use std::path::{Path, PathBuf};

use jiff::civil::DateTime;

use super::report::StepReport;
use super::{Completion, IgnoreRows, RowSink};
use crate::diagnostic::{Diagnostic, SourceMap};
use crate::plan::Directive;
use crate::sql::syntax::ast::Statement;
use crate::storage::lake::Wait;

/// Whoever prints for a job. A closure is one that wants no rows.
pub trait Listener {
    /// `sources` may have grown since the last event.
    fn event(&mut self, sources: &SourceMap, event: Event<'_>);

    /// Where the rows of the request that is about to be sent go.
    fn rows(&mut self, _request: &[Statement]) -> &mut dyn RowSink {
        // It has no size, so nothing is leaked.
        Box::leak(Box::new(IgnoreRows))
    }

    /// Whether it wants the results of a BTEQ script as the lines of reports, in place of rows.
    fn takes_reports(&self) -> bool {
        false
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
    /// Another process is writing to a table of the lake.
    WaitingForLock(&'a Wait),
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
    /// Likewise, of one that a jump passes over.
    Skipped(&'a str),
    Remark(&'a str),
    /// It has been carried out.
    Directed(&'a Directive),
    /// Comes before the `Executed` of a query whose result is a report, or is exported as data.
    Answer {
        columns: usize,
        is_data: bool,
    },
    /// Of a report that is not exported. They follow the `Executed` of their query.
    Line(&'a str),
    /// `row` records of the import have been used so far.
    RepeatStarted {
        row: u64,
        at: DateTime,
    },
    /// A request has found no record left to use.
    OutOfData,
    /// The counts are of records.
    RepeatEnded {
        row: u64,
        at: DateTime,
        accepted: u64,
        rejected: u64,
    },
    /// The last step lies behind, and none has ended the job.
    EndOfScript,
    /// A logon of the script has ended.
    LoggedOff,
    /// A utility's later messages go to these files. None is standard output.
    Route(&'a [Option<PathBuf>]),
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
        /// There it has undone no more than its own request.
        in_ansi_mode: bool,
    },
    /// A warning, or the failure that ends a step or the job.
    Diagnostic(&'a Diagnostic),
    /// Sent for a skipped step too.
    StepEnded(&'a StepReport),
}
