//! What stands around each record in a file.

use serde::{Deserialize, Serialize};

use super::Encoding;
use crate::value::{DataType, Value, display};

/// The serialized form is kept with each reject, so names never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Delimited,
    Text,
    Formatted,
    Formatted4,
    Binary,
    Binary4,
    Unformatted,
    /// The TEXT of the load utilities: binary fields, and a line end.
    BinaryLines,
    /// An object on each line.
    Json,
    /// Its records are kept as `Json`.
    Parquet,
}

impl Format {
    /// Those that a script can name.
    pub const ALL: [Format; 9] = [
        Format::Delimited,
        Format::Text,
        Format::Formatted,
        Format::Formatted4,
        Format::Binary,
        Format::Binary4,
        Format::Unformatted,
        Format::Json,
        Format::Parquet,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Format::Delimited => "Delimited",
            Format::Text => "Text",
            Format::Formatted => "Formatted",
            Format::Formatted4 => "Formatted4",
            Format::Binary => "Binary",
            Format::Binary4 => "Binary4",
            Format::Unformatted => "Unformatted",
            Format::BinaryLines => "BinaryLines",
            Format::Json => "JSON",
            Format::Parquet => "Parquet",
        }
    }

    /// Whether fields go by name. Such formats are Pintail's own.
    pub fn has_names(self) -> bool {
        matches!(self, Format::Json | Format::Parquet)
    }

    /// Whether records are lines of text.
    pub fn is_text(self) -> bool {
        matches!(self, Format::Delimited | Format::Text | Format::Json)
    }

    /// The bytes of the length that comes before each record.
    pub(super) fn prefix_width(self) -> usize {
        match self {
            Format::Formatted | Format::Binary => 2,
            Format::Formatted4 | Format::Binary4 => 4,
            Format::Delimited
            | Format::Text
            | Format::Unformatted
            | Format::BinaryLines
            | Format::Json
            | Format::Parquet => 0,
        }
    }

    pub(super) fn has_line_ends(self) -> bool {
        !matches!(self, Format::Binary | Format::Binary4 | Format::Unformatted)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// Enough to write raw records back, so that the job that read them can read them again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Framing {
    pub format: Format,
    pub encoding: Encoding,
    /// Whether the file needs a byte order mark to be read in its encoding.
    pub marked: bool,
}

impl Framing {
    /// Appends what comes before a file's first record.
    pub fn write_start(&self, output: &mut Vec<u8>) {
        if self.marked {
            output.extend_from_slice(&self.encoding.byte_order_mark());
        }
    }

    /// Appends a raw record with its length and line end.
    pub fn write_record(&self, raw: &[u8], output: &mut Vec<u8>) {
        output.extend_from_slice(&(raw.len() as u32).to_le_bytes()[..self.format.prefix_width()]);
        output.extend_from_slice(raw);
        if self.format.is_text() {
            self.encoding.push_ascii("\n", output);
        } else if self.format.has_line_ends() {
            output.push(b'\n');
        }
    }

    /// A raw record for people: its text, or hex digits if the format is binary.
    pub fn display(&self, raw: &[u8]) -> String {
        if self.format.is_text() {
            self.encoding.decode_lossy(raw).into_owned()
        } else {
            display(&Value::Bytes(raw.into()), &DataType::VarByte { length: None }.into())
        }
    }
}
