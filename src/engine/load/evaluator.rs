//! Puts the replay's questions to DuckDB.

use std::sync::{Arc, Mutex, PoisonError};

use super::bulk_sql;
use crate::diagnostic::Result;
use crate::engine::replay::{Question, SqlEvaluator};
use crate::storage::{Chunks, Database};
use crate::value::{Column, DataType, Storage, Value};

/// Has a connection of its own, since the reading threads ask while a batch is being written.
pub struct DuckDbEvaluator(Mutex<Database>);

impl DuckDbEvaluator {
    pub fn new(database: &Database) -> Result<Self> {
        Ok(Self(Mutex::new(database.another_connection()?)))
    }
}

impl SqlEvaluator for DuckDbEvaluator {
    fn answer(
        &self,
        question: &Question,
        arguments: Vec<Arc<Column>>,
        count: usize,
    ) -> Result<(Column, Vec<u32>)> {
        let (mut answers, mut unanswered) = (Column::new(&question.result), Vec::new());
        if count == 0 {
            return Ok((answers, unanswered));
        }
        let types = question
            .columns
            .iter()
            .map(|column| question.table.columns[*column].value_type.data.clone());
        let numbers =
            Column::from_parts(Storage::Integers((0..count as i64).collect()), vec![false; count]);
        let mut rows = Chunks::new(types.chain([DataType::BigInt]).collect());
        rows.push(arguments.into_iter().chain([Arc::new(numbers)]));

        let database = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let feed = database.feed(rows);
        for chunk in database.query(&bulk_sql::question(question, &feed.sql()))?.chunks {
            for row in 0..chunk[0].len() {
                if chunk[1].get(row) == Value::Boolean(true) {
                    unanswered.push(answers.len() as u32);
                }
                answers.push(&chunk[0].get(row));
            }
        }
        Ok((answers, unanswered))
    }
}
