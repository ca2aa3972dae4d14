//! Runs the job of a load utility, whose steps are not all known until they are reached.
//!
//! A restart therefore follows the script from its start, and takes from the journal what each step
//! that is done had left for the script to read.

use jiff::ZonedDateTime;

use super::codes::TARGET_UNFIT;
use super::commit::transaction;
use super::context::Context;
use super::control::Course;
use super::journal::{self, Journal, cannot_restart, digest};
use super::report::StepReport;
use super::unfinished::unfinished_job;
use super::{Event, Report, Status, actions, job, load, restart};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::language::reload_script;
use crate::plan::{
    BoundInput, Consumer, Counter, Job, Loader, Named, Protocol, Resumption, Step, Transfer, Work,
};
use crate::sql::syntax::ast::StatementKind;
use crate::storage::lake::Need;
use crate::storage::state::paused;
use crate::storage::state::steps::{self, Phase, StepState, StoredStep};
use crate::storage::{Database, tables};

/// The name of a job's last entry, which is saved as its log table is dropped.
const LOGOFF: &str = "logoff";

pub(super) fn run_steps(
    context: &mut Context<'_>,
    job: &Job,
    resumption: &Resumption,
    course: &mut Course<'_>,
    report: &mut Report,
) -> Result<()> {
    let (lock, mut stored) = job::take_over(context, job)?;
    let (log, started) = match resumption {
        Resumption::LogTable { table, started } => (Some(table), Some(started.to_string())),
        Resumption::Loads => (None, None),
    };
    let database = context.database()?;
    if let Some(log) = log.filter(|_| !has_logged_off(&stored)) {
        if !stored.is_empty() && !has_table(&database, log)? {
            job::discard(context, &job.name, None)?;
            stored.clear();
        }
        open(context, log)?;
    }
    drop(database);
    context.restarts = log.is_some();
    if !stored.is_empty() {
        (report.restarted, report.restartable) = (true, true);
        restart::check_inputs(context, &job.name, &stored, None)?;
        context.tell(Event::Restarting { step: None });
    }

    // Without a log table, only loads have a position. A step that is none shares the next one's.
    let mut position = 0;
    while let Some((_, step)) = course.next(context)? {
        let is_transfer = matches!(step.work, Work::Transfer(_));
        let earlier = stored.iter().find(|it| it.position == position).map(|it| &it.state);
        let ends_pause = earlier.is_some_and(|it| it.paused) && log.is_some() && !pauses(&step);
        let is_done = earlier.is_some_and(|it| it.phase == Phase::Finished) && !ends_pause;
        let is_noted = is_transfer || log.is_some();
        let state = earlier.filter(|_| is_noted).cloned();
        state.iter().try_for_each(|state| check_same(job, log, &step, state, is_done))?;
        let mut journal =
            Journal { job: job.name.clone(), position, state: state.unwrap_or_default() };
        let mut step_report =
            StepReport { name: step.name.clone(), skipped: is_done, ..StepReport::default() };
        if is_done {
            restore_session(context, &step);
        } else {
            (journal.state.phase, journal.state.started) = (Phase::Started, started.clone());
            journal.state.paused |= pauses(&step);
            if is_transfer {
                prepare(context, log, &mut journal.state)?;
            }
            job::run_step(
                context,
                &step,
                &mut journal,
                &mut step_report,
                stored.is_empty() && position == 0,
            );
        }
        let waits = log.is_some() && pauses(&step);
        if journal.state.warned || waits {
            step_report.status = step_report.status.max(Status::Warning);
        }
        take_facts(context, &step, &journal.state, &mut step_report);
        context.tell(Event::StepEnded(&step_report));
        report.status = report.status.max(step_report.status);
        report.steps.push(step_report);
        if report.status > Status::Warning || waits {
            report.restartable = !report.dry_run && log.is_some();
            return if log.is_some() { Ok(()) } else { forget_finished(context, job) };
        }
        position += usize::from(is_noted);
    }

    if let Some(log) = log {
        let state = StepState {
            name: LOGOFF.into(),
            phase: Phase::Finished,
            started,
            ..StepState::default()
        };
        let (journal, database) =
            (Journal { job: job.name.clone(), position, state }, context.database()?);
        let _held = context.hold_all(&[Need::write(&log.name)])?;
        transaction(&database, || {
            journal.save(&database)?;
            tables::drop_empty_tables(&database, [&log.name])
        })?;
    }
    job::end(context, report, lock)
}

fn has_logged_off(stored: &[StoredStep]) -> bool {
    stored.iter().any(|step| step.state.name == LOGOFF)
}

fn has_table(database: &Database, log: &Named) -> Result<bool> {
    Ok(!tables::tables_among(database, [&log.name])?.is_empty())
}

fn open(context: &mut Context<'_>, log: &Named) -> Result<()> {
    let _held = context.hold(|_, it| Ok(((), tables::needs_to_create(it, &log.name)?)))?;
    let database = context.database()?;
    let opened = transaction(&database, || load::open_log_table(&database, &log.name));
    opened.map_err(|failure| failure.or_label(log.span, "named here"))
}

/// When the run began that `job` would restart, if there is one.
pub(super) fn earlier_start(database: &Database, job: &Job) -> Result<Option<ZonedDateTime>> {
    let Some(Resumption::LogTable { table, .. }) = &job.resumption else { return Ok(None) };
    let stored = journal::stored_steps(database, &job.name)?;
    let restarts = unfinished_job(database, &job.name)?.is_some()
        && (has_logged_off(&stored) || has_table(database, table)?);
    Ok(stored
        .iter()
        .filter(|_| restarts)
        .find_map(|step| step.state.started.as_ref()?.parse().ok()))
}

fn pauses(step: &Step) -> bool {
    let Work::Transfer(flow) = &step.work else { return false };
    flow.receivers.iter().filter_map(|it| it.load()).any(|load| load.options.pause_acquisition)
}

/// A task that is not done may have been mended.
fn check_same(
    job: &Job,
    log: Option<&Named>,
    step: &Step,
    state: &StepState,
    is_done: bool,
) -> Result<()> {
    let is_same = match is_done {
        true => digest(&step.text) == state.digest,
        false => state.error_tables.is_empty() || step.name.eq_ignore_ascii_case(&state.name),
    };
    if is_same {
        return Ok(());
    }
    let cause = format!("the unfinished run has `{}` in the place of this", state.name);
    let remedy = match log {
        Some(log) => format!("run the same script, or DROP TABLE {} to forget that run", log.name),
        None => "run the same script".to_owned(),
    };
    Err(cannot_restart(&job.name, cause, &remedy).label(step.span, "this is new or has changed"))
}

/// DATABASE and SET SESSION still hold for the steps to come.
fn restore_session(context: &mut Context<'_>, step: &Step) {
    let Work::Sql(sql) = &step.work else { return };
    for statement in sql.statements() {
        if let StatementKind::Session(setting) = &statement.kind {
            context.session.state.set(setting);
        }
    }
}

/// The script's own SQL may have dropped the log table, or FastLoad's error tables.
fn prepare(context: &mut Context<'_>, log: Option<&Named>, state: &mut StepState) -> Result<()> {
    let database = &*context.database()?;
    match log {
        Some(log) if !has_table(database, log)? => open(context, log)?,
        Some(_) => {}
        None => state.error_tables = tables::tables_among(database, &state.error_tables)?,
    }
    Ok(())
}

fn take_facts(context: &mut Context<'_>, step: &Step, state: &StepState, report: &mut StepReport) {
    let facts = &mut context.facts;
    facts.error_code = state.error_code;
    if report.status == Status::Warning {
        facts.error_level = facts.error_level.max(Status::Warning as i64);
    }
    if let Work::Transfer(flow) = &step.work {
        let continues = flow.receivers.iter().filter_map(|it| it.file()).any(|it| it.write.append);
        let written = if continues { facts.task.total(Counter::Read) } else { 0 };
        facts.task.clone_from(&state.counts);
        facts.task.add(0, None, Counter::Read, written);
        report.counts.clone_from(&facts.task);
    }
}

/// After a failure FastLoad runs its whole script again. Only a load under way keeps its tables.
fn forget_finished(context: &mut Context<'_>, job: &Job) -> Result<()> {
    if context.check_signal().is_err() {
        return Ok(());
    }
    let database = context.database()?;
    let mut stored = journal::stored_steps(&database, &job.name)?;
    stored.retain(|step| step.state.phase == Phase::Finished);
    transaction(&database, || {
        stored.iter().try_for_each(|step| steps::remove(&database, &job.name, Some(step.position)))
    })
}

/// Fits a utility's transfer to what earlier steps and runs have done. False if nothing is left.
pub(super) fn adapt(
    context: &mut Context<'_>,
    transfer: &mut Transfer,
    journal: &Journal,
) -> Result<bool> {
    let Transfer { branches, consumers, .. } = transfer;
    match (branches.first_mut().map(|branch| &mut branch.source), consumers.first()) {
        (Some(BoundInput::Query(source)), Some(Consumer::File(sink))) => {
            let Some(export) = &source.export else { return Ok(true) };
            if let Some(path) =
                export.reload_script.as_ref().filter(|_| !context.settings().dry_run)
            {
                let target =
                    context.session.environment().now().strftime("TABLE%H%M%S").to_string();
                let database = &context.settings().default_database;
                let script = reload_script(&sink.write, &sink.fields, database, &target);
                actions::write(&actions::output_path(context, path)?, 0, &script)?;
            }
            if let Some(limit) = source.out_limit.filter(|_| export.continues) {
                let left = limit.get().saturating_sub(context.facts.task.total(Counter::Read));
                source.out_limit = left.try_into().ok();
                source.queries.truncate(usize::from(left > 0));
            }
        }
        (_, Some(Consumer::Table(loader)))
            if loader.task.is_some() && loader.protocol.is_bulk() =>
        {
            let database = context.database()?;
            let is_target = |name| loader.targets.iter().any(|target| target.table.name == name);
            let loads = paused::list(&database)?;
            match loads.iter().find(|load| load.targets.iter().cloned().any(is_target)) {
                Some(_) if loader.protocol == Protocol::Update && journal.state.paused => {
                    // The kept records take the place of the files.
                    branches.clear();
                    transaction(&database, || {
                        steps::remove(&database, &journal.job, Some(journal.position))?;
                        journal.save(&database)
                    })?;
                }
                Some(load) => check_continues(loader, load)?,
                None if loader.groups.is_empty() => {
                    transaction(&database, || {
                        let state = StepState { phase: Phase::Finished, ..journal.state.clone() };
                        Journal { job: journal.job.clone(), position: journal.position, state }
                            .save(&database)?;
                        tables::drop_empty_tables(&database, &journal.state.error_tables)
                    })?;
                    return Ok(false);
                }
                None => {}
            }
        }
        _ => {}
    }
    Ok(true)
}

/// The kept records would go through this task's statements, so those must be the ones meant.
fn check_continues(loader: &Loader, paused: &paused::PausedLoad) -> Result<()> {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let kept = paused.statement.as_deref().map(squeezed);
    let is_same = kept.is_none() || kept == loader.only_statement().map(squeezed);
    if loader.protocol == Protocol::Load && is_same {
        return Ok(());
    }
    let target = &paused.targets[0];
    Err(Diagnostic::error(&TARGET_UNFIT, format!("another load of `{target}` is paused"))
        .database_code(number::TABLE_BEING_LOADED)
        .label(loader.span, "this task is not its continuation")
        .help(format!(
            "finish it with its own statements, or drop its records with RELEASE MLOAD {target}"
        )))
}
