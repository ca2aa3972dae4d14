//! Turns a batch of rows into the bytes of its records.

use std::sync::Arc;

use super::{binary, delimited, fixed, json};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::UNWRITABLE_VALUE;
use crate::record::layout::{Layout, Width};
use crate::record::{Encoding, Field, FieldForm, Format, WriteOptions};
use crate::value::calendar::{checked_date, checked_timestamp};
use crate::value::{Column, DataType, Storage, Value, write_text};

pub(super) struct Encoder {
    pub options: WriteOptions,
    pub fields: Vec<Field>,
    shape: Shape,
}

enum Shape {
    Delimited,
    Json,
    Fixed(Vec<Width>),
    Binary(Vec<Layout>),
}

#[derive(Default)]
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    /// Where each record ends.
    pub ends: Vec<usize>,
    pub loss: Option<Loss>,
}

/// Values that were written but cannot be read back, and the place of the first.
pub(super) struct Loss {
    pub count: u64,
    pub row: usize,
    pub field: usize,
}

/// A value that cannot be written. `problem` follows the field's name.
pub(super) struct Refusal {
    pub row: usize,
    pub field: usize,
    pub problem: String,
    pub help: &'static str,
}

impl Encoder {
    pub fn new(options: &WriteOptions, fields: &[Field]) -> Result<Self> {
        let shape = match options.format {
            Format::Delimited => Shape::Delimited,
            Format::Json => Shape::Json,
            Format::Text => Shape::Fixed(fields.iter().map(Width::of).collect::<Result<_>>()?),
            _ => Shape::Binary(fields.iter().map(Layout::of).collect::<Result<_>>()?),
        };
        Ok(Self { options: options.clone(), fields: fields.to_vec(), shape })
    }

    pub fn encode(&self, columns: &[Arc<Column>]) -> Result<Encoded, Refusal> {
        let Self { options, fields, shape } = self;
        columns.iter().enumerate().try_for_each(|(field, column)| check_years(field, column))?;
        let text = match shape {
            Shape::Delimited => delimited::encode(columns, fields, options),
            Shape::Json => {
                let (bytes, ends) = json::lines(columns, fields);
                Encoded { bytes, ends, loss: None }
            }
            Shape::Fixed(widths) => fixed::encode(columns, fields, widths, options.encoding)?,
            Shape::Binary(layouts) => return binary::encode(columns, fields, layouts, options),
        };
        transcode(text, columns, options.encoding)
    }

    /// The byte order mark and the header.
    pub fn opening(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.options.byte_order_mark {
            bytes.extend_from_slice(&self.options.encoding.byte_order_mark());
        }
        if self.options.header {
            let (mut fields, mut names) = (Vec::new(), Vec::new());
            for field in &self.fields {
                let mut column = Column::new(&DataType::TEXT);
                column.push(&field.name.as_str().into());
                names.push(Arc::new(column));
                fields.push(Field::new(&field.name, DataType::TEXT.into()));
            }
            let header = Self::new(&self.options, &fields)?.encode(&names).map_err(|refusal| {
                let message =
                    format!("the name `{}` {}", fields[refusal.field].name, refusal.problem);
                Diagnostic::error(&UNWRITABLE_VALUE, message).help(refusal.help)
            })?;
            bytes.extend(header.bytes);
        }
        Ok(bytes)
    }

    /// A line of one field cannot shift: it is how scripts write text that they laid out themselves.
    pub fn minds_loss(&self) -> bool {
        !self.options.accepts_loss && (self.fields.len() > 1 || !self.options.format.is_text())
    }

    /// What this format loses, to follow a field's name, and how to keep it.
    pub fn describe_loss(&self) -> (&'static str, &'static str) {
        match self.shape {
            Shape::Delimited if self.options.dialect.quotes.is_some() => (
                "ends with a part of the close quote, and so seems to end early",
                "choose a CloseQuoteMark of one character",
            ),
            Shape::Delimited => (
                "holds the delimiter or a line end, and is written without quotes",
                "set QuotedData = 'Optional', so that the file can be read back",
            ),
            Shape::Fixed(_) | Shape::Json => (
                "holds a line end, which splits its record",
                "replace line ends in the query, or write Format 'Delimited' with QuotedData",
            ),
            Shape::Binary(_) => (
                "is NULL, and is written as zeros or blanks",
                "set IndicatorMode = 'Y' to keep NULLs; FastExport has MODE INDICATOR",
            ),
        }
    }
}

impl Encoded {
    /// Room for the records of `columns`, which the text that they hold mostly decides.
    pub fn for_batch(columns: &[Arc<Column>]) -> Self {
        let bytes =
            Vec::with_capacity(columns.iter().map(|column| column.memory()).sum::<usize>() * 5 / 4);
        Self { bytes, ends: Vec::with_capacity(row_count(columns)), loss: None }
    }

    pub fn end_record(&mut self) {
        self.ends.push(self.bytes.len());
    }

    /// Notes that a field of the current record cannot be read back.
    pub fn lose(&mut self, field: usize) {
        self.loss.get_or_insert(Loss { count: 0, row: self.ends.len(), field }).count += 1;
    }

    pub fn records(&self) -> impl Iterator<Item = &[u8]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.bytes[start..end])
    }
}

impl Refusal {
    pub fn unencodable(row: usize, field: usize, encoding: Encoding) -> Self {
        let problem = format!("has a character that {} lacks", encoding.written_name());
        Self { row, field, problem, help: "write the file in UTF-8, with `--encoding utf-8`" }
    }
}

pub(super) fn row_count(columns: &[Arc<Column>]) -> usize {
    columns.first().map_or(0, |column| column.len())
}

/// Appends a value as UTF-8 text.
#[inline(always)]
pub(super) fn spell(value: &Value<'_>, field: &Field, output: &mut Vec<u8>) {
    let start = output.len();
    write_text(value, &field.value_type, output);
    if matches!(field.form, FieldForm::IntegerDate) {
        output[start..].iter_mut().filter(|byte| **byte == b'-').for_each(|byte| *byte = b'/');
    }
}

fn transcode(text: Encoded, columns: &[Arc<Column>], to: Encoding) -> Result<Encoded, Refusal> {
    if to == Encoding::UTF8 && to.is_whole() {
        return Ok(text);
    }
    let mut encoded = Encoded::default();
    for (row, record) in text.records().enumerate() {
        let record = String::from_utf8_lossy(record);
        let bytes = to.encode(&record).ok_or_else(|| {
            let lacks = |column: &Arc<Column>| {
                column.get(row).as_text().is_some_and(|text| to.encode(text).is_none())
            };
            Refusal::unencodable(row, columns.iter().position(lacks).unwrap_or(0), to)
        })?;
        encoded.bytes.extend_from_slice(&bytes);
        encoded.end_record();
    }
    Ok(Encoded { loss: text.loss, ..encoded })
}

/// Other DuckDB clients can store dates that have no spelling here, such as infinity.
fn check_years(field: usize, column: &Column) -> Result<(), Refusal> {
    let row = match column.storage() {
        Storage::Dates(days) => days.iter().position(|it| checked_date((*it).into()).is_err()),
        Storage::Timestamps(times) => times.iter().position(|it| checked_timestamp(*it).is_err()),
        Storage::ZonedTimestamps(times) => {
            times.iter().position(|it| checked_timestamp(it.local()).is_err())
        }
        _ => None,
    };
    let (problem, help) = ("is outside the years 1 to 9999", "replace it in the query, with CASE");
    row.map_or(Ok(()), |row| Err(Refusal { row, field, problem: problem.into(), help }))
}
