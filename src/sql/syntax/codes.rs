//! What can be wrong with SQL before any table is known.

crate::diagnostic::codes! {
    /// The text is not Teradata SQL.
    ///
    /// The message says what could have stood at the marked place. Inside a script's string, each
    /// quote of the SQL is written twice. ErrorList never excuses this: nothing runs.
    SYNTAX = "sql-syntax";
    /// SQL or a table name still holds a mark such as `{{name}}`, `${name}` or `$(name)`.
    ///
    /// Neither TPT nor Pintail fills these in; some other program must, before the job runs.
    /// `lint` warns, and skips the checks that need the text.
    UNFILLED_PLACEHOLDER = "unfilled-placeholder";
    /// Pintail runs this SQL, and Teradata would refuse it, as it does `!=` or TOP beside DISTINCT.
    ///
    /// The warning has Teradata's error number. If the script will only ever run on Pintail, give
    /// `--allow not-teradata`. `--as-teradata` makes it an error, in lint and in a run.
    NOT_TERADATA = "not-teradata";
}
