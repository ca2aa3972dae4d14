//! SQL that takes no records.

use std::path::PathBuf;

use super::Operator;
use super::codes::{ABORTED, UNENDED_TRANSACTION};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::syntax::ast::Statement;

#[derive(Clone, Debug)]
pub struct SqlStep {
    /// The operator in whose own session it runs. None is the script's session, which lasts from
    /// step to step.
    pub operator: Option<Operator>,
    pub requests: Vec<Request>,
    pub on_error: OnError,
    /// The file that the requests came from, if not the script.
    pub file: Option<PathBuf>,
    pub complete: bool,
}

/// Statements that succeed or fail together.
#[derive(Clone, Debug)]
pub struct Request {
    /// Or the syntax error with which the request fails when it is sent.
    pub parsed: Result<Vec<Statement>>,
}

/// What follows a failure that Teradata has a number for. Any other ends the job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OnError {
    Stop {
        except: Vec<u16>,
    },
    /// The job goes on, and the error's severity counts towards its return code.
    Continue,
    /// Only in a partial job.
    Unknown,
}

impl SqlStep {
    /// One request in the script's session.
    pub fn of(parsed: Result<Vec<Statement>>, on_error: OnError) -> Self {
        let requests = vec![Request { parsed }];
        Self { operator: None, requests, on_error, file: None, complete: true }
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.requests.iter().flat_map(Request::statements)
    }
}

impl Request {
    pub fn statements(&self) -> &[Statement] {
        self.parsed.as_deref().unwrap_or_default()
    }

    /// What a restart compares.
    pub fn text(&self) -> String {
        let texts: Vec<_> = self.statements().iter().map(|it| it.text.as_str()).collect();
        texts.join(";\n")
    }
}

impl OnError {
    /// Whether the job may go on after error `code`.
    pub fn passes(&self, code: u16) -> bool {
        match self {
            OnError::Stop { except } => except.contains(&code),
            OnError::Continue | OnError::Unknown => true,
        }
    }
}

/// How a request ends that runs the ABORT or ROLLBACK at `span`.
pub fn aborted(span: Span) -> Diagnostic {
    Diagnostic::error(&ABORTED, "the script aborted its transaction")
        .database_code(number::TRANSACTION_ABORTED)
        .label(span, "this undoes it")
}

pub fn unended_transaction() -> Diagnostic {
    let message = "a transaction was still open at the end of the session, and has been undone";
    Diagnostic::error(&UNENDED_TRANSACTION, message).help("end it with ET or COMMIT")
}
