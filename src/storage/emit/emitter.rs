//! The state of writing one statement, and its way to Teradata's arithmetic.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::sql::bind::{Expression, Relation};
use crate::sql::catalog::Table;
use crate::value::Value;

/// Conversions and operations that DuckDB leaves to Rust, as one function of its arguments.
pub struct Computation {
    /// Its fields are the arguments.
    pub program: Expression,
    /// DuckDB must call it for exactly the rows that reach it, since it may fail or vary.
    pub volatile: bool,
    /// The column of the changed table that the value is for.
    pub column: Option<usize>,
}

/// Makes Rust code callable, and gives the SQL of each call.
pub trait Functions {
    fn compute(&mut self, computation: Computation, arguments: &[String]) -> Result<String>;
    /// A condition that fails the statement if a subquery has `count` rows and that is several.
    fn one_row_at_most(&mut self, count: &str) -> Result<String>;
    /// A condition, tested once in each round of a recursion, that is false when it must stop.
    fn recursion_goes_on(&mut self, _rows: &str) -> Result<String> {
        Ok("true".to_owned())
    }
}

pub struct Emitter<'a> {
    pub(super) functions: &'a mut dyn Functions,
    /// Without a record, its fields are written as parameters.
    pub(super) fields: Option<&'a [Value<'a>]>,
    /// The relations whose columns have their own names. All others have `c0`, `c1` and so on.
    pub(super) tables: HashMap<Relation, Arc<Table>>,
    pub(super) column: Option<usize>,
    /// Whether any SQL written so far can meet a fault.
    pub(super) fallible: bool,
    /// The SQL is for other clients, which attach the file under a name of their own.
    pub(super) portable: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(functions: &'a mut dyn Functions, fields: Option<&'a [Value<'a>]>) -> Self {
        Self {
            functions,
            fields,
            tables: HashMap::new(),
            column: None,
            fallible: false,
            portable: false,
        }
    }
}

pub(super) fn alias(relation: Relation) -> String {
    format!("r{}", relation.0)
}

pub(super) fn list(items: impl IntoIterator<Item = String>) -> String {
    joined(items, ", ")
}

pub(super) fn joined(items: impl IntoIterator<Item = String>, separator: &str) -> String {
    items.into_iter().collect::<Vec<_>>().join(separator)
}

/// A select list that calls its values `c0`, `c1` and so on.
pub(super) fn numbered(values: impl IntoIterator<Item = String>) -> String {
    list(values.into_iter().enumerate().map(|(index, value)| format!("{value} AS c{index}")))
}
