//! The diagnostics of a lake.

crate::diagnostic::codes! {
    /// The lake cannot be opened or created.
    ///
    /// `--db` must be `ducklake:postgres:` and a libpq connection string, for a PostgreSQL database
    /// that exists. A new lake also needs `--data-path`, which it then remembers.
    CANNOT_OPEN = "cannot-open-lake";
    /// Another process is writing to a table of the lake, and writers of one table take turns.
    ///
    /// Pintail waits for `--wait` seconds, 600 by default. `pintail status` shows what is running.
    LOCKED = "table-locked";
    /// A transaction on a lake could not go on beside another process's, and is undone.
    ///
    /// Two transactions waited for each other, or this one reached a table that had been changed
    /// since it began. That happens only to a table that its script does not name before the
    /// transaction starts, as in dynamic SQL, or beside another DuckLake client. Run it again.
    CONFLICT = "transaction-conflict";
    /// The connection to the lake's PostgreSQL server broke.
    ///
    /// The open transaction is undone, and committed work is kept. Run a job again to restart it.
    CONNECTION_LOST = "connection-lost";
    /// A transaction on a lake was open for more than a day, and is undone.
    ///
    /// The snapshots that DuckLake needs to judge its commit may have been expired since.
    TOO_OLD = "transaction-too-old";
    /// One of the DuckDB extensions that a lake needs cannot be installed or loaded.
    ///
    /// They are ducklake, postgres_scanner and, for an `s3://` data path, httpfs. DuckDB downloads
    /// them when a lake is first named. On a machine with no network, put DuckDB's signed files in
    /// `DIR/VERSION/PLATFORM/`, and name DIR with `--extension-dir`.
    MISSING_EXTENSION = "missing-extension";
}
