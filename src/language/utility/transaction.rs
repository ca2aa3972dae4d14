//! The statements from BT to ET, which are sent as one request so that a restart has all or none.

use super::compiler::{CompileResult, Compiler};
use super::grammar::mistake;
use crate::diagnostic::{Result, Span};
use crate::plan::{OnError, SqlStep, Work};
use crate::sql::syntax::ast::{SessionStatement, Statement, StatementKind};

#[derive(Clone, Debug)]
pub(super) struct Transaction {
    /// Of its first statement.
    span: Span,
    /// How many BTs wait for their ET.
    depth: usize,
    text: String,
    parsed: Result<Vec<Statement>>,
}

impl Transaction {
    fn extend(&mut self, parsed: Result<Vec<Statement>>, text: &str) {
        for statement in parsed.iter().flatten() {
            self.depth = match statement.kind {
                StatementKind::Session(SessionStatement::Begin) => self.depth + 1,
                StatementKind::Session(SessionStatement::End) => self.depth.saturating_sub(1),
                _ => self.depth,
            };
        }
        self.text.extend([if self.text.is_empty() { "" } else { ";" }, text]);
        match (&mut self.parsed, parsed) {
            (Ok(earlier), Ok(statements)) => earlier.extend(statements),
            (Ok(_), failure) => self.parsed = failure,
            (Err(_), _) => {}
        }
    }
}

impl Compiler<'_> {
    /// Adds the step of SQL outside a task, or keeps it until the ET of its transaction.
    pub fn send(&mut self, parsed: Result<Vec<Statement>>, on_error: OnError, text: &str) {
        let mut transaction = self.state.transaction.take().unwrap_or(Transaction {
            span: self.span,
            depth: 0,
            text: String::new(),
            parsed: Ok(Vec::new()),
        });
        transaction.extend(parsed, text);
        if transaction.depth > 0 {
            self.state.transaction = Some(transaction);
        } else {
            self.add_work(Work::Sql(SqlStep::of(transaction.parsed, on_error)), &transaction.text);
        }
    }

    /// Before a command, and at the end of the script.
    pub fn check_no_transaction(&mut self) -> CompileResult {
        let Some(Transaction { span, .. }) = self.state.transaction.take() else { return Ok(()) };
        let help = "end it with ET; only SQL may stand between the two";
        Err(mistake(span, "this transaction is not ended", help).into())
    }
}
