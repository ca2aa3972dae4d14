//! The state of writing one statement, and its way to Teradata's arithmetic.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::sql::Violation;
use crate::sql::bind::{Expression, Relation};
use crate::sql::catalog::Table;
use crate::value::DataType;

/// Conversions and operations that DuckDB leaves to Rust, as one function of its arguments.
pub struct Computation {
    /// Its parameters are the arguments.
    pub program: Expression,
    /// DuckDB must call it for exactly the rows that reach it, since it may fail or vary.
    pub volatile: bool,
    /// The column of the changed table that the value is for.
    pub column: Option<usize>,
}

/// Makes Rust code callable, and gives the SQL of each call.
pub trait Functions {
    fn compute(&mut self, computation: Computation, arguments: &[String]) -> Result<String>;
    /// A condition that is true where `program` would fail for these arguments.
    fn fails(&mut self, _program: Expression, arguments: &[String]) -> Result<String> {
        Ok(format!("pintail_fails({})", arguments.join(", ")))
    }
    /// A condition that is always true, and fails the statement where `condition` is false.
    fn require(&mut self, condition: &str, otherwise: Violation) -> Result<String>;
    /// The SQL of a parameter's value.
    fn parameter(&mut self, index: usize, data: &DataType) -> Result<String> {
        Ok(super::literal::parameter(index, data))
    }
    /// The SQL of the clock, which a statement that is to run has as a parameter or a literal.
    fn now(&mut self, _data: &DataType) -> Result<String> {
        Err(Diagnostic::internal("a statement was written without its time"))
    }
    /// A condition, tested once in each round of a recursion, that is false when it must stop.
    fn recursion_goes_on(&mut self, _rows: &str) -> Result<String> {
        Ok("true".to_owned())
    }
}

pub struct Emitter<'a> {
    pub(super) functions: &'a mut dyn Functions,
    /// The relations whose columns have their own names. All others have `c0`, `c1` and so on.
    pub(super) tables: HashMap<Relation, Arc<Table>>,
    pub(super) column: Option<usize>,
    /// Whether any SQL written so far can meet a fault.
    pub(super) fallible: bool,
    /// The SQL is for other clients, which attach the file under a name of their own.
    pub(super) portable: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(functions: &'a mut dyn Functions) -> Self {
        Self { functions, tables: HashMap::new(), column: None, fallible: false, portable: false }
    }

    pub(super) fn require(&mut self, condition: &str, otherwise: Violation) -> Result<String> {
        self.fallible = true;
        self.functions.require(condition, otherwise)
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
