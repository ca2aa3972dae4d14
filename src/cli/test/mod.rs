//! `pintail test`.

mod failure;
mod junit;

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::BoolishValueParser;
use console::style;

use super::failure::{CommandResult, Failure};
use super::output::{cannot_write, in_use, printable, shell_word};
use super::{render, shims, signals};
use pintail::settings::seconds;
use pintail::test::{self, Overrides, Runner, find_tests, write_first_test};
use pintail::{Environment, SourceMap, Status};

const EXAMPLES: &str = "\
Examples:
  pintail test --new jobs/orders.tpt
  pintail test jobs --update
  pintail test jobs --as-teradata --junit results.xml
  pintail test jobs -k orders --keep";

/// Run unit tests of jobs and their wrappers
///
/// A test is a file named *.test.toml. Its commands run in a throwaway copy of its folder, on a
/// database of their own, and the tables and files that they leave are compared with its fixtures.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Tests, or folders to search for them
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose path holds this text
    #[arg(short = 'k', long, value_name = "TEXT")]
    filter: Option<String>,
    /// How many tests run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// The time limit of a test that states none; 0 is no limit
    #[arg(long, value_name = "SECONDS", default_value = "300", value_parser = seconds)]
    timeout: Duration,
    /// Write the results to this file as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Rewrite the expected tables and files that differ from what the commands leave
    #[arg(long)]
    update: bool,
    /// Leave each test's folder and database to look at
    #[arg(long)]
    keep: bool,
    /// The time for the tests that state none
    #[arg(long, value_name = "TIMESTAMP")]
    now: Option<String>,
    /// Refuse what Teradata would refuse, in the tests that do not say otherwise
    #[arg(long, env = "PINTAIL_AS_TERADATA", value_parser = BoolishValueParser::new())]
    as_teradata: bool,
    /// Write a first test beside this script, and run nothing
    #[arg(long, value_name = "SCRIPT", conflicts_with_all = ["paths", "update"])]
    new: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> CommandResult {
        if let Some(script) = &self.new {
            return write_first(sources, script);
        }
        let settings = self.now.iter().map(|now| ("now", now.clone()));
        let settings = settings.chain(self.as_teradata.then(|| ("as_teradata", "true".into())));
        let overrides = Overrides { settings: settings.collect(), update: self.update };
        let tests = match find_tests(&self.paths, self.filter.as_deref(), &overrides) {
            Ok(tests) => tests,
            Err(mut mistakes) => {
                mistakes.dedup();
                render::report_all(sources, &mistakes);
                return Ok(Status::Mistake);
            }
        };
        if let Some(path) = self.junit.as_ref().filter(|path| junit::would_destroy(path)) {
            return Err(in_use(path));
        }
        let shims =
            shims::temporary_folder().map_err(|it| cannot_write("the shims to TMPDIR", &it))?;
        let jobs = self.jobs.or_else(|| std::thread::available_parallelism().ok());
        let runner = Runner {
            shims: shims.path(),
            jobs: jobs.map_or(1, NonZero::get),
            time_limit: self.timeout,
            keep: self.keep,
            update: self.update,
            cancel: &signals::cancel_flag(),
        };
        let began = Instant::now();
        let outcomes = runner.run(&tests, print);
        let passed = outcomes.iter().filter(|outcome| outcome.has_passed()).count();
        let counts =
            [(outcomes.len() - passed, "failed"), (tests.len() - outcomes.len(), "not run")];
        let others = counts.into_iter().filter(|(count, _)| *count > 0);
        let others: String = others.map(|(count, what)| format!(", {count} {what}")).collect();
        say!("\n{passed} passed{others}, after {:.1} s", began.elapsed().as_secs_f64());
        if let Some(path) = &self.junit {
            fs::write(path, junit::report(&tests, &outcomes))
                .map_err(|error| cannot_write(path.display(), &error))?;
        }
        Ok(if passed == tests.len() { Status::Success } else { Status::Failure })
    }
}

fn write_first(sources: &mut SourceMap, script: &Path) -> CommandResult {
    let written = Environment::of_process().and_then(|it| write_first_test(sources, script, &it));
    let path = written.map_err(Failure::mistake)?.display().to_string();
    say!("Wrote {}.", printable(&path));
    say!(
        "Complete it, then record what the job leaves: pintail test {} --update",
        shell_word(&path)
    );
    Ok(Status::Success)
}

fn print(outcome: &test::TestResult) {
    let verdict =
        if outcome.has_passed() { style("ok    ").green() } else { style("FAILED").red() };
    say!("{verdict}  {}", printable(&outcome.name));
    for path in &outcome.updated {
        say!("  updated {}", printable(&path.to_string_lossy()));
    }
    if !outcome.has_passed() {
        failure::describe(outcome)
            .lines()
            .for_each(|line| say!("{}", format!("  {line}").trim_end()));
    }
    if let Some((folder, database)) = &outcome.kept {
        say!("  kept the folder {}", shell_word(&folder.to_string_lossy()));
        say!("  and the database {}", shell_word(&database.to_string_lossy()));
    }
}
