//! The DDL operator: each group of statements is one transaction.

use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{Activity, OperatorKind, StandaloneReport, StepReport};
use super::{Event, sql};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::plan::{SqlGroup, SqlStep};
use crate::sql::bind::SessionState;
use crate::sql::syntax::ast::StatementKind;
use crate::storage::Database;
use crate::storage::tables::{self, Ending};

pub(super) fn run(
    context: &mut Context<'_>,
    step: &SqlStep,
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let mut counts = StandaloneReport::new(&step.operator, OperatorKind::Ddl);
    report.standalone = Some(counts.clone());
    context.tell(Event::StepStarted(report));
    let database = context.database()?;
    let outcome = run_groups(context, &database, step, journal, &mut counts);
    report.standalone = Some(counts);
    if outcome.is_err() {
        // The step's own failure matters more. The next session's end would drop these too.
        let _ = transaction(&database, || tables::expire(&database, Ending::Session));
    }
    outcome
}

fn run_groups(
    context: &mut Context<'_>,
    database: &Database,
    step: &SqlStep,
    journal: &mut Journal,
    counts: &mut StandaloneReport,
) -> Result<()> {
    let operator = step.operator.as_str();
    let mut session = step.session.clone();
    if journal.state.groups.is_empty() {
        // A killed process may have left volatile tables.
        tables::expire(database, Ending::Session)?;
    }
    for (index, group) in step.groups.iter().enumerate() {
        if journal.has_done(index, &group.text)? {
            // DATABASE and SET SESSION still hold for the groups to come.
            for setting in group
                .statements
                .iter()
                .filter(|statement| matches!(statement.kind, StatementKind::Session(_)))
            {
                sql::execute(database, setting, &mut session)?;
            }
            counts.skipped += 1;
            continue;
        }
        let is_last = index + 1 == step.groups.len();
        let mut save_done = || {
            tables::expire(database, if is_last { Ending::Session } else { Ending::Transaction })?;
            journal.save_done(database, index, &group.text, is_last)
        };
        match transaction(database, || {
            execute(database, group, &mut session).and_then(|done| save_done().map(|()| done))
        }) {
            Ok(done) => {
                counts.succeeded += 1;
                done.into_iter().for_each(|(activity, rows)| {
                    context.tell(Event::Executed { operator, activity, rows })
                });
            }
            Err(failure)
                if failure.database_code.is_some_and(|code| step.error_list.contains(&code)) =>
            {
                transaction(database, save_done)?;
                counts.tolerated += 1;
                context.tell(Event::Tolerated { operator, failure: &failure });
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(())
}

fn execute(
    database: &Database,
    group: &SqlGroup,
    session: &mut SessionState,
) -> Result<Vec<(Activity, u64)>> {
    let mut done = Vec::new();
    for statement in &group.statements {
        let outcome = sql::execute(database, statement, session)?;
        let activity = match outcome.activity {
            sql::Activity::Insert => Activity::Inserted,
            sql::Activity::Update => Activity::Updated,
            sql::Activity::Delete => Activity::Deleted,
            sql::Activity::Merge => Activity::Merged,
            sql::Activity::Rollback => {
                let aborted =
                    Diagnostic::error(&super::codes::ABORTED, "the script aborted this group")
                        .database_code(number::TRANSACTION_ABORTED);
                return Err(aborted
                    .label(statement.span, "this undoes the group")
                    .help("put 3514 in ErrorList to go on after it"));
            }
            _ => Activity::Other,
        };
        done.push((activity, outcome.count()));
    }
    Ok(done)
}
