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

impl Question {
    /// The rows whose number has more digits than DuckDB's four-byte FLOAT keeps.
    pub(super) fn rounded(&self, given: &Column, answers: &Column) -> Vec<u32> {
        if self.subject != Subject::Cast || self.result != DataType::Float {
            return Vec::new();
        }
        let is_rounded = |row: &u32| {
            let [given, kept] = [given, answers].map(|it| it.get(*row as usize).as_float());
            // 0.1 is no binary fraction, but it reads back as it was written.
            given.zip(kept).is_some_and(|(given, kept)| {
                given != kept && (kept as f32).to_string().parse() != Ok(given)
            })
        };
        (0..given.len() as u32).filter(is_rounded).collect()
    }
}

pub trait SqlEvaluator: Sync {
    /// Answers for `count` rows, and lists in order those that have no answer.
    fn answer(
        &self,
        question: &Question,
        arguments: Vec<Arc<Column>>,
        count: usize,
    ) -> Result<(Column, Vec<u32>)>;
}
