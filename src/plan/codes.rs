//! What can be wrong with a job, in any language.

use crate::diagnostic::codes;

codes! {
    /// An access module names no bucket or object, or `--map` gives no folder for its bucket.
    ///
    /// Pintail reaches no cloud. It reads and writes a local folder in the bucket's place.
    UNMAPPED_BUCKET = "unmapped-bucket";
    /// A schema, a query and the branches of UNION ALL must agree on their columns.
    ///
    /// They are matched by position.
    SCHEMA_MISMATCH = "schema-mismatch";
    /// The operator does not run this kind of statement, or this many.
    ///
    /// Load and Inserter take one INSERT. Update and Stream take INSERT, UPDATE, DELETE and MERGE.
    /// The DDL operator takes whatever returns no rows. Export and Selector take queries.
    UNFIT_STATEMENT = "unfit-statement";
    /// An option does not fit its DML group or its operator.
    ///
    /// INSERT FOR MISSING UPDATE ROWS needs one UPDATE followed by one INSERT. EXTRA ROWS is for
    /// Stream alone.
    UNFIT_OPTION = "unfit-option";
    /// A statement changes a table that TargetTable does not list, or `$INSERT` has no table.
    WRONG_TARGET = "wrong-target";
    /// One table has two roles in a step, such as target and error table.
    TABLE_CLASH = "table-clash";
    /// An APPLY with no SELECT finishes a load that PauseAcq stopped, and there is none.
    NOT_PAUSED = "not-paused";
    /// Under `--shard`, a part of the script would be done once by each shard, or cannot be shared out.
    ///
    /// A shard is a TPT job that loads its share of a wildcard's or a file list's files into tables.
    /// It may drop its own error tables and create a missing target. Put all else in another job.
    CANNOT_SHARD = "cannot-shard";
    /// Under `--shard`, the result would depend on which shard comes first.
    ///
    /// That is so for updates, deletes and upserts, and for inserts that ignore a repeated key or
    /// need a parent row from the same job. If no two files concern the same row, as when they are split
    /// by key, say so with `--independent-files`. Nothing checks that claim.
    ORDER_MATTERS = "order-matters";
    /// A request ran ABORT or ROLLBACK, which ends it and undoes its transaction (3514).
    ABORTED = "aborted";
    /// The statements began a transaction with BT and never ended it, so its changes were undone.
    ///
    /// End the transaction with ET or COMMIT. In the DDL operator, that must be in the same step.
    UNENDED_TRANSACTION = "unended-transaction";
    /// BT or ET was sent in ANSI transaction mode, where only COMMIT and ROLLBACK end a transaction.
    NOT_IN_ANSI_MODE = "not-in-ansi-mode";
}
