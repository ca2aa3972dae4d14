//! What a utility's script does outside the database.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::codes::OVERWRITES_INPUT;
use super::commit::transaction;
use super::context::Context;
use super::journal::Journal;
use super::report::{OperatorKind, StandaloneReport, StepReport};
use super::{Event, commands, restart};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::environment::Location;
use crate::plan::Action;
use crate::record::{Stamp, access_failure, is_same_file};
use crate::storage::belongs_to_database;
use crate::storage::state::steps::Phase;

pub(super) fn run(
    context: &mut Context<'_>,
    action: &Action,
    span: Span,
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    report.standalone = Some(StandaloneReport::new("", OperatorKind::OsCommand));
    context.tell(Event::StepStarted(report));
    let is_dry_run = context.settings().dry_run;
    journal.state.error_code = context.facts.error_code;
    match action {
        Action::Command(_) if is_dry_run => journal.state.error_code = 0,
        Action::Command(text) => {
            journal.state.error_code =
                u16::try_from(commands::shell(context, text, span)?).unwrap_or(u16::MAX);
        }
        Action::Display { path, line, appends } if !is_dry_run => {
            let path = output_path(context, path)?;
            let line = format!("{line}\n");
            let kept = if *appends { kept_length(context, &path, &line, journal)? } else { 0 };
            write(&path, kept, &line)?;
        }
        _ => {}
    }
    if let Some(counts) = &mut report.standalone {
        (counts.succeeded, counts.skipped) = (u64::from(!is_dry_run), u64::from(is_dry_run));
    }
    if !context.restarts {
        return Ok(());
    }
    journal.state.phase = Phase::Finished;
    let database = context.database()?;
    transaction(&database, || {
        journal.save(&database)?;
        restart::accept_own_changes(context, &database, &journal.job, None)
    })
}

/// The length of the file without `line`, which a killed run may have added already.
fn kept_length(
    context: &mut Context<'_>,
    path: &Path,
    line: &str,
    journal: &mut Journal,
) -> Result<u64> {
    let length = Stamp::of(path).map_or(0, Stamp::length);
    if let Some(before) = journal.state.groups.first() {
        return Ok(if (*before..=before + line.len() as u64).contains(&length) {
            *before
        } else {
            length
        });
    }
    journal.state.groups.push(length);
    let database = context.database()?;
    transaction(&database, || journal.save(&database)).map(|()| length)
}

/// Whether `output` is one of `inputs`, the database or one of its side files.
pub fn would_destroy<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    database: &Location,
    output: &Path,
) -> bool {
    inputs.into_iter().any(|input| is_same_file(input, output))
        || belongs_to_database(database, output)
}

/// Where a path of the script lies, unless the job cannot do without what is there.
pub(super) fn output_path(context: &Context<'_>, written: &Path) -> Result<PathBuf> {
    let path = context.settings().map.resolve(written);
    let scripts = context.options.scripts.iter().map(Path::new);
    if would_destroy(scripts, context.settings().database(), &path) {
        let message = format!(
            "the job would write to {}, which is its script or its database",
            path.display()
        );
        return Err(Diagnostic::error(&OVERWRITES_INPUT, message).help("write to another name"));
    }
    Ok(path)
}

/// Puts `text` after the first `kept` bytes of a file.
pub(super) fn write(path: &Path, kept: u64, text: &str) -> Result<()> {
    let written = File::options().append(true).create(true).open(path).and_then(|mut file| {
        if file.metadata()?.is_file() {
            file.set_len(kept)?;
        }
        file.write_all(text.as_bytes())
    });
    written.map_err(|error| access_failure("write", path, error))
}
