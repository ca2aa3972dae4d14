//! What only DuckDB can answer about the tables that other clients made.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::catalog::Table;
use crate::value::{Column, DataType};

#[derive(Debug, PartialEq)]
pub struct Question {
    pub table: Arc<Table>,
    pub subject: Subject,
    /// The columns whose values the answer depends on.
    pub columns: Vec<usize>,
    pub result: DataType,
    /// What it means when there is no answer.
    pub failure: Violation,
}

#[derive(Debug, PartialEq)]
pub enum Subject {
    /// The one column's value, as its DuckDB type would hold it.
    Cast,
    /// A DuckDB expression over the columns.
    Expression(String),
    /// A default, which may give another value each time. With a column, only where that is NULL.
    Default(String),
}

pub trait Oracle: Sync {
    /// Answers for `count` rows, and lists in order those that have no answer.
    fn answer(
        &self,
        question: &Question,
        arguments: Vec<Arc<Column>>,
        count: usize,
    ) -> Result<(Column, Vec<u32>)>;
}
