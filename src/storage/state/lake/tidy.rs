//! Removes what is out of date from a lake's state, beside any number of running jobs.

use std::collections::HashSet;
use std::time::Duration;

use jiff::Timestamp;
use serde::de::IgnoredAny;

use super::groups::{self, Standing};
use super::{Key, Kind, Log, board, key_of, split};
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::Database;
use crate::storage::state::relation::Relation;
use crate::storage::state::schema::table;
use crate::value::{DataType, Value};

const DAY_MICROSECONDS: i64 = 24 * 60 * 60 * 1_000_000;

/// Forgets the jobs that have ended, and the history that is older than `days`. A file does this as
/// it goes. A job `is_unsettled` while it runs, or if it was killed after its last commit.
/// `later` is for tests.
pub fn tidy(
    database: &Database,
    days: u32,
    later: Duration,
    is_unsettled: impl Fn(&str) -> Result<bool>,
) -> Result<()> {
    let Some(log) = Log::of(database).filter(|log| log.exists()) else { return Ok(()) };
    let now = Timestamp::now().checked_add(later).map_err(Diagnostic::internal)?;
    board::expire(database, days)?;
    let mut ended = HashSet::new();
    for ending in endings(log)? {
        if !is_unsettled(&ending.0)? {
            ended.insert(ending);
        }
    }
    in_transaction(database, || {
        // A restart may have begun since, and cleared the sign of the kill.
        for (job, ..) in endings(log)?.iter().filter(|ending| ended.contains(ending)) {
            Kind::OF_JOB.into_iter().try_for_each(|kind| log.remove(kind, job, |_| true))?;
        }
        let kept = i64::from(days).saturating_mul(DAY_MICROSECONDS);
        expire_rejects(log, now.as_microsecond().saturating_sub(kept))
    })?;
    let Some(turn) = split::resting_turn(now) else { return Ok(()) };
    in_transaction(database, || {
        log.refresh_all();
        delete_old_revisions(database, turn)?;
        delete_orphans(log, &split::half("rejects", turn), Kind::RejectGroup)?;
        delete_orphans(log, &split::half("originals", turn), Kind::OriginalGroup)
    })
}

fn endings(log: Log<'_>) -> Result<Vec<(String, Key, u64)>> {
    log.refresh_all();
    log.list_with_owners(Kind::Ended, None)
}

/// The days of a group whose error table is gone count from when that is first seen here.
fn expire_rejects(log: Log<'_>, limit: i64) -> Result<()> {
    let is_expired =
        |it: &Standing| it.is_history && it.is_empty || it.retired.is_some_and(|time| time < limit);
    let (expired, kept): (Vec<_>, Vec<_>) = groups::list(log)?.into_iter().partition(is_expired);
    groups::remove(log, expired.iter().map(|it| it.group.id))?;
    let newly_gone = kept.iter().filter(|it| it.is_history && it.retired.is_none());
    groups::keep_as_history(log, newly_gone.map(|it| it.group.id))?;
    let scripts: HashSet<Key> =
        kept.iter().filter_map(|it| it.group.sender.script).map(key_of).collect();
    log.remove(Kind::Script, "", |key| !scripts.contains(&key))
}

/// A removal must stay for as long as the other half holds what it removes.
fn delete_old_revisions(database: &Database, turn: i64) -> Result<()> {
    let (log, half, parity) = (table("log"), split::half("log", turn), turn.rem_euclid(2));
    let delete = format!(
        "DELETE FROM {half} WHERE 2 * rowid + {parity} IN (
             SELECT rowid FROM {log} WHERE address NOTNULL WINDOW entry AS (PARTITION BY address)
             QUALIFY row_number() OVER (entry ORDER BY version DESC, value DESC NULLS FIRST) > 1
                 OR value ISNULL AND count(value) FILTER (rowid % 2 <> {parity}) OVER entry = 0)"
    );
    database.execute(&delete).map(drop)
}

/// Deletes the rows whose group, an entry of `kind`, is gone.
fn delete_orphans(log: Log<'_>, half: &str, kind: Kind) -> Result<()> {
    let groups = log.list::<IgnoredAny>(kind, "")?.into_iter();
    let ids = groups.map(|([id, _], _)| [Value::Integer(id.cast_signed())]);
    let groups = Relation::of(log.database, [("id", DataType::BigInt)], ids);
    let delete = format!("DELETE FROM {half} WHERE group_id NOT IN (SELECT id FROM {groups})");
    log.database.execute(&delete).map(drop)
}

fn in_transaction(database: &Database, work: impl FnOnce() -> Result<()>) -> Result<()> {
    database.begin()?;
    let outcome = work().and_then(|()| database.commit());
    database.rollback();
    outcome
}
