//! Statements given one after another, as a person or a BTEQ script gives them.

use std::slice;

use super::sql::{self, Activity, Outcome};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::SessionState;
use crate::sql::syntax::ast;
use crate::storage::Database;
use crate::storage::tables::{self, Ending};
use crate::value::Clock;

/// Each request commits by itself, unless it stands between BT and ET.
pub struct Conversation {
    database: Database,
    /// What each logon starts with.
    initial: SessionState,
    session: SessionState,
    /// How many BTs wait for their ET. Only the outermost pair commits.
    depth: usize,
    /// Until then no temporary table has anything to lose, and the database may be read-only.
    has_written: bool,
}

impl Conversation {
    pub fn new(database: Database, session: SessionState) -> Self {
        Self { database, initial: session.clone(), session, depth: 0, has_written: false }
    }

    /// A request of one statement.
    pub fn execute(&mut self, statement: &ast::Statement) -> Result<Outcome> {
        let outcome = self.execute_together(slice::from_ref(statement))?.pop();
        outcome.ok_or_else(|| Diagnostic::internal("a statement has no outcome"))
    }

    /// A failure undoes the whole transaction, as it does on Teradata.
    pub fn execute_together(&mut self, statements: &[ast::Statement]) -> Result<Vec<Outcome>> {
        self.session.settings.now = Clock::now();
        let outcomes: Result<_> =
            statements.iter().map(|statement| self.attempt(statement)).collect();
        outcomes.and_then(|outcomes| self.settle().map(|()| outcomes)).inspect_err(|_| self.undo())
    }

    /// Whether a BT has had no ET.
    pub fn in_transaction(&self) -> bool {
        self.depth > 0
    }

    pub fn undo(&mut self) {
        self.depth = 0;
        self.database.rollback();
    }

    /// Undoes an open transaction, and ends the temporary tables and the settings.
    pub fn log_off(&mut self) -> Result<()> {
        self.undo();
        self.session = self.initial.clone();
        if std::mem::take(&mut self.has_written) { self.end_temporary_tables() } else { Ok(()) }
    }

    fn attempt(&mut self, statement: &ast::Statement) -> Result<Outcome> {
        if !self.has_written && !statement.only_reads() {
            // A process that was killed may have left some. So far there is nothing to undo.
            self.database.rollback();
            self.end_temporary_tables()?;
            self.has_written = true;
        }
        if !self.database.in_transaction() {
            self.database.begin()?;
        }
        let outcome = sql::execute(&self.database, statement, &mut self.session)?;
        match outcome.activity {
            Activity::Begin => self.depth += 1,
            Activity::End => self.depth = self.depth.saturating_sub(1),
            Activity::Rollback => self.undo(),
            _ => {}
        }
        Ok(outcome)
    }

    fn settle(&self) -> Result<()> {
        if self.in_transaction() || !self.database.in_transaction() {
            return Ok(());
        }
        if self.has_written {
            tables::expire(&self.database, Ending::Transaction)?;
        }
        self.database.commit()
    }

    fn end_temporary_tables(&self) -> Result<()> {
        self.database.begin()?;
        tables::expire(&self.database, Ending::Session)?;
        self.database.commit()
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        // What this fails to clear away, the next session that writes will.
        let _ = self.log_off();
    }
}
