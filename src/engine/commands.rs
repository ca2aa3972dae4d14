//! The OS Command operator.

use std::io;
use std::process;
use std::time::Duration;

use super::codes::COMMAND_FAILED;
use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{OperatorKind, StandaloneReport, StepReport};
use super::{Event, restart};
use crate::diagnostic::{Diagnostic, Result, Severity};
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
        // The command may want the database itself.
        context.release_database();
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

fn execute(context: &Context<'_>, command: &Command) -> Result<()> {
    let failed = |message: String| {
        Diagnostic::error(&COMMAND_FAILED, message)
            .label(command.span, "this command")
            .help("mend it and run the job again, or set IgnoreError = 'Yes'")
    };
    let not_run = |error: io::Error| failed(format!("the command could not be run: {error}"));
    let mut child =
        process::Command::new(SHELL[0]).args([SHELL[1], &command.text]).spawn().map_err(not_run)?;
    loop {
        if let Err(interrupted) = context.sleep(Duration::from_millis(5)) {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(interrupted);
        }
        match child.try_wait().map_err(not_run)? {
            Some(status) if status.success() => return Ok(()),
            Some(status) => return Err(failed(format!("the command ended with {status}"))),
            None => {}
        }
    }
}
