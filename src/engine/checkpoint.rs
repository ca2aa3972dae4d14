//! Folds DuckDB's log into the file at the end of a large job.

use super::Report;
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::tables;

/// From this many records on, it takes a noticeable time.
const MANY_RECORDS: u64 = 20_000;
/// A target is compacted once this share of its stored rows is dead.
const DEAD_SHARE: f64 = 0.2;

/// Closing the database would do it too, but could neither report a failure nor be stopped.
pub(super) fn checkpoint(
    database: &Database,
    report: &Report,
    targets: &[TableName],
) -> Result<()> {
    let loads = || report.steps.iter().flat_map(|step| &step.loads);
    // A lake has no log, and its CHECKPOINT would expire snapshots under other jobs.
    if report.dry_run
        || database.is_lake()
        || loads().map(|load| load.sent).sum::<u64>() < MANY_RECORDS
    {
        return Ok(());
    }
    let tallies = loads().flat_map(|load| &load.statements).map(|statement| statement.tally);
    // Left alone, DuckDB rewrites the table's end after every change feed, to gain next to nothing.
    // Such feeds keep adding dead rows, so the day for compacting comes.
    if tallies.map(|tally| tally.rows_updated + tally.rows_deleted).sum::<u64>() >= MANY_RECORDS {
        let shares = targets
            .iter()
            .map(|target| tables::dead_share(database, target))
            .collect::<Result<Vec<_>>>()?;
        let largest = shares.into_iter().fold(0.0, f64::max);
        if largest > 0.0 && largest < DEAD_SHARE {
            database.execute("SET max_vacuum_tasks = 0")?;
        }
    }
    database.execute("CHECKPOINT").map(drop)
}
