//! What can be wrong with a stored table.

crate::diagnostic::codes! {
    /// The Teradata definition of a table, a view or a database cannot be read.
    ///
    /// Either a newer Pintail wrote it, and you should upgrade, or it was edited. Deleting its row of
    /// `_pintail.definitions` with another DuckDB client leaves a plain DuckDB table with all its rows.
    /// In a lake, drop its view `_pintail.definition_ID` instead.
    /// In a file of format 1 it is in the table's comment, which `COMMENT ON TABLE t IS NULL` removes.
    UNREADABLE_METADATA = "unreadable-metadata";
    /// A name, a comment or a default holds a word that DuckLake keeps for itself.
    ///
    /// DuckLake replaces words such as `{SNAPSHOT_ID}` and `{DATA_PATH}` in all that it writes to its
    /// catalog, so the text would come back changed. No column's name may start with `_ducklake_internal_`.
    /// Only a lake has this limit.
    RESERVED_TEXT = "reserved-text";
    /// `pintail lake import` has copied nothing, since it cannot copy everything exactly.
    ///
    /// The file has an unfinished job, a name that the lake has too, a view that cannot be bound,
    /// a value that a lake would change, or a rule of another client's that only DuckDB enforces.
    CANNOT_IMPORT = "cannot-import";
    /// The rows of a table, or the objects in a database, stand in the way of a change to it.
    ///
    /// Examples are a new unique index on repeated values, and DROP DATABASE while tables remain.
    /// Nothing is changed.
    CHANGE_REFUSED = "change-refused";
}
