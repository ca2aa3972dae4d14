//! The groups of options that several commands share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::output::{printable, shell_word};
use super::signals;
use crate::diagnostic::Result;
use crate::language::tpt::script::Variables;
use crate::record::Encoding;
use crate::storage::{Database, OpenOptions};

const DEFAULT_DATABASE: &str = "pintail.duckdb";

/// For the commands that need a database.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Database")]
pub struct DatabaseArguments {
    /// The DuckDB file
    #[arg(long = "db", id = "db", value_name = "FILE", env = "PINTAIL_DB")]
    #[arg(default_value = DEFAULT_DATABASE, global = true)]
    pub path: PathBuf,
    #[command(flatten)]
    pub open: OpenArguments,
}

impl DatabaseArguments {
    /// Opens the file if it exists, and says so if it does not.
    pub fn open_existing(&self, read_only: bool) -> Result<Option<Database>> {
        if !self.path.exists() {
            note!("{} does not exist; --db names the database", self.path.display());
            return Ok(None);
        }
        let options = OpenOptions { read_only, ..self.open.interruptible() };
        Database::open(&self.path, &options, waiting).map(Some)
    }

    /// A command for the user to type next, on the same database.
    pub fn suggest(&self, command: &str) -> String {
        let implied = std::env::var_os("PINTAIL_DB").unwrap_or_else(|| DEFAULT_DATABASE.into());
        if self.path.as_os_str() == implied {
            return format!("pintail {command}");
        }
        format!("pintail {command} --db {}", shell_word(&self.path.to_string_lossy()))
    }
}

/// For the commands that only look at a database, if there is one.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Database")]
pub struct OptionalDatabaseArguments {
    /// A DuckDB file that holds the tables to check against
    #[arg(long = "db", id = "db", value_name = "FILE", env = "PINTAIL_DB")]
    pub path: Option<PathBuf>,
    #[command(flatten)]
    pub open: OpenArguments,
}

impl OptionalDatabaseArguments {
    /// Opens the file for reading. A missing file counts as no database.
    pub fn open(&self) -> Result<Option<Database>> {
        let Some(path) = &self.path else { return Ok(None) };
        Database::open_to_read(path, &self.open.options(), waiting)
    }
}

#[derive(Args, Clone, Debug)]
pub struct OpenArguments {
    /// How long to wait while another process holds the database
    #[arg(long, value_name = "SECONDS", env = "PINTAIL_WAIT", value_parser = seconds)]
    #[arg(default_value = "600", global = true)]
    wait: Duration,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", env = "PINTAIL_THREADS", value_parser = threads, global = true)]
    threads: Option<NonZeroUsize>,
    /// The memory that DuckDB may use, such as 500MB or 2GB [default: 80% of all]
    #[arg(long, value_name = "SIZE", env = "PINTAIL_MEMORY_LIMIT", value_parser = size)]
    #[arg(global = true)]
    memory_limit: Option<u64>,
}

impl OpenArguments {
    /// Signals end the process as usual.
    pub fn options(&self) -> OpenOptions {
        OpenOptions {
            wait: self.wait,
            threads: self.threads.map(NonZeroUsize::get),
            memory_limit: self.memory_limit,
            ..OpenOptions::default()
        }
    }

    /// From now on a signal stops the work in an orderly way.
    pub fn interruptible(&self) -> OpenOptions {
        OpenOptions { cancel: signals::cancel_flag(), ..self.options() }
    }
}

/// What to pass as `on_wait`.
pub fn waiting(holder: &str) {
    note!("Waiting for the database, which is held by {}", printable(holder));
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Job variables")]
pub struct VariableArguments {
    /// Values for job variables, as in -u "File='a.csv', Limit=2". They beat those of -v
    #[arg(short = 'u', long = "variables", value_name = "ASSIGNMENTS")]
    pub given: Vec<String>,
    /// A file of job variables
    #[arg(short = 'v', long = "variables-file", value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl VariableArguments {
    /// In rising precedence, as `script::Options` takes them.
    pub fn read(&self) -> Result<Vec<Variables>> {
        let given = self.given.iter().map(|text| Ok(Variables::argument(text)));
        self.files.iter().map(|path| Variables::file(path)).chain(given).collect()
    }
}

/// How the text in data files is to be read.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Data")]
pub struct DataArguments {
    /// The character set of the data files, in place of the script's USING CHARACTER SET
    #[arg(long, value_name = "NAME", env = "PINTAIL_ENCODING", value_parser = encoding)]
    pub encoding: Option<Encoding>,
    /// Two-digit years below this are 20yy, and the others 19yy
    #[arg(long, value_name = "YY", env = "PINTAIL_CENTURY_BREAK", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=100))]
    pub century_break: u8,
}

pub fn encoding(name: &str) -> Result<Encoding, &'static str> {
    Encoding::named(name).ok_or("name a character set such as UTF8, UTF16 or windows-1252")
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.0..=CENTURY).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, such as 30 or 0.5")
}

fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    let threads = text.parse::<NonZeroUsize>().ok().filter(|threads| threads.get() <= 1024);
    threads.ok_or("give a number from 1 to 1024")
}

fn size(text: &str) -> Result<u64, &'static str> {
    const ADVICE: &str = "give a size with its unit, such as 500MB, 2GB or 1.5GiB";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).ok_or(ADVICE)?);
    let unit: u64 = match unit.to_ascii_lowercase().as_str() {
        "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "t" | "tb" => 1_000_000_000_000,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        "tib" => 1 << 40,
        _ => return Err(ADVICE),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| ADVICE)? * unit as f64;
    (1e6..1e18).contains(&bytes).then_some(bytes as u64).ok_or(ADVICE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_a_unit() {
        assert_eq!(size("500MB"), Ok(500_000_000));
        assert_eq!(size("1.5 GiB"), Ok(3 << 29));
        for wrong in ["500", "GB", "-1GB", "0GB", "2 furlongs", "1e99GB", ""] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
