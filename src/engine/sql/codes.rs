//! Why a table refuses a statement.

use crate::diagnostic::codes;

codes! {
    /// A new row breaks a rule of its table, so the whole statement changed nothing.
    ///
    /// The rule is NOT NULL (3604), a CHECK (5317), a foreign key (2700), or the DuckDB type of a
    /// column that another client made.
    BROKEN_CONSTRAINT = "broken-constraint";
    /// A new row repeats a unique key (2801, 2803), or a whole row of a SET table (2802).
    ///
    /// Text is compared without trailing blanks, and without case unless the column is
    /// CASESPECIFIC. NULL equals NULL. The whole statement changed nothing.
    DUPLICATE = "duplicate";
    /// An ABORT or a ROLLBACK with a message (3513) or with only a condition (3514) took effect.
    ///
    /// The script itself asked for this. The whole transaction is undone.
    ABORT_RAISED = "abort-raised";
    /// One row was expected and there were several.
    ///
    /// A subquery that stands for a value gave more than one row (3669), or more than one source
    /// row matched a row that UPDATE or MERGE was to change (7547).
    SEVERAL_ROWS = "several-rows";
}
