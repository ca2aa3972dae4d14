//! `pintail run`.

mod printer;
mod progress;
mod rejects;
mod summary;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::arguments::{DataArguments, DatabaseArguments, VariableArguments, seconds, waiting};
use super::codes::OUTPUT_IS_INPUT;
use super::failure::{Failure, Outcome};
use super::output::{cannot_write, protect};
use super::render;
use crate::diagnostic::SourceMap;
use crate::engine::{self, Compiled, Report, Status, compile};
use crate::language::tpt::script;
use printer::Printer;

const EXAMPLES: &str = "\
Examples:
  pintail run load.tpt --db shop.duckdb
  pintail run load.tpt -v site.vars -u \"File='monday.csv'\"
  pintail run load.tpt --dry-run --strict --report report.json";

/// Run a job script, or restart it if its last run did not end
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The TPT job script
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
    /// Run on a throwaway copy of the database, write no file and start no command
    #[arg(long)]
    dry_run: bool,
    /// End with status 4 if there was an error row or an altered value
    #[arg(long)]
    strict: bool,
    /// Write the summary to this file as JSON, whether or not the job succeeds
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    variables: VariableArguments,
    #[command(flatten)]
    data: DataArguments,
    #[command(flatten)]
    database: DatabaseArguments,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> Outcome {
        if let Some(path) = &self.report {
            self.check_report_file(path)?;
        }
        let report = match self.execute(sources) {
            Ok(report) => report,
            Err(failure) if failure.diagnostic.code == &OUTPUT_IS_INPUT => return Err(failure),
            Err(Failure { status, diagnostic }) => {
                render::report(sources, &diagnostic);
                self.refusal(self.job.as_deref().unwrap_or_default(), status, &diagnostic.message)
            }
        };
        if let Some(path) = &self.report {
            let json = serde_json::to_string_pretty(&report).map_err(std::io::Error::from);
            json.and_then(|json| fs::write(path, json + "\n"))
                .map_err(|error| cannot_write(path.display(), &error))?;
        }
        Ok(report.status)
    }

    /// Finds out before the job has changed anything that its report would be lost.
    fn check_report_file(&self, path: &Path) -> Outcome<()> {
        let inputs = [&self.script, &self.database.path].into_iter().chain(&self.variables.files);
        protect(inputs.map(PathBuf::as_path), path)?;
        let opened = File::options().append(true).create(true).open(path);
        opened.map(drop).map_err(|error| Failure::mistake(cannot_write(path.display(), &error)))
    }

    fn execute(&self, sources: &mut SourceMap) -> Outcome<Report> {
        let source = script::read(sources, &self.script).map_err(Failure::mistake)?;
        let script = script::Options {
            variables: self.variables.read().map_err(Failure::mistake)?,
            job_name: self.job.clone(),
            ..script::Options::default()
        };
        let mut options = self.options();
        let Compiled { job, diagnostics } =
            compile(sources, source, script, &mut options, waiting)?;
        if let Some(path) = &self.report {
            let files: Vec<PathBuf> = job.files().collect();
            protect(files.iter().chain(&options.scripts).map(PathBuf::as_path), path)?;
        }
        render::report_all(sources, &diagnostics);
        if let Some(mistake) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            note!("Nothing ran. `pintail explain {}` says more.", mistake.code.name);
            return Ok(self.refusal(&job.name, Status::Mistake, &mistake.message));
        }
        let mut printer = Printer::new(sources, self.dry_run);
        let report = engine::job(&job, &options, &mut |event| printer.event(event));
        printer.end(&report, &self.database);
        Ok(report)
    }

    fn options(&self) -> engine::Options {
        engine::Options {
            database: self.database.path.clone(),
            open: self.database.open.interruptible(),
            start_step: self.start_step.clone(),
            continue_after_failure: self.keep_going,
            checkpoint_interval: self.checkpoint.filter(|interval| !interval.is_zero()),
            fresh: self.fresh,
            dry_run: self.dry_run,
            strict: self.strict,
            encoding: self.data.encoding,
            century_break: self.data.century_break,
            ..engine::Options::default()
        }
    }

    /// The report of a job that did not start.
    fn refusal(&self, job: &str, status: Status, failure: &str) -> Report {
        let (job, failure) = (job.to_owned(), Some(failure.to_owned()));
        Report { job, status, failure, dry_run: self.dry_run, ..Report::default() }
    }
}
