//! Lets a script's run of CREATE TABLE requests share a commit.
//!
//! A commit, with its row of `_pintail.definitions`, costs more than the table. So the whole run is
//! committed when the script reaches its first request, and each is then told of in its turn. If one
//! of them fails, all are undone, and run one by one.

use super::context::Context;
use super::knobs;
use crate::plan::{Step, Work};
use crate::sql::syntax::ast::{Definition, Statement, StatementKind};

/// It bounds how far the database is ahead of what has been told.
const MOST_TABLES: usize = 100;

/// Counts of the steps to come, the present one included.
#[derive(Default)]
pub(super) struct Creations {
    /// Their tables are there already.
    done: usize,
    /// One of them fails.
    alone: usize,
}

impl Creations {
    /// Whether the request that is about to be sent has been carried out.
    pub fn take_done(&mut self) -> bool {
        count_down(&mut self.done)
    }
}

/// `steps` start with the one that is about to run.
pub(super) fn create_ahead<'a>(context: &mut Context<'_>, steps: impl Iterator<Item = &'a Step>) {
    if context.creations.done > 0
        || count_down(&mut context.creations.alone)
        || context.restarts
        || !context.client.sends_once()
        || !context.session.can_create_together()
        || knobs::takes_no_shortcuts()
    {
        return;
    }
    let statements: Vec<_> = steps.map_while(creation).take(MOST_TABLES).collect();
    if statements.len() > 1 {
        match context.session.create_together(&statements) {
            Ok(()) => context.creations.done = statements.len(),
            Err(_) => context.creations.alone = statements.len() - 1,
        }
    }
}

/// The step's only statement, if that makes a table from nothing but its text.
fn creation(step: &Step) -> Option<&Statement> {
    let Work::Sql(sql) = &step.work else { return None };
    let [request] = &sql.requests[..] else { return None };
    let [statement] = request.statements() else { return None };
    let StatementKind::Definition(definition) = &statement.kind else { return None };
    let is_plain =
        matches!(&**definition, Definition::CreateTable(table) if table.source.is_none());
    (is_plain && sql.operator.is_none() && request.using.is_empty()).then_some(statement)
}

/// Tells whether there was any left.
fn count_down(count: &mut usize) -> bool {
    count.checked_sub(1).map(|rest| *count = rest).is_some()
}
