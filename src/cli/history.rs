//! `pintail history`.

use clap::Args;

use super::arguments::{DatabaseFlags, Listing, note_if_missing, waiting};
use super::failure::CommandResult;
use super::output::{self, counted, grouped, hanging};
use super::table::{Align, Table};
use pintail::Status;
use pintail::saved::Run;

const EXAMPLES: &str = "\
Examples:
  pintail history --last 20
  pintail history nightly_orders
  pintail history --format json --db shop.duckdb";

/// How many earlier runs make the usual count, at the least and at the most.
const USUAL_RUNS: (usize, usize) = (3, 14);

/// List the runs of jobs, the latest first
///
/// One job's history also shows its failures and warnings, and marks a run that read less than
/// half or more than twice its usual number of records.
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A job's name, or a script's [default: all]
    job: Option<String>,
    /// Only this many runs
    #[arg(long, value_name = "N")]
    last: Option<usize>,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Listing::Table)]
    format: Listing,
    #[command(flatten)]
    settings: DatabaseFlags,
}

impl Arguments {
    pub fn run(self) -> CommandResult {
        let mut session = self.settings.session()?;
        note_if_missing(session.settings());
        let runs = session.history(self.job.as_deref(), waiting)?;
        let shown = &runs[..self.last.unwrap_or(usize::MAX).min(runs.len())];
        match (self.format, &self.job) {
            (Listing::Json, _) => output::json("runs", shown),
            (_, Some(_)) if runs.is_empty() => {
                note!(
                    "No job or script of that name has run; `{}` lists all.",
                    self.settings.suggest("history")
                );
            }
            _ if runs.is_empty() => note!("No job has run."),
            (_, None) => print_table(shown, "Job", |_, run| run.job.clone()),
            (_, Some(_)) => {
                print_table(shown, "Odd", |index, run| {
                    oddity(run, &runs[index + 1..]).unwrap_or_default()
                });
                shown.iter().for_each(print_remarks);
            }
        }
        Ok(Status::Success)
    }
}

/// `cell` fills the second column, which is headed `heading`.
fn print_table(runs: &[Run], heading: &str, cell: impl Fn(usize, &Run) -> String) {
    type Count = fn(&Run) -> u64;
    let counts: [(&str, Count); 7] = [
        ("Read", |run| run.read),
        ("Inserted", |run| run.inserted),
        ("Updated", |run| run.updated),
        ("Deleted", |run| run.deleted),
        ("Rejected", |run| run.rejected + run.bad),
        ("Written", |run| run.written),
        ("Warnings", |run| run.warnings.len() as u64 + run.more_warnings),
    ];
    let counts: Vec<_> =
        counts.iter().filter(|(_, count)| runs.iter().any(|run| count(run) > 0)).collect();
    let numbers = ["Status", "Seconds"].into_iter().chain(counts.iter().map(|(name, _)| *name));
    let columns = [("Started (UTC)", Align::Left), (heading, Align::Left)].into_iter();
    let mut table = Table::headed(
        columns.chain(numbers.map(|it| (it, Align::Right))).chain([("Files", Align::Left)]),
    );
    for (index, run) in runs.iter().enumerate() {
        let status = run.status.map_or("killed".to_owned(), |status| status.to_string());
        let seconds = run.seconds.map(|seconds| format!("{seconds:.1}")).unwrap_or_default();
        let cells = [started(run), cell(index, run), status, seconds].into_iter();
        table.row(
            cells.chain(counts.iter().map(|(_, count)| grouped(count(run)))).chain([files(run)]),
        );
    }
    output::write(table.to_string().as_bytes());
}

pub(super) fn started(run: &Run) -> String {
    format!("{:.19}", run.started.replace('T', " "))
}

fn files(run: &Run) -> String {
    match (run.files.as_slice(), run.more_files) {
        ([], _) => String::new(),
        ([only], 0) => only.name.clone(),
        ([first, others @ ..], more) => {
            format!("{} and {}", first.name, counted(others.len() as u64 + more, "other"))
        }
    }
}

/// How far the run is from the median of the good ones before it, if that is far.
fn oddity(run: &Run, earlier: &[Run]) -> Option<String> {
    let good = earlier.iter().filter(|run| matches!(run.status, Some(0 | 4)));
    let good: Vec<_> = good.take(USUAL_RUNS.1).collect();
    let usual = |count: fn(&Run) -> u64| {
        let mut counts: Vec<_> = good.iter().map(|run| count(run)).collect();
        counts.sort_unstable();
        counts.get(counts.len() / 2).copied().filter(|_| counts.len() >= USUAL_RUNS.0)
    };
    let (read, rejects) = (usual(|run| run.read)?, usual(|run| run.rejected + run.bad)?);
    if run.read * 2 < read || run.read > read * 2 {
        Some(format!("usually reads {}", grouped(read)))
    } else {
        (run.rejected + run.bad > rejects * 2)
            .then(|| format!("usually rejects {}", grouped(rejects)))
    }
}

fn print_remarks(run: &Run) {
    if run.failure.is_some() || !run.warnings.is_empty() {
        say!("\n{}", started(run));
    }
    run.failure.iter().for_each(|failure| say!("{}", hanging("  error: ", failure)));
    run.warnings.iter().for_each(|warning| say!("{}", hanging("  warning: ", &warning.message)));
}
