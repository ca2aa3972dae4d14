//! What a logon remembers from one statement to the next.

use super::RoutineScope;
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast;
use crate::value::{DateForm, Settings};

#[derive(Clone, Debug)]
pub struct SessionState {
    /// Where a table name without a database goes.
    pub default_database: String,
    pub settings: Settings,
    /// Of the macro or the procedure that is running.
    pub routine: RoutineScope,
}

impl Default for SessionState {
    fn default() -> Self {
        let default_database = TableName::DEFAULT_DATABASE.to_owned();
        Self { default_database, settings: Settings::default(), routine: RoutineScope::default() }
    }
}

impl SessionState {
    /// Goes back to `outer` after a statement of a macro, but for what that has set.
    pub fn leave_macro(&mut self, outer: Self, statement: &ast::Statement) {
        self.routine = outer.routine;
        if !matches!(
            statement.kind,
            ast::StatementKind::Session(ast::SessionStatement::Database(_))
        ) {
            self.default_database = outer.default_database;
        }
    }

    /// The bounds of a transaction change nothing here.
    pub fn set(&mut self, statement: &ast::SessionStatement) {
        match statement {
            ast::SessionStatement::Database(name) => self.default_database.clone_from(&name.text),
            ast::SessionStatement::DateForm { ansi } => {
                self.settings.date_form = if *ansi { DateForm::Ansi } else { DateForm::Integer };
            }
            ast::SessionStatement::TimeZone(zone) => {
                self.settings.zone = zone.clone().unwrap_or_default()
            }
            _ => {}
        }
    }
}
