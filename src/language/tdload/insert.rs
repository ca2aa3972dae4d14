//! The fields of a file, as an InsertStmt implies them.

use indexmap::IndexSet;

use crate::sql::catalog::Table;
use crate::sql::syntax::lexer::tokens;

/// Teradata's limit on the columns of a table.
const MOST_FIELDS: usize = 2048;

/// None if the file has the table's columns, as when the statement uses only their names.
///
/// `?` and `:COL3` go by position. Other names are the fields in the order of their first use.
pub(super) fn fields(statement: &str, table: &Table) -> Option<Vec<String>> {
    let tokens: Vec<_> = tokens(statement).map(|token| token.text).collect();
    let after_colon = tokens.windows(2).filter(|pair| pair[0] == ":");
    let names: IndexSet<_> =
        after_colon.map(|pair| pair[1].trim_matches('"').to_ascii_uppercase()).collect();
    let numbered = |count: usize| (1..=count).map(|number| format!("COL{number}")).collect();
    let marks = tokens.iter().filter(|token| **token == "?").count();
    if marks > 0 {
        return Some(numbered(marks));
    }
    if names.iter().all(|name| table.column_named(name).is_some()) {
        return None;
    }
    let position =
        |name: &String| name.strip_prefix("COL")?.parse().ok().filter(|at| *at <= MOST_FIELDS);
    let positions: Option<Vec<usize>> = names.iter().map(position).collect();
    Some(match positions.and_then(|positions| positions.into_iter().max()) {
        Some(last) => numbered(last),
        None => names.into_iter().collect(),
    })
}
