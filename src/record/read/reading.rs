//! What every thread knows about the file that is being read.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::convert::Converter;
use super::keys::Keys;
use super::top::{HeadingLine, Top};
use crate::diagnostic::Result;
use crate::record::layout::{Layout, Width, indicator_width};
use crate::record::{Field, FieldForm, Format, RECORD_LIMIT, ReadOptions, Trim};
use crate::value::{DataType, Decimal};

#[derive(Debug)]
pub(super) struct Reading {
    pub path: PathBuf,
    pub options: ReadOptions,
    /// The fields that a record holds, which are all but the METADATA ones.
    pub slots: Vec<Slot>,
    /// One for each slot, if the format is binary.
    pub layouts: Vec<Layout>,
    /// One for each slot, if the format is Text.
    pub widths: Vec<Width>,
    /// One for each slot, if fields go by heading.
    pub headings: Option<Vec<String>>,
    /// Of a delimited file. It is set before any line that is not skipped is parsed.
    pub top: OnceLock<Top>,
    /// Of JSON Lines.
    pub keys: Keys,
    pub told_of_unread: OnceLock<()>,
    /// Whether its chunks hold columns.
    pub is_columnar: bool,
}

#[derive(Debug)]
pub(super) struct Slot {
    /// Its place in the schema.
    pub field: usize,
    /// The most characters in its text.
    pub limit: usize,
    /// Whether trailing blanks are padding.
    pub padded: bool,
    /// Whether its type has an empty value, as text and bytes do.
    pub may_be_empty: bool,
    /// The type of what the record holds.
    pub read_as: DataType,
    /// Turns that into the field's value, unless the two are the same.
    pub converter: Option<Converter>,
}

impl Reading {
    pub fn new(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::of_types(path, options, None)
    }

    /// `types` are those of the columns that its chunks hold, if they do.
    pub fn of_types(
        path: &Path,
        options: &ReadOptions,
        types: Option<&[DataType]>,
    ) -> Result<Self> {
        let (mut slots, mut layouts, mut widths) = (Vec::new(), Vec::new(), Vec::new());
        let codes = options.codes.as_ref();
        let coded = codes.map(|codes| codes.place(&options.fields)).transpose()?;
        for (index, field) in options.fields.iter().enumerate().filter(|(_, it)| it.is_stored()) {
            let mut read_as = types.map_or(DataType::TEXT, |types| types[slots.len()].clone());
            if options.format == Format::Text {
                widths.push(Width::of(field)?);
            } else if !options.format.is_text() {
                let layout = Layout::of(field)?;
                read_as = match layout {
                    Layout::FixedText(_) | Layout::CountedText(_) => DataType::TEXT,
                    Layout::Number => {
                        DataType::Number { precision: Decimal::MAX_DIGITS, scale: None }
                    }
                    _ => field.value_type.data.clone(),
                };
                layouts.push(layout);
            }
            let converter = match codes.filter(|_| coded == Some(index)) {
                Some(codes) => Some(Converter::Code(codes.known.clone())),
                None => Converter::new(&read_as, field, options)?,
            };
            slots.push(Slot {
                field: index,
                limit: limit(field),
                padded: matches!(field.value_type.data, DataType::Char { .. }),
                may_be_empty: converter.is_none() || field.value_type.data.is_bytes(),
                converter,
                read_as,
            });
        }
        let headings = match options.format.has_names() {
            true => Some(options.named_fields()?.1),
            false => options.matching.headings(&options.fields)?,
        };
        let keys = Keys::new(headings.as_deref().unwrap_or_default());
        let (top, told_of_unread, is_columnar) =
            (OnceLock::new(), OnceLock::new(), types.is_some());
        let (path, options) = (path.into(), options.clone());
        Ok(Self {
            path,
            options,
            slots,
            layouts,
            widths,
            headings,
            top,
            keys,
            told_of_unread,
            is_columnar,
        })
    }

    pub fn heading(&self) -> Option<&HeadingLine> {
        self.top.get()?.heading.as_ref()
    }

    /// How many fields a delimited record must have.
    pub fn width(&self) -> usize {
        self.heading().map_or(self.slots.len(), |heading| heading.width)
    }

    /// One more than a record may have.
    pub fn most_cells(&self) -> usize {
        self.heading().map_or(self.slots.len(), |heading| heading.headings.len()) + 1
    }

    /// The slot that takes the field at `position` of a record.
    pub fn slot_at(&self, position: usize) -> Option<usize> {
        match self.heading() {
            Some(heading) => heading.positions.iter().position(|&at| at == position),
            None => Some(position).filter(|&slot| slot < self.slots.len()),
        }
    }

    pub fn trim(&self) -> Trim {
        match self.options.dialect.trim {
            Trim::NONE if self.top.get().is_some_and(|top| top.padded) => Trim::BLANKS,
            stated => stated,
        }
    }

    /// Where a slot starts in a record, if the one before it ends at `after`.
    pub fn start(&self, slot: usize, after: usize) -> usize {
        self.options.starts.get(slot).copied().flatten().unwrap_or(after)
    }

    /// How many bytes the binary record at the start of `bytes` takes. None if a count is cut off.
    pub fn extent(&self, bytes: &[u8], indicators: bool) -> Option<usize> {
        let null_bits = indicator_width(indicators, self.layouts.len());
        let (mut end, mut extent) = (0, 0);
        for (slot, layout) in self.layouts.iter().enumerate() {
            let start = self.start(slot, end);
            if start > RECORD_LIMIT {
                return Some(start);
            }
            end = start.saturating_add(layout.size(bytes.get(null_bits + start..)?)?);
            extent = end.max(extent);
        }
        Some(extent.saturating_add(null_bits))
    }

    pub fn field(&self, slot: usize) -> &Field {
        &self.options.fields[self.slots[slot].field]
    }
}

fn limit(field: &Field) -> usize {
    match field.value_type.data {
        _ if field.form == FieldForm::ByName => usize::MAX,
        DataType::Char { length }
        | DataType::VarChar { length: Some(length) }
        | DataType::Clob { length: Some(length) } => length as usize,
        _ => usize::MAX,
    }
}
