//! Where Teradata refuses what Pintail runs, or reads a value in another way.
//!
//! Lint warns of these, `--as-teradata` acts on them, and `docs/compatibility.md` lists them.
//! `syntax/differences.rs` finds those that the text shows, `bind/differences.rs` those that take
//! names and types, and `plan/differences` those of loads. `engine/teradata.rs` refuses them.

use super::syntax::NOT_TERADATA;
use crate::diagnostic::{Diagnostic, Severity, Span, number};

struct Row {
    /// Teradata's error number, if one is known.
    number: Option<u16>,
    refused: &'static str,
    instead: &'static str,
    /// The lint rule that reports it under a name of its own.
    rule: Option<&'static str>,
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

macro_rules! differences {
    ($($name:ident: $($number:ident)?, $refused:literal, $instead:literal $(, $rule:literal)?;)+) => {
        /// What the database refuses.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Difference {
            $($name),+
        }

        const TABLE: &[Row] = &[$(Row {
            number: optional!($(number::$number)?),
            refused: $refused,
            instead: $instead,
            rule: optional!($($rule)?),
        }),+];
    };
}

differences! {
    BangEquals: SYNTAX_ERROR, "`!=`", "write `<>`";
    ReservedWord: EXPECTED_SOMETHING_ELSE, "a reserved word as a name", "put it in double quotes";
    ConditionAsValue: SYNTAX_ERROR, "a condition as a value", "write CASE WHEN .. THEN 1 ELSE 0 END";
    RowComparison: SYNTAX_ERROR, "a list of values that is compared with anything but a subquery", "compare the values one by one";
    SubqueryInWhen: ILLEGAL_WHEN, "EXISTS or IN with a subquery after WHEN", "join the table, and test for NULL";
    LikeOnNumber: LIKE_NEEDS_TEXT, "LIKE on a number", "CAST it to VARCHAR";
    Ntile: SYNTAX_ERROR, "NTILE", "compute it from ROW_NUMBER and COUNT";
    TopBesideClause: MISPLACED_TOP, "TOP beside DISTINCT, QUALIFY or SAMPLE", "take TOP from a derived table";
    TopInside: MISPLACED_TOP, "TOP in a subquery or a set operation", "put that SELECT in a derived table";
    OrderInside: SYNTAX_ERROR, "ORDER BY without TOP in a view, a subquery or any other inner query", "order the outermost SELECT";
    OrderByName: ORDER_BY_NEEDS_POSITION, "ORDER BY a name after a set operation", "give the column's position";
    SampleInSubquery: SAMPLE_IN_SUBQUERY, "SAMPLE in a subquery", "put that SELECT in a derived table";
    SampleInSetOperation: SAMPLE_IN_SET_OPERATION, "SAMPLE in a set operation", "put that SELECT in a derived table";
    WindowInSubquery: SYNTAX_ERROR, "a window function in a subquery", "put that SELECT in a derived table";
    OperandWithoutTable: STAR_WITHOUT_TABLE, "a SELECT with no table in a set operation", "add FROM (SELECT 1 AS x) AS one";
    OperandOverflow: NUMERIC_OVERFLOW, "a number in a set operation that the first SELECT's type cannot hold", "CAST the first SELECT's column to the wider type";
    NestedWith: INVALID_RECURSION, "WITH inside WITH or a subquery, and WITH RECURSIVE in a derived table", "move it to the start of the statement";
    GroupedRecursion: INVALID_RECURSION, "DISTINCT, GROUP BY, HAVING or QUALIFY in the step of a recursive table", "move it to the SELECT that reads the table";
    UnnamedColumn: SYNTAX_ERROR, "a column with no name in a derived table", "name it with AS";
    UnnamedStoredColumn: UNNAMED_COLUMN, "a column with no name in a view or a new table", "name it with AS";
    RepeatedColumn: DUPLICATE_COLUMN, "two columns of one name in a derived table", "rename one with AS";
    JoinInUpdate: SYNTAX_ERROR, "JOIN in the FROM of an UPDATE", "list the tables with commas, and join them in WHERE";
    MergeWithoutIndex: INVALID_MERGE, "a MERGE whose ON does not give each primary index column with `=`", "add the missing columns, or write an UPDATE and an INSERT";
    MergeChangesIndex: INVALID_MERGE, "a MERGE that updates a primary index column", "leave the column out of SET";
    UpsertWithoutIndex: UPSERT_OF_SEVERAL_ROWS, "UPDATE .. ELSE INSERT whose WHERE does not give each primary index column with `=`", "add the missing columns";
    UpsertChangesIndex: INVALID_UPSERT, "UPDATE .. ELSE INSERT that updates a primary index column", "leave the column out of SET";
    NullableKey: SYNTAX_ERROR, "PRIMARY KEY or UNIQUE on a column that is not NOT NULL", "add NOT NULL, or use a UNIQUE INDEX";
    VolatileRule: SYNTAX_ERROR, "DEFAULT, an identity, CHECK or REFERENCES in a volatile table", "leave it out";
    IndexOnLargeObject: INDEX_ON_LARGE_OBJECT, "an index on a CLOB or a BLOB", "index another column";
    WideIndex: TOO_MANY_INDEX_COLUMNS, "an index of more than 64 columns", "use fewer";
    DropColumnKeyword: EXPECTED_SOMETHING_ELSE, "the word COLUMN in ALTER TABLE .. DROP", "leave it out";
    MissingDatabase: NO_SUCH_DATABASE, "a database that was never created", "add CREATE DATABASE to the setup";
    AfterDefinition: ONLY_END_AFTER_DDL, "any statement but ET after DDL in one transaction", "give the DDL a transaction of its own", "ddl-not-last";
    UnloadableTable: TABLE_CANNOT_BE_LOADED, "Load into a view, or into a table with a secondary index, a foreign key or a large object", "add the index afterwards, or use Update", "unloadable-table";
    LoadExpression: EXPRESSION_IN_LOAD, "a computed value under Load", "derive it in the script, or use Update", "load-expression";
    MissingCondition: INVALID_LOAD_UPDATE, "an UPDATE or DELETE with no WHERE under Update", "give the primary index, or use a delete task";
    PartialIndex: INVALID_LOAD_UPDATE, "a WHERE without the whole primary index under Update", "add the missing columns, or use Stream", "partial-primary-index";
    OrInCondition: INVALID_LOAD_UPDATE, "OR in a WHERE under Update", "write a statement for each alternative", "or-in-where";
    IndexUpdated: INVALID_LOAD_UPDATE, "an update of a primary index column in a load", "leave the column out of SET", "primary-index-updated";
    ReadsOtherRows: INVALID_LOAD_UPDATE, "a join in a load, and a subquery under Load or Update or in an upsert", "load a staging table first", "reads-other-rows";
    DeleteTaskByKey: INVALID_LOAD_DELETE, "a delete task on a value of the unique primary index", "run a plain DELETE", "delete-task-by-key";
    UpsertKeyMismatch: INVALID_UPSERT, "an upsert that seeks one field and inserts another", "use the same field in both halves", "upsert-key-mismatch";
    MergeUnderUpdate: , "MERGE under Update", "write an upsert", "merge-under-update";
    ExtendedProtocol: , "a delete task, or several statements in a group, on a table that needs Update's extended protocol", "give each statement a group of its own", "extended-protocol";
    TooManyTargets: , "more than five tables under Update", "split the step", "too-many-targets";
}

/// What TPT refuses before any step starts: the lint rule that finds it, TPT's code if one is
/// known, and what it is.
const SCRIPTS: &[[&str; 3]] = &[
    ["function-in-select", "", "an SQL function or a cast in the script's own SELECT"],
    ["misplaced-serialize", "", "SERIALIZE outside Stream, or with several instances"],
    ["named-consumer-schema", "TPT03107", "a consumer's named schema beside several APPLY clauses"],
    ["option-order", "", "a group's options out of order, or repeated"],
    ["query-type-mismatch", "TPT02639", "an exported column whose type is not that of its schema"],
    ["reserved-word", "TPT02954", "a word that TPT reserves as a column's name"],
    ["too-many-clauses", "", "more than 32 APPLY clauses, or 1,024 groups"],
    ["typed-delimited-column", "TPT19108", "a column other than text in a Delimited schema"],
    ["undeclared-column", "TPT03278", "a derived column that no schema declares"],
    ["undeclared-override", "", "ATTR for an attribute that its operator does not declare"],
    ["used-before-defined", "", "a schema or an operator that is used above its definition"],
    ["wildcard-insert-off", "", "an INSERT with no values while WildcardInsert is off"],
];

/// What is read in two ways: the case, Pintail's way and Teradata's. Each is done where it
/// happens, by `value::Settings::as_teradata`.
const READINGS: &[[&str; 3]] = &[
    [
        "A comma in a number",
        "Only between groups of three digits; `1,5` is an error",
        "Anywhere before the point; `1,5` is 15, which counts as altered",
    ],
    ["Text in arithmetic, or compared with a number", "An exact decimal", "A FLOAT"],
    [
        "A date in ISO form",
        "Always read, whatever the FORMAT",
        "Only if it fits the FORMAT, with separators just where that has them",
    ],
    [
        "A number in a later SELECT of a UNION",
        "Widens the column",
        "Must fit the first SELECT's type, or overflows (2616)",
    ],
    ["BTEQ's report lines with no WIDTH stated", "Whole", "Cut to 75 characters"],
];

impl Difference {
    /// A warning, with the number of the error that Teradata would give.
    pub fn at(self, span: Span) -> Diagnostic {
        let Row { refused, instead, .. } = TABLE[self as usize];
        self.warning(format!("Teradata refuses {refused}"))
            .label(span, "Pintail takes this")
            .help(instead)
    }

    /// Like `at`, for a caller that can say more.
    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        let database_code = TABLE[self as usize].number;
        Diagnostic { database_code, ..Diagnostic::warning(&NOT_TERADATA, message) }
    }

    /// Whether TPT refuses a script in which this lint rule finds something.
    pub fn stops_script(rule: &str) -> bool {
        SCRIPTS.iter().any(|[own, ..]| *own == rule)
    }

    /// Makes an error of a warning about a difference, as `--as-teradata` does. Any other
    /// diagnostic stays as it is.
    pub fn enforce(found: &mut Diagnostic) {
        let rule = found.code.name;
        let is_listed = TABLE.iter().any(|row| row.rule == Some(rule)) || Self::stops_script(rule);
        if is_listed || found.code == &NOT_TERADATA {
            found.severity = Severity::Error;
        }
    }

    /// All three tables, in Markdown.
    pub fn tables() -> String {
        let line = |cells: &[&str]| format!("| {} |\n", cells.join(" | "));
        let head = |cells: &[&str]| line(cells) + &"|---".repeat(cells.len()) + "|\n";
        let named = |rule: &str| format!("`{rule}`");
        let mut text = head(&["The database refuses", "Error", "Instead", "Lint rule"]);
        for Row { number, refused, instead, rule } in TABLE {
            let number = number.map(|number| number.to_string()).unwrap_or_default();
            text += &line(&[refused, &number, instead, &rule.map(named).unwrap_or_default()]);
        }
        text += &format!("\n{}", head(&["TPT refuses", "Error", "Lint rule"]));
        text.extend(
            SCRIPTS.iter().map(|[rule, code, refused]| line(&[refused, code, &named(rule)])),
        );
        text += &format!("\n{}", head(&["Read in two ways", "By Pintail", "As Teradata"]));
        text.extend(READINGS.iter().map(|cells| line(cells)));
        text
    }
}
