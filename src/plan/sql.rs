//! SQL that takes no records.

use std::path::PathBuf;

use super::Operator;
use super::codes::{ABORTED, NOT_IN_ANSI_MODE, UNENDED_TRANSACTION};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::record::Field;
use crate::sql::bind;
use crate::sql::syntax::ast::{SessionStatement, Statement, StatementKind};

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
    /// The fields of the record that it takes from the open import, if it takes one.
    pub using: Vec<Field>,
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
        let requests = vec![Request::of(parsed)];
        Self { operator: None, requests, on_error, file: None, complete: true }
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.requests.iter().flat_map(Request::statements)
    }
}

impl Request {
    pub fn of(parsed: Result<Vec<Statement>>) -> Self {
        Self { parsed, using: Vec::new() }
    }

    /// What each `:name` stands for.
    pub fn fields(&self) -> Vec<bind::Field> {
        let typed =
            |it: &Field| bind::Field { name: it.name.clone(), value_type: it.value_type.clone() };
        self.using.iter().map(typed).collect()
    }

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

/// Refuses BT and ET, for a session in ANSI mode.
pub fn check_ansi(statement: &Statement) -> Result<()> {
    use SessionStatement::{Begin, End};
    let is_commit = statement.text.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("COMMIT"));
    if is_commit || !matches!(statement.kind, StatementKind::Session(Begin | End)) {
        return Ok(());
    }
    Err(Diagnostic::error(&NOT_IN_ANSI_MODE, "ANSI mode has neither BT nor ET")
        .database_code(number::SYNTAX_ERROR)
        .label(statement.span, "here")
        .help("a transaction starts by itself, and ends with COMMIT"))
}

pub fn unended_transaction() -> Diagnostic {
    let message = "a transaction was still open at the end of the session, and has been undone";
    Diagnostic::error(&UNENDED_TRANSACTION, message).help("end it with ET or COMMIT")
}
