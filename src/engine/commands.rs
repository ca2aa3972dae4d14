//! The OS Command operator, and any other command for the shell.

use std::io;
use std::process;
use std::time::Duration;

use super::codes::COMMAND_FAILED;
use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{OperatorKind, StandaloneReport, StepReport};
use super::{Event, restart};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::plan::{Command, Operator};
use crate::storage::is_interruption;

const SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };

pub(super) fn run(
    context: &mut Context<'_>,
    operator: &Operator,
    commands: &[Command],
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let fresh = StandaloneReport::new(&operator.name, OperatorKind::OsCommand);
    report.standalone = Some(fresh.clone());
    context.tell(Event::StepStarted(report));
    let counts = report.standalone.insert(fresh);
    for (index, command) in commands.iter().enumerate() {
        if journal.has_done(index, &command.text)? || context.settings().dry_run {
            counts.skipped += 1;
            continue;
        }
        match execute(context, command) {
            Ok(()) => counts.succeeded += 1,
            Err(failure) if command.ignore_error && !is_interruption(&failure) => {
                counts.tolerated += 1;
                let help = Some("IgnoreError is set, so the job goes on".to_owned());
                context.tell(Event::Diagnostic(&Diagnostic {
                    severity: Severity::Warning,
                    help,
                    ..failure
                }));
            }
            Err(failure) => return Err(failure),
        }
        let database = context.database()?;
        transaction(&database, || {
            journal.save_done(&database, index, &command.text, index + 1 == commands.len())?;
            restart::accept_own_changes(context, &database, &journal.job, None)
        })?;
    }
    Ok(())
}

fn execute(context: &mut Context<'_>, command: &Command) -> Result<()> {
    let outcome = shell(context, &command.text, command.span).and_then(|status| match status {
        0 => Ok(()),
        _ => Err(failed(format!("the command ended with exit status: {status}"), command.span)),
    });
    outcome.map_err(|failure| match is_interruption(&failure) {
        true => failure,
        false => failure.help("mend it and run the job again, or set IgnoreError = 'Yes'"),
    })
}

/// Waits for a command, and gives its exit status.
pub(super) fn shell(context: &mut Context<'_>, text: &str, span: Span) -> Result<i32> {
    /// What shells give for a command that a signal has ended, beside the signal's number.
    const KILLED: i32 = 128;
    // The command may want the database itself.
    if !context.session.needs_connection()? {
        context.release_database();
    }
    let not_run = |error: io::Error| failed(format!("the command could not be run: {error}"), span);
    let mut child =
        process::Command::new(SHELL[0]).args([SHELL[1], text]).spawn().map_err(not_run)?;
    loop {
        if let Err(interrupted) = context.sleep(Duration::from_millis(5)) {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(interrupted);
        }
        if let Some(status) = child.try_wait().map_err(not_run)? {
            return Ok(status.code().unwrap_or(KILLED));
        }
    }
}

fn failed(message: String, span: Span) -> Diagnostic {
    Diagnostic::error(&COMMAND_FAILED, message).label(span, "this command")
}
