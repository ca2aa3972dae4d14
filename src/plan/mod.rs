//! Turns a script into a job, and a step and a catalog into a bound step.

mod bound;
mod file;
mod job;
mod protocol;

pub use bound::*;
pub use file::{FileSink, FileSource, Vigil};
pub use job::*;
pub use protocol::{Marks, Protocol};

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, SourceMap};
pub use crate::script::Mode;
use crate::script::ast::Script;

/// `sources` gains the files that SQLCmdFileName names. The job may run if no error is reported.
pub fn compile(
    script: &Script,
    _mode: Mode,
    _sources: &mut SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> Job {
    diagnostics.push(Diagnostic::unsupported("compiling a job"));
    Job { name: script.job_name.clone(), ..Job::default() }
}

/// None if an error was reported, or if the step is partial.
pub fn bind(
    _step: &Step,
    _catalog: &dyn Catalog,
    _environment: &Environment,
    _diagnostics: &mut Vec<Diagnostic>,
) -> Option<BoundStep> {
    None
}

/// Binds each step to the catalog that the script's own DDL gives, on top of `base`. `visit` sees
/// the step, its bound form unless a table is unknown or an error was reported, and the catalog as
/// it stands when the step starts.
pub fn simulate(
    _job: &Job,
    _base: Option<&dyn Catalog>,
    _diagnostics: &mut Vec<Diagnostic>,
    _visit: &mut dyn FnMut(&Step, Option<&BoundStep>, &dyn Catalog),
) {
}
