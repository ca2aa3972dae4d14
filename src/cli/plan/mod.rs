//! `pintail plan`.

mod nodes;
mod tree;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::arguments::{ScriptFlags, VariableArguments, waiting};
use super::failure::{CommandResult, Failure};
use super::render;
use pintail::outline::{Outline, outline};
use pintail::{Diagnostic, Script, Session, SourceMap, Status};

const EXAMPLES: &str = "\
Examples:
  pintail plan load.tpt -u \"File='monday.csv'\"
  pintail plan load.tpt --db shop.duckdb --sql
  pintail plan load.tpt --format json | jq .tables_written";

/// Print what a job would do, and run nothing
///
/// A table is known if the script creates it or --db holds it. A step whose tables are all known
/// is checked against them, and shows how each statement would be carried out.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A TPT job script, a BTEQ script or a file of SQL
    script: PathBuf,
    /// The job's name, which Stream's default tables take [default: the one after DEFINE JOB]
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    job: Option<String>,
    /// Show the DuckDB SQL of each query and of each statement that changes rows
    #[arg(long)]
    sql: bool,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    variables: VariableArguments,
    #[command(flatten)]
    settings: ScriptFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Arguments {
    pub fn run(self, sources: &mut SourceMap) -> CommandResult {
        let mut session = Session::new(self.settings.environment()?);
        let path = session.settings().map.resolve(&self.script);
        let mut script = Script::read(sources, &path).map_err(Failure::mistake)?;
        let variables = self.variables.read(session.settings()).map_err(Failure::mistake)?;
        (script.variables, script.job_name) = (variables, self.job.clone());
        let (outlined, diagnostics) = outline(&mut session, sources, script, self.sql, waiting)?;
        render::report_all(sources, &diagnostics);
        match outlined {
            Some(outline) => self.print(&outline),
            None => Ok(Status::Mistake),
        }
    }

    fn print(&self, outline: &Outline) -> CommandResult {
        match self.format {
            Format::Text => nodes::job(outline).print(),
            Format::Json => {
                say!("{}", serde_json::to_string_pretty(outline).map_err(Diagnostic::internal)?);
            }
        }
        Ok(Status::Success)
    }
}
