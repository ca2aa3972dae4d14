//! What became of one statement for one record.

use std::borrow::Cow;

use super::Visit;
use super::evaluated::Original;
use crate::sql::Violation;
use crate::value::{Alteration, Value};

#[derive(Clone, Debug)]
pub enum Outcome {
    Inserted(u32),
    Updated(u32),
    Deleted(u32),
    /// A MERGE that did more than one of these.
    Merged {
        inserted: u32,
        updated: u32,
        deleted: u32,
    },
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
    /// Of a duplicate, which may be one only because they were altered.
    pub altered: Vec<AlteredValue<'static>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Insert,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AlteredValue<'a> {
    /// Of the statement's table.
    pub column: usize,
    pub alteration: Alteration,
    pub original: Cow<'a, str>,
}

/// Each with its visit, and the place in the batch of the work that holds that.
pub type Alterations<'a> = Vec<(usize, Visit, AlteredValue<'a>)>;

impl<'a> AlteredValue<'a> {
    pub(super) fn new(column: usize, (alteration, original): Original<'a>) -> Self {
        Self { column, alteration, original }
    }

    pub fn into_owned(self) -> AlteredValue<'static> {
        AlteredValue::new(self.column, (self.alteration, self.original.into_owned().into()))
    }
}

impl Refusal {
    pub fn new(cause: Violation, verb: Verb) -> Self {
        Self { cause, verb, column: None, field: None, row: None, altered: Vec::new() }
    }
}
