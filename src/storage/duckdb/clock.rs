//! A fixed clock inside DuckDB, for the defaults and views that other clients have written.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Database;
use crate::diagnostic::Result;
use crate::value::{Clock, Random};

/// What the connections of one instance share under `--now`.
pub(super) struct FixedClock {
    now: Clock,
    random: Random,
    has_one_thread: AtomicBool,
}

impl FixedClock {
    pub fn new((now, random): (Clock, Random)) -> Self {
        Self { now, random, has_one_thread: AtomicBool::new(false) }
    }
}

impl Database {
    /// Temporary macros hide DuckDB's own functions, from this connection alone.
    pub(super) fn stop_clock(&self) -> Result<()> {
        let Some(FixedClock { now, .. }) = &self.instance.clock else { return Ok(()) };
        let [local, utc] = [now.local, now.utc].map(|it| format!("make_timestamp({it}::BIGINT)"));
        let instant = format!("make_timestamptz({}::BIGINT)", now.utc);
        let macros = [
            ("now get_current_timestamp transaction_timestamp", instant),
            ("current_date today", format!("{local}::DATE")),
            ("current_localtimestamp", local.clone()),
            ("current_localtime", format!("{local}::TIME")),
            ("get_current_time", format!("{utc}::TIME::TIMETZ")),
        ];
        let mut sql = format!("SELECT setseed({}::DOUBLE / 1000003);", now.utc % 1_000_003);
        for (names, value) in macros {
            sql.extend(
                names.split(' ').map(|it| format!("CREATE TEMP MACRO \"{it}\"() AS {value};")),
            );
        }
        self.execute(&sql).map(drop)
    }

    /// Threads would share the random numbers out in another way each time, so once some are
    /// wanted DuckDB keeps to one. `sql` is about to run.
    pub(super) fn keep_repeatable(&self, sql: &str) -> Result<()> {
        let Some(clock) = &self.instance.clock else { return Ok(()) };
        let draws = clock.random.is_in_use() || sql.contains("random()");
        if draws && !clock.has_one_thread.swap(true, Ordering::Relaxed) {
            self.execute("SET threads = 1")?;
        }
        Ok(())
    }
}
