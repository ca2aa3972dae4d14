//! What became of one statement for one record.

use std::collections::BTreeMap;

use crate::sql::Violation;
use crate::value::{Alteration, Value};

#[derive(Clone, Debug)]
pub enum Outcome {
    Inserted(u32),
    Updated(u32),
    Deleted(u32),
    /// The statement changed nothing.
    Refused(Box<Refusal>),
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub cause: Violation,
    /// Of an upsert, the half that failed.
    pub verb: Verb,
    pub column: Option<usize>,
    /// The record's field that is to blame.
    pub field: Option<usize>,
    /// The refused row, where one could be built.
    pub row: Option<Box<[Value<'static>]>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

/// How many values were altered in each way, by table and column.
pub type Alterations = BTreeMap<(usize, usize, Alteration), u64>;

impl Refusal {
    pub fn new(cause: Violation, verb: Verb) -> Self {
        Self { cause, verb, column: None, field: None, row: None }
    }
}
