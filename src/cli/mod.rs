//! Arguments, and all printing. Each command is a file with an `Arguments` type that can `run`.

#[macro_use]
mod output;

mod arguments;
mod completions;
mod errors;
mod explain;
mod failure;
mod fmt;
mod history;
mod jobs;
mod lake;
mod lint;
mod lsp;
mod man;
mod new;
mod plan;
mod render;
mod report;
mod requests;
mod results;
mod run;
mod shims;
mod signals;
mod sql;
mod status;
mod table;
mod test;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use failure::{CommandResult, Failure};
use pintail::{SourceMap, Status, on_large_stack};
use shims::utility::Utility;

const AFTER_HELP: &str = "\
Examples:
  pintail run job.tpt -u \"File='day.csv'\" --db shop.duckdb
  pintail errors orders --db shop.duckdb
  pintail lint jobs/

Exit status:
  0   success
  4   ended with warnings
  8   a script or an argument is wrong, and nothing ran
  12  a step, a statement or a test failed";

/// Runs Teradata scripts (TPT, BTEQ and the load utilities), unchanged, on DuckDB
#[derive(Parser)]
#[command(name = "pintail", version = version(), after_help = AFTER_HELP, max_term_width = 100)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Arguments),
    Errors(errors::Arguments),
    History(history::Arguments),
    Status(status::Arguments),
    Jobs(jobs::Arguments),
    Lake(lake::Arguments),
    Lint(lint::Arguments),
    Test(test::Arguments),
    Plan(plan::Arguments),
    Sql(sql::Arguments),
    New(new::Arguments),
    Explain(explain::Arguments),
    Fmt(fmt::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
    Shims(shims::Arguments),
    /// Run a job script with tbuild's flags and console lines
    Tbuild(shims::Words),
    /// Move rows between files and tables with tdload's flags
    Tdload(shims::Words),
    /// Forget an unfinished job, as twbrmcp does
    Twbrmcp(shims::Words),
    Bteq(shims::bteq::Arguments),
    /// Run a MultiLoad script from standard input
    Mload(shims::Words),
    /// Run a FastLoad script from standard input
    Fastload(shims::Words),
    /// Run a TPump script from standard input
    Tpump(shims::Words),
    /// Run a FastExport script from standard input
    Fexp(shims::Words),
}

impl Command {
    /// A BTEQ script chooses its own exit status.
    fn run(self, sources: &mut SourceMap) -> CommandResult<u8> {
        let outcome = match self {
            Self::Plan(arguments) => arguments.run(sources),
            Self::Sql(arguments) => return arguments.run(sources),
            Self::Run(arguments) => return arguments.run(sources),
            Self::Errors(arguments) => arguments.run(sources),
            Self::History(arguments) => arguments.run(),
            Self::Status(arguments) => arguments.run(),
            Self::Jobs(arguments) => arguments.run(),
            Self::Lake(arguments) => arguments.run(),
            Self::New(arguments) => arguments.run(sources),
            Self::Lint(arguments) => arguments.run(),
            Self::Test(arguments) => arguments.run(sources),
            Self::Explain(arguments) => arguments.run(),
            Self::Fmt(arguments) => arguments.run(),
            Self::Lsp(arguments) => arguments.run(),
            Self::Completions(arguments) => arguments.run(),
            Self::Man(arguments) => arguments.run(),
            Self::Shims(arguments) => arguments.run(),
            Self::Tbuild(words) => return shims::tbuild::run(words, sources),
            Self::Tdload(words) => return shims::tdload::run(words, sources),
            Self::Twbrmcp(words) => shims::tbuild::forget(words),
            Self::Bteq(arguments) => return arguments.run(sources),
            Self::Mload(words) => return Utility::MultiLoad.run(words, sources),
            Self::Fastload(words) => return Utility::FastLoad.run(words, sources),
            Self::Tpump(words) => return Utility::TPump.run(words, sources),
            Self::Fexp(words) => return Utility::FastExport.run(words, sources),
        };
        outcome.map(|status| status as u8)
    }
}

/// Does what the process's arguments ask, and gives its exit status.
pub fn main() -> ExitCode {
    match std::panic::catch_unwind(|| on_large_stack(execute)) {
        Ok(Ok(status)) => return ExitCode::from(status),
        Ok(Err(failure)) => note!("{failure}"),
        Err(_panic) => note!("this is a fault in Pintail; please report it with the script"),
    }
    ExitCode::from(Status::Failure as u8)
}

fn execute() -> u8 {
    let mut sources = SourceMap::default();
    let outcome = match CommandLine::try_parse_from(shims::command_line()) {
        Ok(line) => line.command.run(&mut sources),
        Err(error) => Ok(usage(&error) as u8),
    };
    match outcome.and_then(|status| output::finish().map(|()| status)) {
        Ok(status) => status,
        Err(Failure { status, diagnostic }) => {
            render::report(&sources, &diagnostic);
            status as u8
        }
    }
}

/// Prints clap's answer, which is the help or the version if it is no mistake.
fn usage(error: &clap::Error) -> Status {
    let text = error.to_string();
    match pintail::script::masked(&text) {
        masked if error.use_stderr() && masked != text => note!("{}", masked.trim_end()),
        // Nobody is left to tell if the terminal is gone.
        _ => drop(error.print()),
    }
    if error.use_stderr() { Status::Mistake } else { Status::Success }
}

fn version() -> &'static str {
    let duckdb = pintail::duckdb_version();
    format!("{} (DuckDB {})", env!("CARGO_PKG_VERSION"), duckdb.trim_start_matches('v')).leak()
}
