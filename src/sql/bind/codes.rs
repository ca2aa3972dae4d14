//! What can be wrong with SQL that parses.

use crate::diagnostic::codes;

codes! {
    /// The statement names a table or a view that does not exist (3807).
    ///
    /// A name without a database is looked for in the operator's WorkingDatabase, or else in
    /// `main`. To let a DDL step go on when it drops a missing table, put '3807' in ErrorList.
    MISSING_TABLE = "missing-table";
    /// The statement names a table that the script does not create, and no database was given.
    /// Or a placeholder hides a part of it.
    ///
    /// This is no mistake: the statement just cannot be checked. Give `--db` to check it.
    UNSEEN_TABLE = "unseen-table";
    /// CREATE or RENAME uses the name of a table (3803) or a view (3804) that exists.
    ///
    /// Drop it first, or put the number in the DDL operator's ErrorList to keep what is there.
    OBJECT_EXISTS = "object-exists";
    /// A definition contradicts itself, or the object that it changes.
    ///
    /// Examples are two columns of one name, DROP TABLE on a view, and dropping an index's column.
    INVALID_DEFINITION = "invalid-definition";
    /// No table of the statement has a column of this name (5628, 3810).
    UNKNOWN_COLUMN = "unknown-column";
    /// A name could mean more than one column or table (3809, 3868).
    ///
    /// Write the table's name or alias before a column, and give each use of a table its own alias.
    AMBIGUOUS_NAME = "ambiguous-name";
    /// `:name` must be a field of the records that the operator receives (3857).
    UNKNOWN_INPUT_FIELD = "unknown-input-field";
    /// EXEC, CALL or DDL names a macro (3824), a procedure (5495) or a function (5589) that does not exist.
    MISSING_ROUTINE = "missing-routine";
    /// A macro or a procedure has no parameter or variable of this name in reach.
    UNKNOWN_VARIABLE = "unknown-variable";
    /// Two lists that are matched by position differ in length.
    ///
    /// An INSERT needs one value for each column, the operands of UNION need the same number of
    /// columns, and a subquery needs one column for each value that it is compared with.
    LIST_LENGTH = "list-length";
    /// A column is assigned twice, cannot be assigned, or is NOT NULL and gets no value (3811).
    BAD_ASSIGNMENT = "bad-assignment";
    /// Only a table can be changed, or a view that shows rows of one table as they are (3823).
    NOT_WRITABLE = "not-writable";
    /// A grouped query uses a column that is neither in GROUP BY nor inside an aggregate (3504).
    UNGROUPED_COLUMN = "ungrouped-column";
    /// A part of a statement stands where SQL does not allow it, such as SUM in WHERE.
    MISPLACED_SQL = "misplaced-sql";
    /// A value's type does not suit the place where it is used. CAST it to a type that does.
    UNSUITABLE_TYPE = "unsuitable-type";
    /// With its views and aliases written out, the statement is past a limit of size or nesting.
    ///
    /// Split it, and keep the intermediate results in tables.
    STATEMENT_TOO_COMPLEX = "statement-too-complex";
}
