//! The diagnostics of a lake.

crate::diagnostic::codes! {
    /// The lake cannot be opened or created.
    ///
    /// `--db` must be `ducklake:postgres:` and a libpq connection string, for a PostgreSQL database
    /// that exists. A new lake also needs `--data-path`, which it then remembers.
    CANNOT_OPEN = "cannot-open-lake";
    /// One of the DuckDB extensions that a lake needs cannot be installed or loaded.
    ///
    /// They are ducklake, postgres_scanner and, for an `s3://` data path, httpfs. DuckDB downloads
    /// them when a lake is first named. On a machine with no network, put DuckDB's signed files in
    /// `DIR/VERSION/PLATFORM/`, and name DIR with `--extension-dir`.
    MISSING_EXTENSION = "missing-extension";
}
