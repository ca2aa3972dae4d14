//! Why a record is bad.

use super::reading::Reading;
use crate::record::Encoding;
use crate::value::Fault;

/// A `position` counts the record's fields from 0, and may lie past the schema's slots.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Flaw {
    Undecodable,
    FieldCount {
        found: usize,
    },
    TooLong {
        slot: usize,
        found: usize,
    },
    Unclosed {
        position: usize,
    },
    AfterQuote {
        position: usize,
    },
    Unquoted {
        position: usize,
    },
    /// Of a fixed-width record, in characters.
    LineLength {
        found: usize,
        expected: usize,
    },
    /// Of a binary record, in bytes.
    BodyLength {
        found: usize,
    },
    /// A field's text that does not convert to its type.
    Value {
        slot: usize,
        text: String,
        fault: Fault,
    },
    /// `problem` follows the field's name.
    Content {
        slot: usize,
        problem: String,
    },
}

impl Flaw {
    /// One line, without the record.
    pub fn describe(&self, reading: &Reading, encoding: Encoding) -> String {
        let name = |position: usize| match position < reading.slots.len() {
            true => format!("field `{}`", reading.field(position).name),
            false => format!("field {}", position + 1),
        };
        match *self {
            Flaw::Undecodable => format!("the record is not {encoding} text"),
            Flaw::FieldCount { found } => {
                let expected = reading.slots.len();
                let amount = if found < expected { "few" } else { "many" };
                format!("too {amount} fields: {found} where the schema has {expected}")
            }
            Flaw::TooLong { slot, found } => {
                let data = &reading.field(slot).value_type.data;
                format!("{} is too long for {data}: its length is {found}", name(slot))
            }
            Flaw::Unclosed { position } => format!("the quote of {} never closes", name(position)),
            Flaw::AfterQuote { position } => {
                format!("{} goes on after its close quote", name(position))
            }
            Flaw::Unquoted { position } => format!("{} has no quotes", name(position)),
            Flaw::LineLength { found, expected } => {
                format!("the line has {found} characters where the schema has {expected}")
            }
            Flaw::BodyLength { found } => {
                format!("the schema does not fit this record of {found} bytes")
            }
            Flaw::Value { slot, fault, .. } => format!("{}: {}", name(slot), fault.reason()),
            Flaw::Content { slot, ref problem } => format!("{} {problem}", name(slot)),
        }
    }
}
