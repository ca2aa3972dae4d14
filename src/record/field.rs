//! One column of a schema.

use super::Encoding;
use crate::value::Type;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// With its length as written, which counts characters.
    pub value_type: Type,
    pub form: FieldForm,
    /// What a binary format gives each character of a CHAR: 1, unless the schema says ADJUST UNICODE.
    pub bytes_per_character: u32,
}

/// What a schema says about a field beyond its type.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum FieldForm {
    /// For a date, ANSIDATE.
    #[default]
    Plain,
    /// INTDATE: four bytes in a binary format, and `YYYY/MM/DD` when written as text.
    IntegerDate,
    /// Text that the reader rewrites from one date format to another.
    VarDate { format_in: String, format_out: String },
    /// `METADATA (FILENAME)`: not in the record, but the name of the file that holds it.
    FileName,
    /// `METADATA (JOBID)`: not in the record, but this text.
    JobId(String),
    /// `AS DEFERRED BY NAME`: the record names a file, whose content is the value.
    ByName,
}

impl Field {
    pub fn new(name: impl Into<String>, value_type: Type) -> Self {
        Self { name: name.into(), value_type, form: FieldForm::Plain, bytes_per_character: 1 }
    }

    /// How its text is encoded in a binary file. Dates and times stay one byte a character.
    pub(super) fn encoding(&self, file: Encoding) -> Encoding {
        if self.value_type.data.is_text() { file } else { Encoding::UTF8 }
    }

    /// Whether a reader finds it in the record.
    pub(super) fn is_stored(&self) -> bool {
        !matches!(self.form, FieldForm::FileName | FieldForm::JobId(_))
    }
}
