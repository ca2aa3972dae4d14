//! What can be wrong with SQL before any table is known.

crate::diagnostic::codes! {
    /// The text is not Teradata SQL.
    ///
    /// The message says what could have stood at the marked place. Inside a script's string, each
    /// quote of the SQL is written twice. ErrorList never excuses this: nothing runs.
    SYNTAX = "sql-syntax";
}
