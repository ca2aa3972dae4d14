//! What tbuild and tdload share: compiling a script, running it and printing the console.

use super::console::Console;
use super::flags::{Call, mistake};
use crate::cli::failure::{CommandResult, Failure};
use crate::cli::render;
use crate::cli::report::ReportFile;
use pintail::explain::OUTPUT_IS_INPUT;
use pintail::script::{TPT, Variables};
use pintail::settings::seconds;
use pintail::{
    Compiled, Diagnostic, Event, Options, Report, Script, Session, SourceId, SourceMap, Status,
};

pub struct Launch {
    pub source: SourceId,
    /// In rising precedence.
    pub variables: Vec<Variables>,
    pub options: Options,
}

/// What the flags that both programs have ask for.
pub fn options(call: &Call) -> CommandResult<Options> {
    let interval = call
        .value('z')
        .map(seconds)
        .transpose()
        .map_err(|advice| mistake(format!("-z: {advice}")))?;
    Ok(Options {
        checkpoint_interval: interval.filter(|interval| !interval.is_zero()),
        fresh: call.fresh,
        ..Options::default()
    })
}

/// Ends every failure before the first step with the line that wrappers look for.
///
/// `inputs` are the letters of the flags that name files to read.
pub fn launch(
    call: &Call,
    mut session: Session,
    sources: &mut SourceMap,
    inputs: &str,
    prepare: impl FnOnce(&mut Session, &mut SourceMap) -> CommandResult<Launch>,
) -> CommandResult<u8> {
    let name = call.job_name.clone().unwrap_or_else(|| session.environment().login());
    let inputs = inputs.chars().flat_map(|letter| call.values(letter));
    let settings = session.settings();
    let file = ReportFile::new(settings, inputs.map(|path| settings.map.resolve(path)))?;
    let started = prepare(&mut session, sources)
        .and_then(|launch| launch.run(call, &name, &mut session, sources, &file));
    let report = match started {
        Ok(Ok(report)) => return file.deliver(&mut session, &report),
        Ok(Err(mistake)) => file.refusal(&name, Status::Mistake, &mistake.message),
        Err(failure) if failure.diagnostic.code == &OUTPUT_IS_INPUT => return Err(failure),
        Err(Failure { status, diagnostic }) => {
            render::report(sources, &diagnostic);
            file.refusal(&name, status, &diagnostic.message)
        }
    };
    let report = session.record_refusal(sources, report);
    say!("Job terminated with status {}.", report.status as u8);
    file.write(&report)
}

impl Launch {
    /// The inner error is the first of the script's mistakes, which have been printed.
    fn run(
        mut self,
        call: &Call,
        name: &str,
        session: &mut Session,
        sources: &mut SourceMap,
        file: &ReportFile,
    ) -> CommandResult<Result<Report, Diagnostic>> {
        let mut script = Script::of(TPT, self.source);
        (script.variables, script.job_name) = (self.variables, Some(name.to_owned()));
        let Compiled { job, diagnostics, .. } =
            file.compile(session, sources, script, &mut self.options)?;
        if let Some(mistake) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            render::report_all(sources, &diagnostics);
            say!("Compilation failed due to errors. Execution Plan was not generated.");
            say!("Job script compilation failed.");
            return Ok(Err(mistake.clone()));
        }
        let environment = session.environment().clone();
        let folder = call.value('L').map(|folder| environment.settings.map.resolve(folder));
        let number = self.options.job_number;
        let mut console = Console::open(&environment, &job, number, folder.as_deref())?;
        diagnostics.iter().for_each(|warning| console.diagnostic(sources, warning));
        let mut listener = |sources: &SourceMap, event: Event<'_>| console.event(sources, event);
        let report = session.run(&job, sources, &self.options, &mut listener);
        let status = console.close(&report);
        Ok(Ok(Report { status, return_code: status as i64, ..report }))
    }
}
