//! An operation on whole columns: the inner loop of an export.

use std::borrow::Cow;

use super::{Operation, Operator};
use crate::value::{Column, Fault, Storage, Texts, Value};

/// One argument for a run of rows.
pub enum Operand<'a> {
    Constant(Value<'a>),
    Varying(Cow<'a, Column>),
}

impl Operand<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> Value<'_> {
        match self {
            Operand::Constant(value) => value.borrowed(),
            Operand::Varying(column) => column.get(row),
        }
    }
}

impl Operation {
    /// What `apply` gives for each of `rows` rows, or the first fault.
    pub fn apply_columns(&self, operands: &[Operand<'_>], rows: usize) -> Result<Column, Fault> {
        match (self.operator, operands) {
            (Operator::Concatenate, _) if self.result().is_text() => {
                return Ok(concatenated(operands, rows));
            }
            (Operator::Trim(side), [only]) => {
                let mut results = Column::new(self.result());
                for text in (0..rows).map(|row| only.get(row)) {
                    results.push(&text.as_text().map(|text| side.trim(text, ' ')).into());
                }
                return Ok(results);
            }
            _ => {}
        }
        let mut results = Column::new(self.result());
        let mut arguments = Vec::with_capacity(operands.len());
        for row in 0..rows {
            arguments.clear();
            arguments.extend(operands.iter().map(|operand| operand.get(row)));
            results.push(&self.apply(&arguments)?);
        }
        Ok(results)
    }
}

/// Joins each row's texts in one buffer, where `apply` would make a string for each.
fn concatenated(operands: &[Operand<'_>], rows: usize) -> Column {
    let (mut texts, mut nulls, mut line) = (Texts::default(), vec![false; rows], String::new());
    for (row, null) in nulls.iter_mut().enumerate() {
        line.clear();
        for operand in operands {
            match operand.get(row) {
                Value::Text(text) => line.push_str(&text),
                _ => *null = true,
            }
        }
        texts.push(if *null { "" } else { &line });
    }
    Column::from_parts(Storage::Texts(texts), nulls)
}
