//! `pintail new`.

use std::path::PathBuf;

use clap::Args;

use super::arguments::{DatabaseFlags, waiting};
use super::failure::{CommandResult, Failure};
use super::{output, render};
use pintail::files::{DateOrder, DecimalMark, HEADING_LINES};
use pintail::scaffold::{self, Choices, Escape, OddRecords, Quote, StatedType};
use pintail::{Encoding, Session, SourceMap, Status};

const EXAMPLES: &str = "\
Examples:
  pintail new people.csv --table people > people.tpt
  pintail new prices.csv --table shop.prices --key shop,item
  pintail new feed.csv --table orders --key id --operation op --newer changed_at
  pintail new bank.csv --table bank --date-order dmy --decimal comma --type account=TEXT";

/// Write a job that creates a table and loads a delimited, JSON Lines or Parquet file into it
///
/// The job goes to standard output. It stores each value exactly, or sets its record aside. Where
/// the file can be read in two ways, the command ends with status 8 and names the option to pass.
/// If --db has the table, the job adds and widens its columns as the file needs.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The file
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
    /// The mark around values: double, single, none, or the mark itself [default: judged from the file]
    #[arg(long, value_name = "MARK")]
    quote: Option<Quote>,
    /// What escapes a quote: backslash, none if it is doubled, or a mark [default: judged from the file]
    #[arg(long, value_name = "MARK")]
    escape: Option<Escape>,
    /// How many lines of titles come before the header or the first record [default: judged from the file]
    #[arg(long, value_name = "LINES", value_parser = clap::value_parser!(u64).range(..HEADING_LINES))]
    skip: Option<u64>,
    /// Whether the file has a header [default: judged from the file]
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// Whether to load a row of units or totals, or to set it aside [default: ask if there is one]
    #[arg(long, value_name = "load|aside")]
    odd_records: Option<OddRecords>,
    /// The order of day, month and year in a date like 03/04/2025 [default: judged from the file]
    #[arg(long, value_name = "dmy|mdy|ymd", value_parser = date_order)]
    date_order: Option<DateOrder>,
    /// The mark before a fraction [default: judged from the file]
    #[arg(long, value_name = "point|comma", value_parser = decimal_mark)]
    decimal: Option<DecimalMark>,
    /// A column's type in Teradata SQL, or TEXT. May be repeated [default: judged from its values]
    #[arg(long = "type", value_name = "COLUMN=TYPE")]
    types: Vec<StatedType>,
    /// The character set of the file [default: UTF8]
    #[arg(long, value_name = "NAME", value_parser = pintail::settings::encoding)]
    encoding: Option<Encoding>,
    #[command(flatten)]
    settings: DatabaseFlags,
}

impl Arguments {
    pub fn run(self, sources: &SourceMap) -> CommandResult {
        let mut session = Session::new(self.settings.environment()?);
        let environment = session.environment();
        let choices = Choices {
            file: self.file,
            table: self.table,
            key: self.key,
            operation: self.operation,
            newer: self.newer,
            delimiter: self.delimiter,
            quote: self.quote,
            escape: self.escape,
            header: self.header,
            skip: self.skip,
            odd_records: self.odd_records,
            date_order: self.date_order,
            decimal_mark: self.decimal,
            types: self.types,
            encoding: self.encoding.or(environment.settings.encoding).unwrap_or_default(),
            year: environment.now().year().unsigned_abs(),
        };
        let job = scaffold::job(&choices, &mut session, waiting).map_err(Failure::mistake)?;
        output::write(job.script.as_bytes());
        job.doubts.iter().for_each(|doubt| render::report(sources, doubt));
        Ok(Status::Success)
    }
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    let is_named = |order: &DateOrder| order.name().eq_ignore_ascii_case(text);
    DateOrder::ALL.into_iter().find(is_named).ok_or("write dmy, mdy or ymd")
}

fn decimal_mark(text: &str) -> Result<DecimalMark, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "point" | "dot" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("write point or comma"),
    }
}
