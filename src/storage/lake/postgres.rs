//! Speaks to the catalog's server directly, outside any transaction of the lake.

use std::thread;
use std::time::{Duration, Instant};

use super::POSTGRES;
use super::codes::CONNECTION_LOST;
use crate::diagnostic::{Diagnostic, Result};
use crate::storage::emit::text_literal;
use crate::storage::{Database, Rows};

/// How long a server may be out of reach when its answer decides what became of a job.
const PATIENCE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(100);

/// libpq and the server tell of a broken connection only in words.
const BROKEN: [&str; 9] = [
    "server closed the connection",
    "terminating connection",
    "no connection to the server",
    "connection to server",
    "Unable to connect to Postgres",
    "could not receive data from server",
    "could not send data to server",
    "SSL SYSCALL error",
    "SSL connection has been closed",
];
const UNANSWERED: [&str; 4] =
    ["Failed to execute query", "Failed to prepare", "COPY data", "header for COPY"];

impl Database {
    /// PostgreSQL's own SQL, in a transaction of its own. No signal stops it.
    pub(in crate::storage) fn postgres_query(&self, sql: &str) -> Result<Rows> {
        self.unwatched_connection()?.query(&query(sql))
    }

    /// Likewise, for one statement or several that return no rows.
    pub(in crate::storage) fn postgres_execute(&self, sql: &str) -> Result<()> {
        self.unwatched_connection()?.execute(&command(sql)).map(drop)
    }
}

/// Adds `key=value` to a connection string of either form.
pub(super) fn with_option(connection: &str, option: &str) -> String {
    if !["postgres://", "postgresql://"].iter().any(|scheme| connection.starts_with(scheme)) {
        return format!("{option} {connection}");
    }
    let joint = match connection.split_once('?') {
        None => "?",
        Some((_, "")) => "",
        Some(_) => "&",
    };
    format!("{connection}{joint}{option}")
}

/// DuckDB's SQL for a query that PostgreSQL runs.
pub(in crate::storage) fn query(sql: &str) -> String {
    format!("FROM postgres_query('{POSTGRES}', {})", text_literal(sql))
}

pub(super) fn command(sql: &str) -> String {
    format!("CALL postgres_execute('{POSTGRES}', {})", text_literal(sql))
}

/// Means the same whatever the server's `standard_conforming_strings`. It can hold no NUL.
pub(super) fn literal(text: &str) -> String {
    format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''").replace('\0', "\u{fffd}"))
}

/// Tries again while the server is away, for a time.
pub(super) fn patiently<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    let began = Instant::now();
    loop {
        match work() {
            Err(_) if began.elapsed() < PATIENCE => thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
}

pub(super) fn connection_lost(detail: &str) -> Diagnostic {
    let message = format!("the connection to the lake's catalog was lost{detail}");
    Diagnostic::error(&CONNECTION_LOST, message)
        .help("what was committed is kept; run the same command again to go on")
}

pub fn is_connection_lost(failure: &Diagnostic) -> bool {
    failure.code == &CONNECTION_LOST
}

/// A statement's failure, in plain words if the connection is to blame.
pub(in crate::storage) fn explained(failure: Diagnostic) -> Diagnostic {
    let message = &failure.message;
    let is_broken = |line: &&str| BROKEN.iter().any(|words| line.contains(words));
    // Sometimes they give no cause at all.
    let is_unanswered =
        UNANSWERED.iter().any(|words| message.contains(words)) && message.trim_end().ends_with(':');
    // DuckLake passes over a failed query of its own, and fails at the next.
    let is_passed_over = message.contains("from DuckLake: Current transaction is aborted");
    match message.lines().find(is_broken) {
        // Before the cause stands the statement.
        Some(line) => connection_lost(&format!(": {}", line.rsplit("\": ").next().unwrap_or(line))),
        None if is_unanswered || is_passed_over => connection_lost(""),
        None => failure,
    }
}
