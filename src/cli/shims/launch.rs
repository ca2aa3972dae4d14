//! What tbuild and tdload share: compiling a script, running it and printing the console.

use std::path::Path;

use super::console::Console;
use super::flags::{Call, mistake};
use crate::cli::arguments::{seconds, waiting};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::render;
use crate::diagnostic::{Diagnostic, SourceId, SourceMap};
use crate::engine::{self, Compiled, Status, compile};
use crate::language::tpt::script::{self, Variables};

pub struct Launch {
    pub source: SourceId,
    /// In rising precedence.
    pub variables: Vec<Variables>,
    pub options: engine::Options,
}

/// The name of a job that has none, as on Teradata.
pub fn login() -> String {
    let named =
        ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    let home = || Some(std::env::home_dir()?.file_name()?.to_str()?.to_owned());
    named.or_else(home).filter(|name| !name.is_empty()).unwrap_or_else(|| "pintail".to_owned())
}

/// What the flags that both programs have ask for.
pub fn options(call: &Call) -> Outcome<engine::Options> {
    let interval = call
        .value('z')
        .map(seconds)
        .transpose()
        .map_err(|advice| mistake(format!("-z: {advice}")))?;
    Ok(engine::Options {
        database: call.settings.database.path.clone(),
        open: call.settings.database.open.interruptible(),
        checkpoint_interval: interval.filter(|interval| !interval.is_zero()),
        encoding: call.settings.data.encoding,
        century_break: call.settings.data.century_break,
        ..engine::Options::default()
    })
}

/// Ends every failure before the first step with the line that wrappers look for.
pub fn launch(
    call: &Call,
    sources: &mut SourceMap,
    prepare: impl FnOnce(&mut SourceMap) -> Outcome<Option<Launch>>,
) -> Status {
    let started = prepare(sources)
        .and_then(|launch| launch.map_or(Ok(None), |launch| launch.run(call, sources)));
    let status = match started {
        Ok(Some(status)) => return status,
        Ok(None) => Status::Mistake,
        Err(Failure { status, diagnostic }) => {
            render::report(sources, &diagnostic);
            status
        }
    };
    say!("Job terminated with status {}.", status as u8);
    status
}

impl Launch {
    /// None if the script has mistakes, which have been printed.
    fn run(mut self, call: &Call, sources: &mut SourceMap) -> Outcome<Option<Status>> {
        let job_name = Some(call.job_name.clone().unwrap_or_else(login));
        let script =
            script::Options { variables: self.variables, job_name, ..script::Options::default() };
        let Compiled { job, diagnostics } =
            compile(sources, self.source, script, &mut self.options, waiting)?;
        if diagnostics.iter().any(Diagnostic::is_error) {
            render::report_all(sources, &diagnostics);
            say!("Compilation failed due to errors. Execution Plan was not generated.");
            say!("Job script compilation failed.");
            return Ok(None);
        }
        let folder = call.value('L').map(Path::new);
        let mut console = Console::open(sources, &job, self.options.job_number, folder)?;
        diagnostics.iter().for_each(|warning| console.diagnostic(warning));
        let report = engine::job(&job, &self.options, &mut |event| console.event(event));
        Ok(Some(console.close(&report)))
    }
}
