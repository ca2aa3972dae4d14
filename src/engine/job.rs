//! Runs a job's steps in order, from where an earlier run left off.

use super::checkpoint::checkpoint;
use super::codes::START_STEP;
use super::context::Context;
use super::journal::{self, Journal, cannot_restart, digest};
use super::lock::JobLock;
use super::report::StepReport;
use super::{Event, Options, Report, Session, Status, commands, definitions, restart, transfer};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{self, BoundStep, Environment, Job, Step};
use crate::sql::bind::Field;
use crate::storage::state::paused;
use crate::storage::state::steps::{Phase, StepState, StoredStep};
use crate::storage::tables::LiveCatalog;

pub(super) fn run(
    session: &mut Session,
    job: &Job,
    options: &Options,
    listener: &mut dyn FnMut(Event<'_>),
) -> Report {
    let dry_run = session.settings().dry_run;
    let mut report = Report { job: job.name.clone(), dry_run, ..Report::default() };
    if let Err(failure) = run_steps(session, job, options, listener, &mut report) {
        listener(Event::Diagnostic(&failure));
        report.status = if failure.code == &START_STEP { Status::Mistake } else { Status::Failure };
        report.failure = Some(failure.message);
    }
    report
}

fn run_steps(
    session: &mut Session,
    job: &Job,
    options: &Options,
    listener: &mut dyn FnMut(Event<'_>),
    report: &mut Report,
) -> Result<()> {
    let requested = options.start_step.as_deref().map(|name| position_of(job, name)).transpose()?;
    let mut lock = session.lock_job(&job.name, |holder| listener(Event::Waiting { holder }))?;
    let context = &mut Context::new(session, options, listener);

    journal::settle(&*context.database()?, context.settings().database(), &job.name, &mut lock)?;
    if options.fresh {
        journal::discard(&*context.database()?, &job.name, None)?;
    }
    let stored = journal::stored_steps(&*context.database()?, &job.name)?;
    let first = first_step(context, job, &stored, requested, report)?;
    for (position, step) in job.steps.iter().enumerate() {
        let earlier = stored
            .iter()
            .find(|stored| stored.position == position)
            .map(|stored| stored.state.clone());
        let mut journal =
            Journal { job: job.name.clone(), position, state: earlier.unwrap_or_default() };
        let mut step_report = StepReport {
            name: step.name.clone(),
            skipped: position < first,
            ..StepReport::default()
        };
        if !step_report.skipped {
            let nothing_ran = stored.is_empty() && position == first;
            run_step(context, step, &mut journal, &mut step_report, nothing_ran);
        }
        if journal.state.warned {
            step_report.status = step_report.status.max(Status::Warning);
        }
        context.tell(Event::StepEnded(&step_report));
        let failed = step_report.status > Status::Warning;
        report.status = report.status.max(step_report.status);
        report.steps.push(step_report);
        if failed {
            if !options.continue_after_failure || context.check_signal().is_err() {
                let remains = context
                    .database()
                    .and_then(|database| journal::stored_steps(&database, &job.name));
                report.restartable =
                    !report.dry_run && remains.map_or(true, |steps| !steps.is_empty());
                return Ok(());
            }
            journal::discard(&*context.database()?, &job.name, Some(position))?;
        }
    }
    end(context, report, lock)
}

fn position_of(job: &Job, step: &str) -> Result<usize> {
    let numbered = || {
        step.parse::<usize>().ok()?.checked_sub(1).filter(|position| *position < job.steps.len())
    };
    job.steps
        .iter()
        .position(|known| known.name.eq_ignore_ascii_case(step))
        .or_else(numbered)
        .ok_or_else(|| {
            let names: Vec<&str> =
                job.steps.iter().take(12).map(|step| step.name.as_str()).collect();
            Diagnostic::error(&START_STEP, format!("job `{}` has no step `{step}`", job.name)).help(
                format!(
                    "give -s a step's name ({}) or a number from 1 to {}",
                    names.join(", "),
                    job.steps.len()
                ),
            )
        })
}

/// Where this run starts. `-s` can only move that forward, and then gives up the interrupted step.
fn first_step(
    context: &mut Context<'_>,
    job: &Job,
    stored: &[StoredStep],
    requested: Option<usize>,
    report: &mut Report,
) -> Result<usize> {
    let Some(last) = stored.last() else {
        if requested == Some(0) {
            let warning = Diagnostic::warning(
                &START_STEP,
                "-s names the first step, where the job starts anyway",
            );
            context.tell(Event::Diagnostic(&warning.help("leave -s out")));
            report.status = Status::Warning;
        }
        return Ok(requested.unwrap_or(0));
    };
    report.restarted = true;
    report.restartable = true;
    for StoredStep { position, state, .. } in stored {
        let is_same = |step: &Step| match state.phase {
            Phase::Started => step.name.eq_ignore_ascii_case(&state.name),
            Phase::Applied | Phase::Finished => digest(&step.text) == state.digest,
        };
        if !job.steps.get(*position).is_some_and(is_same) {
            let cause = format!("step `{}` has changed since the unfinished run", state.name);
            return Err(cannot_restart(
                &job.name,
                cause,
                "run it with the same script and variables",
            ));
        }
    }
    let resumed = last.position + usize::from(last.state.phase == Phase::Finished);
    if requested.is_none_or(|requested| requested < resumed) {
        let next = job.steps.get(resumed).map(|step| step.name.as_str());
        restart::check_inputs(context, &job.name, stored, next)?;
    }
    let first = resumed.max(requested.unwrap_or(0));
    if first > resumed && resumed == last.position {
        journal::discard(&*context.database()?, &job.name, Some(resumed))?;
    }
    context.tell(Event::Restarting { step: job.steps.get(first).map(|step| step.name.as_str()) });
    Ok(first)
}

fn run_step(
    context: &mut Context<'_>,
    step: &Step,
    journal: &mut Journal,
    report: &mut StepReport,
    nothing_ran: bool,
) {
    journal.state = StepState {
        name: step.name.clone(),
        digest: digest(&step.text),
        job_number: context.options.job_number,
        ..journal.state.clone()
    };
    let mut diagnostics = Vec::new();
    let outcome = match bind(context, step, &mut diagnostics) {
        Ok(Some(bound)) if !diagnostics.iter().any(Diagnostic::is_error) => {
            diagnostics.drain(..).for_each(|warning| context.tell(Event::Diagnostic(&warning)));
            match &bound {
                BoundStep::Sql(sql) => definitions::run(context, sql, journal, report),
                BoundStep::Commands(commands) => commands::run(context, commands, journal, report),
                BoundStep::Transfer(transfer) => transfer::run(context, transfer, journal, report),
            }
        }
        unbound => {
            context.tell(Event::StepStarted(report));
            let by_script = unbound.is_ok()
                && diagnostics.iter().all(|diagnostic| diagnostic.database_code.is_none());
            report.status =
                if by_script && nothing_ran { Status::Mistake } else { Status::Failure };
            unbound.map(drop)
        }
    };
    if let Err(failure) = outcome {
        report.status = Status::Failure;
        diagnostics.push(failure);
    }
    diagnostics.iter().for_each(|diagnostic| context.tell(Event::Diagnostic(diagnostic)));
    report.failure =
        diagnostics.into_iter().find(Diagnostic::is_error).map(|failure| failure.message);
}

/// Each step is bound just before it runs, since an earlier one may have made its tables.
fn bind(
    context: &mut Context<'_>,
    step: &Step,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<BoundStep>> {
    let database = context.database()?;
    let mut acquired_fields = Vec::new();
    for load in paused::list(&database)? {
        let fields: Vec<Field> =
            load.fields.into_iter().map(|(name, value_type)| Field { name, value_type }).collect();
        acquired_fields.extend(load.targets.into_iter().map(|target| (target, fields.clone())));
    }
    let environment = Environment {
        settings: context.session.environment().session_state().settings,
        acquired_fields,
    };
    Ok(plan::bind(step, &LiveCatalog::new(&database), &environment, diagnostics))
}

fn end(context: &mut Context<'_>, report: &mut Report, mut lock: JobLock) -> Result<()> {
    let database = context.database()?;
    if journal::stored_steps(&database, &report.job)?.is_empty() {
        return Ok(());
    }
    report.restartable = true;
    checkpoint(&database, report, &context.targets)?;
    journal::end(&database, &report.job, &mut lock)?;
    report.restartable = false;
    context.session.ending = Some(lock);
    Ok(())
}
