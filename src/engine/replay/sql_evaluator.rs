//! What only DuckDB can answer about the tables that other clients made.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::catalog::{Origin, Table};
use crate::value::{Alteration, Column, DataType, Value};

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
    /// Whether a cast can answer with another value than it was given.
    pub(super) fn may_alter(&self) -> bool {
        // Another client chose a type without offsets, but format 1's columns were declared with them.
        self.subject == Subject::Cast
            && (self.result == DataType::Float
                || self.result.is_zoned() && self.table.origin == Origin::Teradata)
    }

    /// How such a cast has changed a value.
    pub(super) fn alteration(given: &Value<'_>, kept: &Value<'_>) -> Option<Alteration> {
        match (given, kept) {
            // 0.1 is no binary fraction, but it reads back as it was written.
            (&Value::Float(given), &Value::Float(kept)) => (given != kept
                && (kept as f32).to_string().parse() != Ok(given))
            .then_some(Alteration::FractionRounded),
            (Value::ZonedTimestamp(given), Value::ZonedTimestamp(kept)) => {
                (given.offset != kept.offset).then_some(Alteration::MovedToOtherZone)
            }
            _ => None,
        }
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
