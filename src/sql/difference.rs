//! Where Teradata refuses SQL that Pintail runs.
//!
//! `syntax/differences.rs` finds those that the text shows, and `bind/differences.rs` the others.

use super::syntax::NOT_TERADATA;
use crate::diagnostic::{Diagnostic, Span, number};

macro_rules! differences {
    ($($name:ident: $number:ident, $refused:literal, $help:literal;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Difference {
            $($name),+
        }

        /// Teradata's error number, what it refuses, and what to write instead.
        const TABLE: &[(u16, &str, &str)] = &[$((number::$number, $refused, $help)),+];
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
    UpsertWithoutIndex: INVALID_UPSERT, "UPDATE .. ELSE INSERT whose WHERE does not give each primary index column with `=`", "add the missing columns";
    UpsertChangesIndex: INVALID_UPSERT, "UPDATE .. ELSE INSERT that updates a primary index column", "leave the column out of SET";
    NullableKey: SYNTAX_ERROR, "PRIMARY KEY or UNIQUE on a column that is not NOT NULL", "add NOT NULL, or use a UNIQUE INDEX";
    VolatileRule: SYNTAX_ERROR, "DEFAULT, an identity, CHECK or REFERENCES in a volatile table", "leave it out";
    IndexOnLargeObject: INDEX_ON_LARGE_OBJECT, "an index on a CLOB or a BLOB", "index another column";
    WideIndex: TOO_MANY_INDEX_COLUMNS, "an index of more than 64 columns", "use fewer";
    DropColumnKeyword: EXPECTED_SOMETHING_ELSE, "the word COLUMN in ALTER TABLE .. DROP", "leave it out";
}

impl Difference {
    /// A warning, with the number of the error that Teradata would give.
    pub fn at(self, span: Span) -> Diagnostic {
        let (number, refused, help) = TABLE[self as usize];
        Diagnostic::warning(&NOT_TERADATA, format!("Teradata refuses {refused}"))
            .database_code(number)
            .label(span, "Pintail takes this")
            .help(help)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_difference() {
        let page = include_str!("../../docs/sql.md");
        for (number, refused, help) in super::TABLE {
            let row = format!("| {refused} | {number} | {help} |\n");
            assert!(page.contains(&row), "docs/sql.md lacks {row}");
        }
    }
}
