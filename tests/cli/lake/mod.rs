//! Tests on a real DuckLake. They need the servers that `.ci/lake` starts, and are ignored otherwise.

pub mod server;

mod crowd;
mod failures;
mod importing;
mod opening;
mod operating;
mod proxy;
mod secrets;
mod state;
mod tables;
mod turns;

/// Adds each record to its key's total, so that a repeat or a loss shows.
const SUMS: &str = "('UPDATE t SET v = v + :v WHERE k = :k;', 'INSERT INTO t VALUES (:k, :v);') \
                    INSERT FOR MISSING UPDATE ROWS";
