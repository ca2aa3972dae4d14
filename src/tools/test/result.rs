//! What came of a test.

use std::path::PathBuf;
use std::time::Duration;

use super::TableDifference;
use crate::diagnostic::Diagnostic;

#[derive(Debug, Default)]
pub struct TestResult {
    pub name: String,
    pub elapsed: Duration,
    /// Empty if it passed. A test ends with its first night that has one.
    pub problems: Vec<Problem>,
    /// The last night that it reached, from 1, if it has several.
    pub night: Option<usize>,
    /// The commands that may be to blame.
    pub transcripts: Vec<Transcript>,
    /// The fixtures that were rewritten.
    pub updated: Vec<PathBuf>,
    /// Where its commands ran, and its database, if those were kept.
    pub kept: Option<(PathBuf, PathBuf)>,
    /// Each fixture that it read, with the content that it should have instead, if any.
    pub(super) fixtures: Vec<(PathBuf, Option<Vec<u8>>)>,
}

#[derive(Debug)]
pub enum Problem {
    /// The last of the transcripts should have ended with this status.
    Status(u8),
    TimeLimit(Duration),
    /// By a signal to Pintail.
    Interrupted,
    Table {
        name: String,
        fixture: PathBuf,
        difference: TableDifference,
    },
    /// `difference` is a unified diff, or a sentence if that would not show it.
    File {
        name: String,
        fixture: PathBuf,
        difference: String,
    },
    /// `kind` is "table" or "file".
    Absent {
        kind: &'static str,
        name: String,
    },
    Present {
        kind: &'static str,
        name: String,
    },
    Error(Diagnostic),
}

#[derive(Debug)]
pub struct Transcript {
    /// With stars for its passwords.
    pub command: String,
    pub ending: Ending,
    /// Standard output and standard error as they came, or their end.
    pub output: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Status(i32),
    Signal(i32),
    /// The test had been stopped.
    NotStarted,
}

impl TestResult {
    pub fn has_passed(&self) -> bool {
        self.problems.is_empty()
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}
