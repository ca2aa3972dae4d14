//! `pintail lake`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};

use super::arguments::{DatabaseFlags, waiting};
use super::failure::{CommandResult, Failure};
use super::output::{self, counted, grouped, printable};
use super::table::{Align, Table};
use pintail::lake::{Retention, is_refusal};
use pintail::settings::SETTINGS;
use pintail::{Diagnostic, Status};

const EXAMPLES: &str = "\
Examples:
  export PINTAIL_DB='ducklake:postgres:host=db dbname=lake'
  pintail lake import shop.duckdb --data-path /mnt/lake
  pintail lake maintain --keep-snapshots 14";

/// Move a database file into a lake, or keep a lake tidy
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    settings: DatabaseFlags,
}

#[derive(Subcommand)]
enum Action {
    /// Merge small files, expire old snapshots and delete unused files, beside running jobs
    Maintain {
        /// How long past states of the lake stay readable, at least 2
        #[arg(long, value_name = "DAYS", default_value = "7", value_parser = Retention::parse)]
        keep_snapshots: Retention,
        /// How long to keep past runs, and the rejects of dropped error tables [default: 400] [env: PINTAIL_KEEP_HISTORY]
        #[arg(long, value_name = "DAYS")]
        keep_history: Option<String>,
    },
    /// Copy all that a database file holds into the lake, in one transaction
    Import {
        /// The DuckDB file, which is only read
        file: PathBuf,
    },
}

impl Arguments {
    pub fn run(mut self) -> CommandResult {
        match &self.action {
            Action::Maintain { keep_snapshots, keep_history } => {
                let setting = SETTINGS.iter().find(|setting| setting.key == "keep_history");
                self.settings.0.extend(setting.zip(keep_history.clone()));
                self.maintain(*keep_snapshots)
            }
            Action::Import { file } => self.import(file),
        }
        .map(|()| Status::Success)
    }

    fn maintain(&self, retention: Retention) -> CommandResult<()> {
        let done = self.settings.session()?.maintain_lake(retention, waiting).map_err(weighed)?;
        let files = |count| counted(count, "file");
        say!("Rewrote {} with many deleted rows.", files(done.rewritten.read));
        say!("Merged {} into {}.", files(done.merged.read), grouped(done.merged.written));
        say!("Expired {}.", counted(done.expired_snapshots, "snapshot"));
        say!(
            "Deleted {} and {}.",
            counted(done.old_files, "old file"),
            counted(done.orphans, "orphan")
        );
        if done.unknown_files > 0 {
            say!(
                "Left {} under the data path that the lake does not know.",
                files(done.unknown_files)
            );
        }
        for table in done.busy {
            say!("Skipped {}, which a job is writing.", printable(&table));
        }
        Ok(())
    }

    fn import(&self, file: &Path) -> CommandResult<()> {
        let done = self.settings.session()?.import_file(file, waiting).map_err(weighed)?;
        let mut table = Table::headed([("Table", Align::Left), ("Rows", Align::Right)]);
        done.tables.iter().for_each(|(name, rows)| table.row([name.clone(), grouped(*rows)]));
        output::write(table.to_string().as_bytes());
        let [tables, views, routines] =
            [(done.tables.len(), "table"), (done.views, "view"), (done.routines, "routine")]
                .map(|(count, noun)| counted(count as u64, noun));
        say!("Imported {tables}, {views} and {routines}.");
        for object in done.left_out {
            say!("Left out the {}.", printable(&object));
        }
        Ok(())
    }
}

fn weighed(failure: Diagnostic) -> Failure {
    if is_refusal(&failure) { Failure::mistake(failure) } else { failure.into() }
}
