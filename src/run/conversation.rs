//! Statements given one after another, as a person or a BTEQ script gives them.

use super::sql::{self, Activity, Outcome};
use crate::bind::Session;
use crate::db::Database;
use crate::diagnostic::Result;
use crate::sql::ast;
use crate::value::Clock;

/// Each statement commits by itself, unless it stands between BT and ET.
pub struct Conversation {
    database: Database,
    pub session: Session,
    /// How many BTs wait for their ET. Only the outermost pair commits.
    depth: usize,
}

impl Conversation {
    pub fn new(database: Database, session: Session) -> Self {
        Self { database, session, depth: 0 }
    }

    /// A failure undoes the whole transaction, as it does on Teradata.
    pub fn execute(&mut self, statement: &ast::Statement) -> Result<Outcome> {
        self.attempt(statement).inspect_err(|_| self.undo())
    }

    /// Whether a BT has had no ET. Its work is undone when the conversation is dropped.
    pub fn in_transaction(&self) -> bool {
        self.depth > 0
    }

    fn attempt(&mut self, statement: &ast::Statement) -> Result<Outcome> {
        if !self.database.in_transaction() {
            self.database.begin()?;
        }
        self.session.settings.now = Clock::now();
        let outcome = sql::execute(&self.database, statement, &mut self.session)?;
        match outcome.activity {
            Activity::Begin => self.depth += 1,
            Activity::End => self.depth = self.depth.saturating_sub(1),
            Activity::Rollback => self.undo(),
            _ => {}
        }
        if self.depth == 0 && self.database.in_transaction() {
            self.database.commit()?;
        }
        Ok(outcome)
    }

    fn undo(&mut self) {
        self.depth = 0;
        self.database.rollback();
    }
}
