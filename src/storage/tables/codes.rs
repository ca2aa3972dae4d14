//! What can be wrong with a stored table.

crate::diagnostic::codes! {
    /// The comment in which Pintail keeps a table's Teradata definition cannot be read.
    ///
    /// Either a newer Pintail wrote it, and you should upgrade, or it was edited. Removing it with
    /// another DuckDB client (`COMMENT ON TABLE t IS NULL`) leaves a plain DuckDB table with all its rows.
    UNREADABLE_METADATA = "unreadable-metadata";
    /// The rows of a table, or the objects in a database, stand in the way of a change to it.
    ///
    /// Examples are a new unique index on repeated values, and DROP DATABASE while tables remain.
    /// Nothing is changed.
    CHANGE_REFUSED = "change-refused";
}
