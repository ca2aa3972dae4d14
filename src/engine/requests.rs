//! A step of SQL requests, in an operator's own session or in the script's.

use super::codes::UNDONE_GROUPS;
use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{OperatorKind, StandaloneReport, StepReport};
use super::{Completion, Event};
use crate::diagnostic::{Diagnostic, Result, UNSUPPORTED};
use crate::plan::codes::ABORTED;
use crate::plan::{OnError, Request, SqlStep, unended_transaction};
use crate::sql::syntax::ast::StatementKind;
use crate::storage::Database;

pub(super) fn run(
    context: &mut Context<'_>,
    step: &SqlStep,
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let mut counts = match &step.operator {
        Some(operator) => StandaloneReport::new(&operator.name, OperatorKind::Ddl),
        None => StandaloneReport::new("", OperatorKind::Sql),
    };
    report.standalone = Some(counts.clone());
    context.tell(Event::StepStarted(report));
    if let Some(operator) = &step.operator {
        let logon = context.session.environment().session_state();
        context.session.state = operator.session(&logon.settings);
    }
    let outcome = send_all(context, step, journal, &mut counts);
    if step.operator.is_none() {
        counts.error_code = Some(context.facts.error_code);
        counts.activity_count = Some(context.facts.activity_count);
    }
    report.standalone = Some(counts);
    if step.operator.is_none() {
        return outcome;
    }
    let is_open = context.session.in_transaction();
    outcome.and(context.session.log_off())?;
    if is_open { Err(unended_transaction()) } else { Ok(()) }
}

fn send_all(
    context: &mut Context<'_>,
    step: &SqlStep,
    journal: &mut Journal,
    counts: &mut StandaloneReport,
) -> Result<()> {
    let operator = step.operator.as_ref().map(|operator| operator.name.as_str());
    let restarts = context.restarts;
    for (index, request) in step.requests.iter().enumerate() {
        let text = request.text();
        if journal.has_done(index, &text)? {
            // DATABASE and SET SESSION still hold for the requests to come.
            for statement in request.statements() {
                if let StatementKind::Session(setting) = &statement.kind {
                    context.session.state.set(setting);
                }
            }
            counts.skipped += 1;
            continue;
        }
        let is_last = index + 1 == step.requests.len();
        let mut save_done = |database: &Database| match restarts {
            true => journal.save_done(database, index, &text, is_last),
            false => Ok(()),
        };
        let was_in_transaction = context.session.in_transaction();
        let failure = match send(context, request, &mut save_done) {
            Ok(completions) => {
                counts.succeeded += 1;
                for (statement, completion) in request.statements().iter().zip(completions) {
                    (context.facts.error_code, context.facts.activity_count) =
                        (0, completion.count);
                    context.tell(Event::Executed { operator, statement, completion });
                }
                continue;
            }
            Err(failure) => failure,
        };
        (context.facts.error_code, context.facts.activity_count) =
            (failure.database_code.unwrap_or_default(), 0);
        let goes_on = step.on_error == OnError::Continue;
        let Some(code) = failure.database_code.filter(|code| step.on_error.passes(*code)) else {
            context.refused = goes_on && failure.code == &UNSUPPORTED;
            return Err(match failure.code == &ABORTED {
                true => failure.help("put 3514 in ErrorList to go on after it"),
                false => failure,
            });
        };
        if restarts {
            let database = context.database()?;
            transaction(&database, || save_done(&database))?;
        }
        counts.tolerated += 1;
        let severity = if goes_on { context.severities.of(code) } else { 0 };
        context.facts.error_level = context.facts.error_level.max(severity);
        context.tell(Event::Tolerated { operator, failure: &failure, severity });
        if was_in_transaction && !goes_on && failure.code != &ABORTED {
            context.tell(Event::Diagnostic(&undone_groups(failure)));
        }
    }
    Ok(())
}

/// `record` writes the job's state in the request's transaction.
fn send(
    context: &mut Context<'_>,
    request: &Request,
    record: impl FnOnce(&Database) -> Result<()>,
) -> Result<Vec<Completion>> {
    let statements = request.parsed.as_ref().map_err(Diagnostic::clone);
    let statements = statements.inspect_err(|_| context.session.undo())?;
    context.check_signal()?;
    let Context { session, listener, sources, .. } = context;
    session.open_for(statements, |holder| listener.event(sources, Event::Waiting { holder }))?;
    session.request_and_record(statements, &[], listener.rows(statements), record)
}

fn undone_groups(failure: Diagnostic) -> Diagnostic {
    let message = format!("all since BT has been undone, because {}", failure.message);
    let warning = Diagnostic::warning(&UNDONE_GROUPS, message)
        .help("put a statement that may fail before the BT");
    Diagnostic { labels: failure.labels, ..warning }
}
