//! From a script's text to a job that may run.

use super::unfinished::{new_job_number, restarted_job_number};
use super::{Options, Session};
use crate::diagnostic::{Diagnostic, Result, SourceId, SourceMap};
use crate::language::tpt::script;
use crate::language::{Compiled, Language};

/// Sets `options.scripts`, and `options.job_number`: that of the unfinished run, if there is one.
pub fn compile(
    session: &mut Session,
    sources: &mut SourceMap,
    source: SourceId,
    language: &Language,
    mut script: script::Options,
    options: &mut Options,
    on_wait: impl FnMut(&str),
) -> Result<Compiled> {
    script.job_number = new_job_number(session.environment());
    script.encoding = session.settings().encoding;
    let mut compiled = (language.compile)(sources, source, &script);
    // The job's name is known only now, and the number has already gone into its text.
    if !compiled.diagnostics.iter().any(Diagnostic::is_error)
        && compiled.job.restarts
        && !options.fresh
        && sources.mentions("JOBID")
        && let Some(number) = restarted_job_number(session, &compiled.job.name, on_wait)?
    {
        script.job_number = number;
        compiled = (language.compile)(sources, source, &script);
    }
    options.job_number = script.job_number;
    options.scripts = sources.names().map(Into::into).collect();
    Ok(compiled)
}
