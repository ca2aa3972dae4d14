//! An operation on whole columns: the inner loop of an export.

use std::borrow::Cow;

use super::{Operation, Operator};
use crate::value::{Column, DataType, Fault, Storage, Texts, Value};

/// One argument for a run of rows.
pub enum Operand<'a> {
    Constant(Value<'a>),
    Varying(Cow<'a, Column>),
}

/// Values, and which of them are NULL.
type Floats<'a> = (Cow<'a, [f64]>, Cow<'a, [bool]>);

impl Operand<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> Value<'_> {
        match self {
            Operand::Constant(value) => value.borrowed(),
            Operand::Varying(column) => column.get(row),
        }
    }

    /// None unless it is a FLOAT.
    fn floats(&self, rows: usize) -> Option<Floats<'_>> {
        match self {
            Operand::Constant(Value::Float(float)) => {
                Some((vec![*float; rows].into(), vec![false; rows].into()))
            }
            Operand::Varying(column) => match column.storage() {
                Storage::Floats(floats) => Some((floats.into(), column.nulls().into())),
                _ => None,
            },
            Operand::Constant(_) => None,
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
            (_, [left, right]) if *self.result() == DataType::Float => {
                let results = match self.operator {
                    Operator::Add => floats(left, right, rows, |a, b| a + b),
                    Operator::Subtract => floats(left, right, rows, |a, b| a - b),
                    Operator::Multiply => floats(left, right, rows, |a, b| a * b),
                    Operator::Divide => floats(left, right, rows, |a, b| a / b),
                    _ => None,
                };
                if let Some(results) = results {
                    return Ok(results);
                }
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

/// `None` if a row has no finite result, since only `apply` can say what its fault is.
fn floats(
    left: &Operand<'_>,
    right: &Operand<'_>,
    rows: usize,
    operate: impl Fn(f64, f64) -> f64,
) -> Option<Column> {
    let ((left, left_nulls), (right, right_nulls)) = (left.floats(rows)?, right.floats(rows)?);
    let nulls: Vec<bool> = left_nulls.iter().zip(&*right_nulls).map(|(a, b)| a | b).collect();
    let operands = left.iter().zip(&*right).zip(&nulls);
    // Adding zero turns -0 into 0.
    let results = operands.map(|((a, b), null)| if *null { 0.0 } else { operate(*a, *b) + 0.0 });
    let results: Vec<f64> = results.collect();
    let are_finite = results.iter().all(|result| result.is_finite());
    are_finite.then(|| Column::from_parts(Storage::Floats(results), nulls))
}
