//! `pintail jobs`.

use clap::{Args, Subcommand};

use super::arguments::{DatabaseFlags, note_if_missing, waiting};
use super::failure::{CommandResult, Failure};
use super::output::{self, counted, grouped, printable};
use super::table::{Align, Table};
use pintail::explain::UNKNOWN_JOB;
use pintail::saved::Access;
use pintail::{Diagnostic, Status};

const EXAMPLES: &str = "\
Examples:
  pintail jobs --db shop.duckdb
  pintail jobs forget nightly_orders --db shop.duckdb";

/// List the jobs that have started and not ended
///
/// Running such a job again restarts it.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    settings: DatabaseFlags,
}

#[derive(Subcommand)]
enum Action {
    /// Forget an unfinished job, so that its next run starts from the beginning
    ///
    /// Its log and work tables and its empty error tables are dropped. What it has committed
    /// stays, and so do error tables that have rows.
    Forget {
        /// The job's name, as `pintail jobs` lists it
        name: String,
    },
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        match &self.action {
            Some(Action::Forget { name }) => self.forget(name),
            None => self.list(),
        }
        .map(|()| Status::Success)
    }

    fn list(&self) -> CommandResult<()> {
        let mut session = self.settings.session()?;
        note_if_missing(session.settings());
        let (jobs, paused) = match session.saved_state(Access::Read, waiting)? {
            Some(saved) => (saved.unfinished_jobs()?, saved.paused_loads()?),
            None => Default::default(),
        };
        for load in paused {
            let (records, target) = (counted(load.records, "record"), load.targets[0].to_string());
            note!("PauseAcq keeps {records} for {}.", printable(&target));
        }
        if jobs.is_empty() {
            note!("No job is unfinished.");
            return Ok(());
        }
        for (run, _) in session.running()? {
            if jobs.iter().any(|job| job.name == run.job) {
                note!("Job {} is running now.", printable(&run.job));
            }
        }
        let mut table = Table::headed([
            ("Job", Align::Left),
            ("Steps done", Align::Right),
            ("In step", Align::Left),
            ("Committed", Align::Right),
            ("Last commit", Align::Left),
        ]);
        for job in jobs {
            let (steps, records) = (job.finished_steps.to_string(), grouped(job.committed_records));
            let updated = format!("{:.16} UTC", job.updated);
            table.row([job.name, steps, job.step.unwrap_or_default(), records, updated]);
        }
        output::write(table.to_string().as_bytes());
        Ok(())
    }

    fn forget(&self, name: &str) -> CommandResult<()> {
        let mut session = self.settings.session()?;
        if !session.forget(name, waiting)? {
            let database = session.settings().database();
            let message = format!("{database} has no unfinished job named `{name}`");
            let help = format!("`{}` lists the unfinished jobs", self.settings.suggest("jobs"));
            return Err(Failure::mistake(Diagnostic::error(&UNKNOWN_JOB, message).help(help)));
        }
        note!("Forgot job {}. Its next run starts from the beginning.", printable(name));
        Ok(())
    }
}
