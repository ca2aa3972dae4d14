//! `pintail run`.

mod printer;
mod progress;
pub(super) mod rejects;
mod summary;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::arguments::{RunFlags, VariableArguments};
use super::failure::{CommandResult, Failure};
use super::render;
use super::report::ReportFile;
use pintail::explain::OUTPUT_IS_INPUT;
use pintail::settings::seconds;
use pintail::{Compiled, Options, Report, Script, Session, SourceMap, Status};
pub(super) use printer::Printer;

const EXAMPLES: &str = "\
Examples:
  pintail run load.tpt --db shop.duckdb
  pintail run load.tpt -v site.vars -u \"File='monday.csv'\"
  pintail run load.tpt --dry-run --strict --report report.json";

/// Run a job script, or restart it if its last run did not end
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A script of TPT, BTEQ, MultiLoad, TPump, FastLoad or FastExport, or a file of SQL
    script: PathBuf,
    /// The name by which a restart knows the job [default: the one after DEFINE JOB]
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    job: Option<String>,
    /// Start at this step, given by its name or its number
    #[arg(short, long, value_name = "STEP")]
    start_step: Option<String>,
    /// Go on to the next step when one fails
    #[arg(short = 'n', long)]
    keep_going: bool,
    /// Take a checkpoint this often
    #[arg(short = 'z', long, value_name = "SECONDS", value_parser = seconds)]
    checkpoint: Option<Duration>,
    /// Start from the beginning, even if the job's last run did not end
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    variables: VariableArguments,
    #[command(flatten)]
    settings: RunFlags,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> CommandResult<u8> {
        let mut session = self.settings.session()?;
        let (settings, inputs) = (session.settings(), self.variables.files.iter());
        let inputs = inputs.chain([&self.script]).map(|path| settings.map.resolve(path));
        let file = ReportFile::new(settings, inputs)?;
        let report = match self.execute(&mut session, sources, &file) {
            Ok(report) => report,
            Err(failure) if failure.diagnostic.code == &OUTPUT_IS_INPUT => return Err(failure),
            Err(Failure { status, diagnostic }) => {
                render::report(sources, &diagnostic);
                session.record_refusal(
                    sources,
                    file.refusal(
                        self.job.as_deref().unwrap_or_default(),
                        status,
                        &diagnostic.message,
                    ),
                )
            }
        };
        file.deliver(&mut session, &report)
    }

    fn execute(
        &self,
        session: &mut Session,
        sources: &mut SourceMap,
        file: &ReportFile,
    ) -> CommandResult<Report> {
        let path = session.settings().map.resolve(&self.script);
        let mut script = Script::read(sources, &path).map_err(Failure::mistake)?;
        let variables = self.variables.read(session.settings()).map_err(Failure::mistake)?;
        (script.variables, script.job_name) = (variables, self.job.clone());
        let mut options = self.options();
        let Compiled { job, diagnostics, .. } =
            file.compile(session, sources, script, &mut options)?;
        render::report_all(sources, &diagnostics);
        if let Some(mistake) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            note!("Nothing ran. `pintail explain {}` says more.", mistake.code.name);
            return Ok(session.record_refusal(
                sources,
                file.refusal(&job.name, Status::Mistake, &mistake.message),
            ));
        }
        let mut printer = Printer::new(session.settings().dry_run);
        let report = session.run(&job, sources, &options, &mut printer);
        printer.end(&report, &self.settings.suggest("errors"))?;
        Ok(report)
    }

    fn options(&self) -> Options {
        Options {
            start_step: self.start_step.clone(),
            continue_after_failure: self.keep_going,
            checkpoint_interval: self.checkpoint.filter(|interval| !interval.is_zero()),
            fresh: self.fresh,
            ..Options::default()
        }
    }
}
