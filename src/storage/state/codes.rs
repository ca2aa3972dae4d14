//! The diagnostics of stored state.

crate::diagnostic::codes! {
    /// The `_pintail` schema was written by a newer Pintail, or changed by hand.
    ///
    /// Use the newer Pintail. Dropping the schema with another DuckDB client forgets all unfinished
    /// jobs and the details of rejects, and leaves every other table as it is.
    UNREADABLE_STATE = "unreadable-state";
    /// Tables of this name in several databases have rejects. Write the name as `database.table`.
    AMBIGUOUS_TABLE = "ambiguous-reject-table";
    /// The rejects come from inputs that differ in format or character set, so no one file can
    /// hold them as they stood. Export one table at a time.
    MIXED_FORMATS = "mixed-reject-formats";
}
