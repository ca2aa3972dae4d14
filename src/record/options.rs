//! How a file is read or written, with every default applied.

use std::num::NonZeroU64;
use std::path::PathBuf;

use super::{Encoding, Field, Format, PathMap};
use crate::value::Settings;

#[derive(Clone, Debug)]
pub struct ReadOptions {
    pub fields: Vec<Field>,
    pub format: Format,
    /// Whether a binary record starts with a bit for each NULL.
    pub indicators: bool,
    /// A byte order mark in the file wins over this.
    pub encoding: Encoding,
    pub dialect: Dialect,
    pub empty_is_null: bool,
    pub missing_fields: Tolerance,
    pub excess_fields: Tolerance,
    pub long_fields: Tolerance,
    /// Stands in for bytes that do not decode. Without it they make a bad record.
    pub replacement: Option<char>,
    /// For fields that the schema gives a type other than text.
    pub settings: Settings,
    /// For the files that BY NAME fields name.
    pub paths: PathMap,
}

impl ReadOptions {
    /// What a script gets that sets nothing but Format 'Delimited'.
    pub fn delimited(fields: Vec<Field>) -> Self {
        Self {
            fields,
            format: Format::Delimited,
            indicators: false,
            encoding: Encoding::UTF8,
            dialect: Dialect::default(),
            empty_is_null: true,
            missing_fields: Tolerance::Refuse,
            excess_fields: Tolerance::Refuse,
            long_fields: Tolerance::Refuse,
            replacement: None,
            settings: Settings::default(),
            paths: PathMap::default(),
        }
    }
}

/// What becomes of a record with a flaw that can be mended, from the strictest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tolerance {
    Refuse,
    /// Delivered, and also reported as a bad record for the error file.
    MendAndLog,
    Mend,
}

#[derive(Clone, Debug)]
pub struct WriteOptions {
    pub path: PathBuf,
    pub format: Format,
    pub indicators: bool,
    pub encoding: Encoding,
    pub dialect: Dialect,
    pub append: bool,
    pub header: bool,
    pub byte_order_mark: bool,
    pub trailing_delimiter: bool,
    /// The script asks in so many words for no quotes, or for no indicators.
    pub accepts_loss: bool,
    /// The size at which a file gives way to the next.
    pub size_limit: Option<NonZeroU64>,
    /// How many files take records in turn.
    pub instances: usize,
}

/// How the fields of a delimited record are told apart. No mark is empty or holds a line end.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialect {
    pub delimiter: String,
    /// Before a delimiter, makes it data.
    pub escape: Option<String>,
    pub quotes: Option<Quotes>,
    pub trim: Trim,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { delimiter: "|".into(), escape: None, quotes: None, trim: Trim::NONE }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quotes {
    /// Whether every field that is not empty has them.
    pub required: bool,
    pub open: String,
    pub close: String,
    /// Inside quotes, before a quote mark or itself, makes that data.
    pub escape: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trim {
    pub leading: bool,
    pub trailing: bool,
    pub character: char,
}

impl Trim {
    pub const NONE: Trim = Trim { leading: false, trailing: false, character: ' ' };

    #[inline]
    pub(super) fn start(self, text: &str) -> &str {
        if self.leading { text.trim_start_matches(self.character) } else { text }
    }

    #[inline]
    pub(super) fn end(self, text: &str) -> &str {
        if self.trailing { text.trim_end_matches(self.character) } else { text }
    }
}
