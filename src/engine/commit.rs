//! Transactions, and the points between which a crash must do no harm.

use crate::diagnostic::Result;
use crate::storage::Database;

/// Commits `work`, or undoes it if it fails.
pub(super) fn transaction<T>(database: &Database, work: impl FnOnce() -> Result<T>) -> Result<T> {
    database.begin()?;
    let outcome = work().and_then(|value| commit(database).map(|()| value));
    database.rollback();
    outcome
}

pub(super) fn commit(database: &Database) -> Result<()> {
    lasting_change(|| database.commit())
}

/// Makes a change that a crash cannot undo. In a debug build, tests can stop on either side of it.
pub(super) fn lasting_change<T>(change: impl FnOnce() -> T) -> T {
    super::knobs::stop_point();
    let outcome = change();
    super::knobs::stop_point();
    outcome
}
