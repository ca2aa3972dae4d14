//! How each type lies in a fixed-width or binary record.

use super::codes::UNFIT_SCHEMA;
use super::{Field, FieldForm, Format, period};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::{DataType, VarDate};

/// A value in a binary record. Numbers are little-endian, and a NULL keeps its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layout {
    /// Two's complement in this many bytes. A decimal is stored unscaled.
    Integer(usize),
    Float,
    /// A length byte, a 16-bit scale, then the unscaled value. Length 0 is zero.
    Number,
    /// `(year - 1900) * 10000 + month * 100 + day` in four bytes.
    IntegerDate,
    /// Two dates or times in this many bytes.
    FixedPeriod(usize),
    /// A 16-bit byte count, then two timestamps.
    CountedPeriod,
    /// This many bytes of text, padded with blanks.
    FixedText(usize),
    /// This many bytes, padded with zeros.
    FixedBytes(usize),
    /// A byte count of this width, then text.
    CountedText(usize),
    CountedBytes(usize),
}

impl Layout {
    pub fn of(field: &Field) -> Result<Self> {
        let data = &field.value_type.data;
        Ok(match data {
            _ if field.form == FieldForm::ByName => Layout::CountedText(2),
            DataType::Boolean | DataType::ByteInt => Layout::Integer(1),
            DataType::SmallInt => Layout::Integer(2),
            DataType::Integer => Layout::Integer(4),
            DataType::BigInt => Layout::Integer(8),
            DataType::Decimal { precision, .. } => Layout::Integer(match precision {
                0..=2 => 1,
                3..=4 => 2,
                5..=9 => 4,
                10..=18 => 8,
                _ => 16,
            }),
            DataType::Float => Layout::Float,
            DataType::Number { .. } => Layout::Number,
            DataType::Date if field.form == FieldForm::IntegerDate => Layout::IntegerDate,
            DataType::Byte { length } => Layout::FixedBytes(*length as usize),
            DataType::VarChar { .. } => Layout::CountedText(2),
            DataType::VarByte { .. } => Layout::CountedBytes(2),
            DataType::Clob { .. } | DataType::Json | DataType::Xml => Layout::CountedText(8),
            DataType::Blob { .. } => Layout::CountedBytes(8),
            DataType::Period(element) => match period::width(element) {
                Some(_) if matches!(**element, DataType::Timestamp { .. }) => Layout::CountedPeriod,
                Some(width) => Layout::FixedPeriod(width),
                None => {
                    let feature = "periods with a time zone in binary files";
                    let help =
                        format!("declare `{}` as VARCHAR, or use Format 'Delimited'", field.name);
                    return Err(Diagnostic::unsupported(feature).help(help));
                }
            },
            DataType::Char { .. }
            | DataType::Date
            | DataType::Time { .. }
            | DataType::Timestamp { .. }
            | DataType::Interval(_) => Layout::FixedText(Width::of(field)?.bytes),
        })
    }

    /// The bytes of the value at the start of `rest`, count included. None if the count is cut off.
    #[inline]
    pub fn size(self, rest: &[u8]) -> Option<usize> {
        match self {
            Layout::Integer(width)
            | Layout::FixedPeriod(width)
            | Layout::FixedText(width)
            | Layout::FixedBytes(width) => Some(width),
            Layout::IntegerDate => Some(4),
            Layout::Float => Some(8),
            Layout::CountedPeriod => Some(read_count(rest.get(..2)?) + 2),
            Layout::Number => Some(1 + usize::from(*rest.first()?)),
            Layout::CountedText(width) | Layout::CountedBytes(width) => {
                Some(read_count(rest.get(..width)?).saturating_add(width))
            }
        }
    }
}

/// An unsigned number of at most eight bytes.
#[inline]
pub(super) fn read_count(bytes: &[u8]) -> usize {
    let count = bytes.iter().rev().fold(0, |count, &byte| count << 8 | u64::from(byte));
    usize::try_from(count).unwrap_or(usize::MAX)
}

/// The bytes of NULL bits that start a record of `fields` fields.
pub(super) fn indicator_width(indicators: bool, fields: usize) -> usize {
    if indicators { fields.div_ceil(8) } else { 0 }
}

/// The byte and the bit that say whether a field is NULL.
pub(super) fn indicator_bit(field: usize) -> (usize, u8) {
    (field / 8, 0x80 >> (field % 8))
}

/// The room that a field takes as fixed-width text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Width {
    pub characters: usize,
    /// Where widths count bytes, as they do in Teradata.
    pub bytes: usize,
}

impl Width {
    pub fn of(field: &Field) -> Result<Self> {
        let data = &field.value_type.data;
        let is_fixed = data.is_text() || data.is_moment() || matches!(data, DataType::Interval(_));
        let Some(characters) = data.text_width().filter(|_| is_fixed) else {
            let message = format!("`{}` is {data}, which has no fixed width as text", field.name);
            return Err(Diagnostic::error(&UNFIT_SCHEMA, message).help(
                "Format 'Text' takes CHAR, dates and times; declare the field CHAR(n), \
                 and CAST to that in a query",
            ));
        };
        let factor = if data.is_text() { field.bytes_per_character } else { 1 };
        Ok(Self { characters: characters as usize, bytes: characters as usize * factor as usize })
    }
}

/// Fails if no file in `format` can hold `fields`.
pub fn check_readable(fields: &[Field], format: Format) -> Result<()> {
    if !fields.is_empty() && !fields.iter().any(Field::is_stored) {
        return Err(Diagnostic::error(&UNFIT_SCHEMA, "the schema has only METADATA columns")
            .help("declare the fields that the records hold"));
    }
    for field in fields.iter().filter(|field| field.is_stored()) {
        if let FieldForm::VarDate { format_in, format_out } = &field.form {
            VarDate::new(format_in, format_out)?;
        }
        check_layout(field, format)?;
    }
    Ok(())
}

pub fn check_writable(fields: &[Field], format: Format) -> Result<()> {
    if let Some(field) = fields.iter().find(|field| field.form == FieldForm::ByName) {
        let help = format!("remove `AS DEFERRED BY NAME`, to write `{}` in the record", field.name);
        return Err(Diagnostic::unsupported("writing large objects by name").help(help));
    }
    fields.iter().try_for_each(|field| check_layout(field, format))
}

fn check_layout(field: &Field, format: Format) -> Result<()> {
    match format {
        Format::Delimited | Format::Json | Format::Parquet => Ok(()),
        Format::Text => Width::of(field).map(drop),
        _ => Layout::of(field).map(drop),
    }
}
