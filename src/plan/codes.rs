//! What can be wrong with a script that parses.

use crate::diagnostic::codes;

codes! {
    /// The script uses an operator, a template or a schema that it does not define.
    UNDEFINED_NAME = "undefined-name";
    /// Two schemas, operators, steps or columns have one name.
    DUPLICATE_NAME = "duplicate-name";
    /// The words after TYPE name no kind of operator.
    UNKNOWN_OPERATOR_TYPE = "unknown-operator-type";
    /// An operator stands where its kind cannot.
    ///
    /// Producers follow FROM and consumers follow TO. DDL and OS COMMAND are alone in their step,
    /// with no SELECT.
    MISPLACED_OPERATOR = "misplaced-operator";
    /// The number in `[n]` is not a count of instances from 1 to 1,000.
    BAD_INSTANCES = "bad-instances";
    /// Nothing says which fields a producer's records have.
    ///
    /// Name a schema in the operator's definition, or pass one to the template, as in
    /// `$FILE_READER(s)`. Without one, a reader takes the columns of the table that it feeds.
    MISSING_SCHEMA = "missing-schema";
    /// A schema, a query and the branches of UNION ALL must agree on their columns.
    ///
    /// They are matched by position.
    SCHEMA_MISMATCH = "schema-mismatch";
    /// A schema or a SELECT list has a column that cannot be made.
    ///
    /// A computed value needs a name, given with AS. METADATA takes FILENAME or JOBID.
    BAD_COLUMN = "bad-column";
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
    /// SQL or a table name still holds a mark such as `{{name}}`, `${name}` or `$(name)`.
    ///
    /// Neither TPT nor Pintail fills these in; some other program must, before the job runs.
    /// `lint` warns, and skips the checks that need the text.
    UNFILLED_PLACEHOLDER = "unfilled-placeholder";
}
