//! `pintail status`.

use clap::Args;
use serde::Serialize;

use super::arguments::{DatabaseFlags, Listing};
use super::failure::CommandResult;
use super::history::started;
use super::output::{self, counted};
use super::table::{Align, Table};
use pintail::Status;
use pintail::saved::{Progress, Run};

const EXAMPLES: &str = "\
Examples:
  pintail status --db shop.duckdb
  pintail status --format json";

/// Show the jobs that are running or waiting for the database
///
/// It answers at once, since it does not open a database file. A lake shows the jobs of every machine.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// How to print them
    #[arg(long, value_enum, default_value_t = Listing::Table)]
    format: Listing,
    #[command(flatten)]
    settings: DatabaseFlags,
}

#[derive(Serialize)]
struct Entry<'a> {
    job: &'a str,
    script: &'a str,
    state: &'static str,
    started: &'a str,
    #[serde(flatten)]
    progress: &'a Progress,
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        let running = self.settings.session()?.running()?;
        match self.format {
            Listing::Json => output::json("jobs", &running.iter().map(entry).collect::<Vec<_>>()),
            Listing::Table if running.is_empty() => note!("No job is running."),
            Listing::Table => print_table(&running),
        }
        Ok(Status::Success)
    }
}

fn entry((run, progress): &(Run, Progress)) -> Entry<'_> {
    let state = if progress.waiting_for.is_some() { "waiting" } else { "running" };
    Entry { job: &run.job, script: &run.script, state, started: &run.started, progress }
}

fn print_table(running: &[(Run, Progress)]) {
    let headings = ["Job", "Script", "Process", "Started (UTC)", "State", "Step", "Progress"];
    let mut table = Table::headed(headings.map(|heading| (heading, Align::Left)));
    for job in running {
        let Entry { job: name, script, state, progress, .. } = entry(job);
        let machine = progress.machine.as_ref().map(|machine| format!(" on {machine}"));
        let process = format!("{}{}", progress.process, machine.unwrap_or_default());
        table.row([
            name,
            script,
            &process,
            &started(&job.0),
            state,
            progress.step.as_deref().unwrap_or(""),
            &described(progress),
        ]);
    }
    output::write(table.to_string().as_bytes());
}

fn described(progress: &Progress) -> String {
    if let Some(holder) = &progress.waiting_for {
        return format!("the database is held by {holder}");
    }
    let share = progress
        .total_bytes
        .map(|total| format!("{}% read", progress.bytes.min(total) * 100 / total.max(1)));
    let records = (progress.records > 0).then(|| counted(progress.records, "record"));
    [records, share, progress.file.clone()].into_iter().flatten().collect::<Vec<_>>().join(", ")
}
