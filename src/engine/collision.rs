//! Two scripts that are one job, because neither call gave it a name.

use std::path::Path;

use super::codes::{CANNOT_RESTART, JOB_RUNNING};
use super::context::Context;
use crate::diagnostic::Diagnostic;

/// Makes a refusal to start or restart the job name both scripts, if there are two.
pub(super) fn explained(context: &mut Context<'_>, failure: Diagnostic) -> Diagnostic {
    let (job, script) = (context.job.clone(), context.session.tracker.script());
    let other = if failure.code == &JOB_RUNNING {
        let mut running = context.session.running().into_iter().flatten().map(|(run, _)| run);
        running.find(|run| run.job == job && run.script != script).map(|run| run.script)
    } else if failure.code == &CANNOT_RESTART {
        context.earlier_script.clone().filter(|earlier| !earlier.is_empty() && *earlier != script)
    } else {
        None
    };
    let Some(other) = other.filter(|_| job == context.session.environment().login()) else {
        return failure;
    };
    let state = if failure.code == &JOB_RUNNING { "is still running" } else { "is unfinished" };
    let name = Path::new(&script).file_stem().unwrap_or_default().to_string_lossy();
    let message = format!(
        "{other} {state} as job `{job}`, and {script} would be the same job, since a call \
         without a job name takes your login"
    );
    Diagnostic::error(failure.code, message).help(format!("name this one: add `-j {name}`"))
}
