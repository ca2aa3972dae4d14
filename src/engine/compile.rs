//! From a script's text to a job that may run.

use super::unfinished::{new_job_number, restarted_job_number};
use super::{Options, Session};
use crate::diagnostic::{Diagnostic, Result, SourceId, SourceMap};
use crate::language::tpt::{self, script};
use crate::plan::Job;

pub struct Compiled {
    /// Fit to run only if no diagnostic is an error.
    pub job: Job,
    pub diagnostics: Vec<Diagnostic>,
}

/// Sets `options.scripts`, and `options.job_number`: that of the unfinished run, if there is one.
pub fn compile(
    session: &mut Session,
    sources: &mut SourceMap,
    source: SourceId,
    mut script: script::Options,
    options: &mut Options,
    on_wait: impl FnMut(&str),
) -> Result<Compiled> {
    script.job_number = new_job_number(session.environment());
    script.encoding = session.settings().encoding;
    let mut compiled = compile_once(sources, source, &script);
    // The job's name is known only now, and the number has already gone into its text.
    if !compiled.diagnostics.iter().any(Diagnostic::is_error)
        && !options.fresh
        && sources.mentions("JOBID")
        && let Some(number) = restarted_job_number(session, &compiled.job.name, on_wait)?
    {
        script.job_number = number;
        compiled = compile_once(sources, source, &script);
    }
    options.job_number = script.job_number;
    options.scripts = sources.names().map(Into::into).collect();
    Ok(compiled)
}

fn compile_once(sources: &mut SourceMap, source: SourceId, options: &script::Options) -> Compiled {
    let (script, mut diagnostics) = script::parse(sources, source, options);
    let job = tpt::compile::compile(&script, options, sources, &mut diagnostics).job;
    Compiled { job, diagnostics }
}
