//! The diagnostics of the database.

crate::diagnostic::codes! {
    /// The database file cannot be opened or created.
    ///
    /// `--db` or PINTAIL_DB must name a DuckDB file, or a new file in a folder that exists.
    CANNOT_OPEN = "cannot-open-database";
    /// Another process holds the database file, and DuckDB allows one at a time.
    ///
    /// Pintail waits for `--wait` seconds, 600 by default. Close the other client, or wait longer.
    LOCKED = "database-locked";
    /// DuckDB refused a statement. The open transaction is undone, and committed work is kept.
    FAILED = "database-failure";
    /// Ctrl-C or SIGTERM stopped the command. Run a job again to restart it.
    INTERRUPTED = "interrupted";
}
