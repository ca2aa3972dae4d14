//! The DDL operator: each group of statements is one request.

use super::codes::{ABORTED, UNDONE_GROUPS, UNENDED_TRANSACTION};
use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{Activity, OperatorKind, StandaloneReport, StepReport};
use super::{Event, IgnoreRows, sql};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::SqlStep;
use crate::sql::syntax::ast::StatementKind;
use crate::storage::Database;

pub(super) fn run(
    context: &mut Context<'_>,
    step: &SqlStep,
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let mut counts = StandaloneReport::new(&step.operator, OperatorKind::Ddl);
    report.standalone = Some(counts.clone());
    context.tell(Event::StepStarted(report));
    context.session.state = step.session.clone();
    let outcome = run_groups(context, step, journal, &mut counts);
    report.standalone = Some(counts);
    let logged_off = context.session.log_off();
    outcome.and(logged_off)
}

fn run_groups(
    context: &mut Context<'_>,
    step: &SqlStep,
    journal: &mut Journal,
    counts: &mut StandaloneReport,
) -> Result<()> {
    let (operator, database) = (step.operator.as_str(), context.database()?);
    for (index, group) in step.groups.iter().enumerate() {
        if journal.has_done(index, &group.text)? {
            // DATABASE and SET SESSION still hold for the groups to come.
            for statement in &group.statements {
                if let StatementKind::Session(setting) = &statement.kind {
                    context.session.state.set(setting);
                }
            }
            counts.skipped += 1;
            continue;
        }
        let is_last = index + 1 == step.groups.len();
        let mut save_done =
            |database: &Database| journal.save_done(database, index, &group.text, is_last);
        let was_in_transaction = context.session.in_transaction();
        match context.session.request_and_record(&group.statements, &mut IgnoreRows, &mut save_done)
        {
            Ok(completions) => {
                counts.succeeded += 1;
                for done in completions {
                    let (activity, rows) = (reported(done.activity), done.count);
                    context.tell(Event::Executed { operator, activity, rows });
                }
            }
            Err(failure)
                if failure.database_code.is_some_and(|code| step.error_list.contains(&code)) =>
            {
                transaction(&database, || save_done(&database))?;
                counts.tolerated += 1;
                context.tell(Event::Tolerated { operator, failure: &failure });
                if was_in_transaction && failure.code != &ABORTED {
                    context.tell(Event::Diagnostic(&undone_groups(failure)));
                }
            }
            Err(failure) if failure.code == &ABORTED => {
                return Err(failure.help("put 3514 in ErrorList to go on after it"));
            }
            Err(failure) => return Err(failure),
        }
    }
    if context.session.in_transaction() {
        let message = "a transaction was still open at the end of the step, and has been undone";
        return Err(Diagnostic::error(&UNENDED_TRANSACTION, message).help("end it with ET"));
    }
    Ok(())
}

fn undone_groups(failure: Diagnostic) -> Diagnostic {
    let message = format!("all since BT has been undone, because {}", failure.message);
    let warning = Diagnostic::warning(&UNDONE_GROUPS, message)
        .help("put a statement that may fail before the BT");
    Diagnostic { labels: failure.labels, ..warning }
}

fn reported(activity: sql::Activity) -> Activity {
    match activity {
        sql::Activity::Insert => Activity::Inserted,
        sql::Activity::Update => Activity::Updated,
        sql::Activity::Delete => Activity::Deleted,
        sql::Activity::Merge => Activity::Merged,
        _ => Activity::Other,
    }
}
