//! `pintail new`.

use std::path::PathBuf;

use clap::Args;

use super::failure::{Failure, Outcome};
use super::{output, render};
use crate::diagnostic::SourceMap;
use crate::engine::Status;
use crate::record::Encoding;
use crate::tools::scaffold::{self, Request};

const EXAMPLES: &str = "\
Examples:
  pintail new people.csv --table people > people.tpt
  pintail new prices.csv --table shop.prices --key shop,item
  pintail new feed.csv --table orders --key id --operation op --newer changed_at";

/// Write a job that creates a table and loads a delimited file into it
///
/// The job goes to standard output. Its comments say what was assumed about the file.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The delimited file
    file: PathBuf,
    /// The table to create and load, as NAME or DATABASE.NAME
    #[arg(long, value_name = "NAME")]
    table: String,
    /// The columns that identify a row. A record then updates its row, or inserts it
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    key: Vec<String>,
    /// The column whose codes, such as I, U and D, say what to do with each record
    #[arg(long, value_name = "COLUMN", requires = "key")]
    operation: Option<String>,
    /// The date or version column by which a stale record is kept from changing its row
    #[arg(long, value_name = "COLUMN", requires = "key")]
    newer: Option<String>,
    /// What separates the fields, or TAB [default: judged from the file]
    #[arg(long, value_name = "TEXT")]
    delimiter: Option<String>,
    /// Whether the file has a header [default: judged from the file]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// The character set of the file
    #[arg(long, value_name = "NAME", env = "PINTAIL_ENCODING", default_value = "UTF8")]
    #[arg(value_parser = crate::environment::encoding)]
    encoding: Encoding,
}

impl Arguments {
    pub fn run(self, sources: &SourceMap) -> Outcome {
        let Self { file, table, key, operation, newer, delimiter, header, encoding } = self;
        let request = Request { file, table, key, operation, newer, delimiter, header, encoding };
        let job = scaffold::job(&request).map_err(Failure::mistake)?;
        output::write(job.script.as_bytes());
        job.doubts.iter().for_each(|doubt| render::report(sources, doubt));
        Ok(Status::Success)
    }
}
