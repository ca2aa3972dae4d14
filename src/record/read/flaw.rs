//! Why a record is bad.

use std::borrow::Cow;

use super::block::excerpt;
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
    /// A backslash starts no escape.
    Escape {
        position: usize,
    },
    /// SkipRows ends inside its quotes.
    SkippedInPart,
    RepeatedHeading,
    /// Why a line is no record of JSON Lines.
    NotJson(&'static str),
    Totals,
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
    /// A field's text that ExactValues or Codes refuses.
    Inexact {
        slot: usize,
        text: String,
        reason: Cow<'static, str>,
    },
    /// `problem` follows the field's name.
    Content {
        slot: usize,
        problem: String,
    },
}

impl Flaw {
    pub fn is_of_quoting(&self) -> bool {
        matches!(self, Flaw::Unclosed { .. } | Flaw::AfterQuote { .. } | Flaw::Escape { .. })
    }

    /// One line, without the record. `schema` is what the script calls its list of fields.
    pub fn describe(&self, reading: &Reading, encoding: Encoding, schema: &str) -> String {
        let name = |slot: usize| format!("field `{}`", reading.field(slot).name);
        let placed = |position: usize| {
            reading.slot_at(position).map_or_else(|| format!("field {}", position + 1), name)
        };
        match *self {
            Flaw::Undecodable => format!("the record is not {encoding} text"),
            Flaw::FieldCount { found } => {
                let expected = reading.width();
                let amount = if found < expected { "few" } else { "many" };
                let norm = if reading.heading().is_some() { "the heading" } else { schema };
                format!("too {amount} fields: {found} where {norm} has {expected}")
            }
            Flaw::TooLong { slot, found } => {
                let data = &reading.field(slot).value_type.data;
                format!("{} is too long for {data}: its length is {found}", name(slot))
            }
            Flaw::Unclosed { position } => {
                format!("the quote of {} never closes", placed(position))
            }
            Flaw::AfterQuote { position } => {
                format!("{} goes on after its close quote", placed(position))
            }
            Flaw::Unquoted { position } => format!("{} has no quotes", placed(position)),
            Flaw::Escape { position } => {
                format!("{} has a backslash that escapes nothing", placed(position))
            }
            Flaw::SkippedInPart => "SkipRows ends inside a quoted field of this record".into(),
            Flaw::NotJson(problem) => problem.into(),
            Flaw::RepeatedHeading => "this line repeats the heading".into(),
            Flaw::Totals => "a row of totals, which RejectTotals refuses".into(),
            Flaw::Inexact { slot, ref text, ref reason } => {
                format!("{} '{}': {reason}", name(slot), excerpt(text))
            }
            Flaw::LineLength { found, expected } => {
                format!("the line has {found} characters where {schema} has {expected}")
            }
            Flaw::BodyLength { found } => {
                format!("{schema} does not fit this record of {found} bytes")
            }
            Flaw::Value { slot, fault, .. } => format!("{}: {}", name(slot), fault.reason()),
            Flaw::Content { slot, ref problem } => format!("{} {problem}", name(slot)),
        }
    }
}
