//! Runs one Teradata statement. Transactions are the caller's business.

mod change;
pub mod codes;
mod definition;
mod functions;
mod query;
#[cfg(test)]
mod tests;

pub use change::Refusal;
pub use codes::CODES;
pub use query::{ResultSet, stream_query};

use crate::diagnostic::Result;
use crate::sql::bind::{self, SessionState, Statement, Verb};
use crate::sql::syntax::ast;
use crate::storage::Database;
use crate::storage::tables::LiveCatalog;
use crate::value::Value;

#[derive(Debug)]
pub struct Outcome {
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

impl Outcome {
    pub fn new(activity: Activity) -> Self {
        Self { activity, counts: Counts::default(), rows: None }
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
) -> Result<Outcome> {
    let outcome = match &statement.kind {
        ast::StatementKind::Session(setting) => Ok(Outcome::new(set(session, setting))),
        ast::StatementKind::Definition(written) => {
            definition::define(database, written, &statement.text, session)
        }
        ast::StatementKind::Show(name) => definition::show(database, name, session),
        _ => bind::statement(statement, &LiveCatalog::new(database), session)
            .and_then(|typed| run(database, &typed, None)?.map_err(|refusal| refusal.diagnostic)),
    };
    outcome.map_err(|error| error.or_label(statement.span, "in this statement"))
}

/// Runs a statement with the fields of one record.
///
/// A refusal has changed nothing, and leaves the transaction alive. A row that equals a stored one
/// is refused as a duplicate row (2802), even where it also repeats a unique key.
pub fn execute_for_record(
    database: &Database,
    statement: &Statement,
    fields: &[Value<'_>],
) -> Result<Result<Outcome, Refusal>> {
    run(database, statement, Some(fields))
}

fn run(
    database: &Database,
    statement: &Statement,
    record: Option<&[Value<'_>]>,
) -> Result<Result<Outcome, Refusal>> {
    let change = match statement {
        Statement::Change(change) => change,
        Statement::Query(query) => {
            let rows = Some(query::collect(database, query)?);
            return Ok(Ok(Outcome { rows, ..Outcome::new(Activity::Select) }));
        }
    };
    let counts = match (change::apply(database, change, record)?, &change.otherwise) {
        (Ok(Counts { updated: 0, .. }), Some(insert)) => change::apply(database, insert, record)?,
        (counts, _) => counts,
    };
    Ok(counts.map(|counts| {
        let activity = match change.verb {
            Verb::Insert | Verb::InsertSelect => Activity::Insert,
            Verb::Update if counts.inserted > 0 => Activity::Insert,
            Verb::Update => Activity::Update,
            Verb::Delete => Activity::Delete,
            Verb::Merge => Activity::Merge,
        };
        Outcome { activity, counts, rows: None }
    }))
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
