//! The diagnostics of stored state.

crate::diagnostic::codes! {
    /// The `_pintail` schema was written by a newer Pintail, or changed by hand.
    ///
    /// Use the newer Pintail. Dropping the schema with another DuckDB client forgets all unfinished
    /// jobs and the details of rejects, and leaves every other table as it is.
    UNREADABLE_STATE = "unreadable-state";
}
