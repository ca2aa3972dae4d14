//! `pintail plan`.

mod nodes;
mod tree;

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::arguments::{ScriptFlags, VariableArguments, named_database};
use super::failure::{Failure, Outcome};
use super::render;
use crate::diagnostic::{Diagnostic, SourceMap};
use crate::engine::{Session, Status};
use crate::language::{self, Compiled};
use crate::sql::catalog::Catalog;
use crate::storage::tables::LiveCatalog;
use crate::tools::outline::{Outline, outline};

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
    pub fn run(self, sources: &mut SourceMap) -> Outcome {
        let mut session = Session::new(self.settings.environment()?);
        let path = session.settings().map.resolve(&self.script);
        let source = language::read(sources, &path).map_err(Failure::mistake)?;
        let variables = self.variables.read(session.settings()).map_err(Failure::mistake)?;
        let options = language::Options {
            variables,
            job_name: self.job.clone(),
            settings: session.settings().clone(),
            ..Default::default()
        };
        let Compiled { job, mut diagnostics, .. } = language::compile(sources, source, &options);
        let logon = session.environment().session_state();
        let mut outlined = None;
        if !diagnostics.iter().any(Diagnostic::is_error) {
            let database = named_database(&mut session)?;
            let catalog = database.as_deref().map(LiveCatalog::new);
            let base = catalog.as_ref().map(|catalog| catalog as &dyn Catalog);
            outlined = Some(outline(&job, base, &logon, sources, self.sql, &mut diagnostics));
        }
        render::report_all(sources, &diagnostics);
        match outlined.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)) {
            Some(outline) => self.print(&outline),
            None => Ok(Status::Mistake),
        }
    }

    fn print(&self, outline: &Outline) -> Outcome {
        match self.format {
            Format::Text => nodes::job(outline).print(),
            Format::Json => {
                say!("{}", serde_json::to_string_pretty(outline).map_err(Diagnostic::internal)?);
            }
        }
        Ok(Status::Success)
    }
}
