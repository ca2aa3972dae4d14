//! Runs one Teradata statement. Transactions are the caller's business.

mod change;
pub mod codes;
mod definition;
mod emitted;
mod functions;
mod one_row;
mod prepared;
mod query;
#[cfg(test)]
mod tests;

pub use change::Refusal;
pub use codes::CODES;
pub(super) use definition::create_tables;
pub(super) use functions::explain_fault;
pub use prepared::{Duplicates, Prepared, run_once};
pub use query::ResultSet;

use crate::diagnostic::Result;
use crate::sql::bind::{self, SessionState, Verb};
use crate::sql::syntax::ast;
use crate::storage::Database;
use crate::storage::tables::LiveCatalog;

#[derive(Debug)]
pub struct Execution {
    pub activity: Activity,
    pub counts: Counts,
    /// What a query returns.
    pub rows: Option<ResultSet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Select,
    Insert,
    Update,
    Delete,
    Merge,
    Definition,
    Session,
    /// A CALL of a procedure that has no OUT parameters.
    Call,
    /// The statement asks the caller to begin a transaction, and has done nothing itself.
    Begin,
    /// Likewise, to commit it.
    End,
    /// Likewise, to undo it.
    Rollback,
}

/// How many rows a statement changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub inserted: u64,
    pub updated: u64,
    pub deleted: u64,
}

impl Execution {
    pub fn new(activity: Activity) -> Self {
        Self { activity, counts: Counts::default(), rows: None }
    }

    fn of_change(verb: Verb, counts: Counts) -> Self {
        let activity = match verb {
            Verb::Insert | Verb::InsertSelect => Activity::Insert,
            Verb::Update if counts.inserted > 0 => Activity::Insert,
            Verb::Update => Activity::Update,
            Verb::Delete => Activity::Delete,
            Verb::Merge => Activity::Merge,
        };
        Self { activity, counts, rows: None }
    }

    /// Teradata's activity count: the rows returned or changed.
    pub fn count(&self) -> u64 {
        let Counts { inserted, updated, deleted } = self.counts;
        self.rows.as_ref().map_or(inserted + updated + deleted, ResultSet::count)
    }
}

pub fn execute(
    database: &Database,
    statement: &ast::Statement,
    session: &mut SessionState,
) -> Result<Execution> {
    let outcome = match &statement.kind {
        ast::StatementKind::Session(setting) => Ok(Execution::new(set(session, setting))),
        ast::StatementKind::Definition(written) => {
            definition::define(database, written, &statement.text, session)
        }
        ast::StatementKind::Show(inquiry) => definition::answer(database, inquiry, session),
        _ => bind::statement(statement, &LiveCatalog::new(database), session, &[]).and_then(
            |typed| {
                let mut emitted =
                    prepared::with_values(database, typed, &[], Duplicates::KeysFirst)?;
                emitted.run(database, &[])?.map_err(|refusal| refusal.diagnostic)
            },
        ),
    };
    outcome.map_err(|error| error.or_label(statement.span, "in this statement"))
}

fn set(session: &mut SessionState, statement: &ast::SessionStatement) -> Activity {
    session.set(statement);
    match statement {
        ast::SessionStatement::Begin => Activity::Begin,
        ast::SessionStatement::End => Activity::End,
        ast::SessionStatement::Rollback => Activity::Rollback,
        _ => Activity::Session,
    }
}
