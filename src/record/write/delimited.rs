//! Writes delimited records, in UTF-8.

use std::sync::Arc;

use memchr::memmem;

use super::encode::{Encoded, row_count, spell};
use crate::record::{Dialect, Field, FieldForm, Quotes, Trim, WriteOptions};
use crate::value::{Column, DataType, Storage, Texts};

pub(super) fn encode(columns: &[Arc<Column>], fields: &[Field], options: &WriteOptions) -> Encoded {
    let by_csv = csv_builder(columns, options).and_then(|it| with_csv(&it, columns, fields).ok());
    by_csv.unwrap_or_else(|| Batch { columns, fields, options }.encode())
}

/// The csv crate's settings for a batch whose every field is quoted, if it can express them.
///
/// It has one-byte marks only, and writes NULL and empty text alike.
fn csv_builder(columns: &[Arc<Column>], options: &WriteOptions) -> Option<csv::WriterBuilder> {
    let Dialect { delimiter, escape: None, quotes: Some(quotes), trim: Trim::NONE } =
        &options.dialect
    else {
        return None;
    };
    let (&[delimiter], &[quote]) = (delimiter.as_bytes(), quotes.close.as_bytes()) else {
        return None;
    };
    let is_usual = quotes.required && quotes.open == quotes.close && quotes.escape == quotes.close;
    if !is_usual
        || options.trailing_delimiter
        || columns.iter().any(|it| it.nulls().contains(&true))
    {
        return None;
    }
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(delimiter).quote(quote).quote_style(csv::QuoteStyle::Always);
    Some(builder)
}

fn with_csv(
    builder: &csv::WriterBuilder,
    columns: &[Arc<Column>],
    fields: &[Field],
) -> csv::Result<Encoded> {
    let Encoded { bytes, mut ends, loss } = Encoded::for_batch(columns);
    let mut writer = builder.from_writer(bytes);
    let (mut record, mut text) = (csv::ByteRecord::new(), Vec::new());
    for row in 0..row_count(columns) {
        record.clear();
        for (column, field) in columns.iter().zip(fields) {
            text.clear();
            spell(&column.get(row), field, &mut text);
            record.push_field(&text);
        }
        writer.write_byte_record(&record)?;
        writer.flush()?;
        ends.push(writer.get_ref().len());
    }
    Ok(Encoded { bytes: writer.into_inner().map_err(|failure| failure.into_error())?, ends, loss })
}

struct Batch<'a> {
    columns: &'a [Arc<Column>],
    fields: &'a [Field],
    options: &'a WriteOptions,
}

impl Batch<'_> {
    /// Few values need a quote, so all are written bare, and the records that show one are redone.
    fn encode(&self) -> Encoded {
        let Dialect { escape, quotes, trim, .. } = &self.options.dialect;
        let may_be_bare = escape.is_none()
            && *trim == Trim::NONE
            && quotes.as_ref().is_none_or(|quotes| !quotes.required && self.fields.len() > 1);
        let (bare, with_empty) = if may_be_bare { self.bare() } else { Default::default() };
        if may_be_bare && with_empty.is_empty() && self.is_clean(&bare.bytes, bare.ends.len()) {
            return bare;
        }
        let (mut encoded, mut text) = (Encoded::for_batch(self.columns), Vec::new());
        let mut bare_records = bare.records();
        for row in 0..row_count(self.columns) {
            match bare_records.next().filter(|_| with_empty.binary_search(&row).is_err()) {
                Some(record) if self.is_clean(record, 1) => encoded.bytes.extend_from_slice(record),
                _ => self.marked(row, &mut text, &mut encoded),
            }
            encoded.end_record();
        }
        encoded
    }

    /// Every record without quotes or escapes, and the rows in which empty text needs quotes.
    fn bare(&self) -> (Encoded, Vec<usize>) {
        let Dialect { delimiter, quotes, .. } = &self.options.dialect;
        let (mut encoded, mut with_empty) = (Encoded::for_batch(self.columns), Vec::new());
        let mut bytes = std::mem::take(&mut encoded.bytes);
        let columns = self.columns.iter().zip(self.fields);
        let columns: Vec<_> =
            columns.map(|(it, field)| (&**it, field, as_written(it, field))).collect();
        for row in 0..row_count(self.columns) {
            for &(column, field, texts) in &columns {
                let start = bytes.len();
                match texts {
                    Some(texts) if !column.nulls()[row] => {
                        bytes.extend_from_slice(texts.bytes_at(row))
                    }
                    _ => spell(&column.get(row), field, &mut bytes),
                }
                if quotes.is_some() && bytes.len() == start && !column.nulls()[row] {
                    with_empty.push(row);
                }
                match *delimiter.as_bytes() {
                    [only] => bytes.push(only),
                    ref several => bytes.extend_from_slice(several),
                }
            }
            self.end_line(&mut bytes);
            encoded.ends.push(bytes.len());
        }
        (Encoded { bytes, ..encoded }, with_empty)
    }

    /// Whether no value in these bare records holds the start of a mark, or a line end.
    fn is_clean(&self, bytes: &[u8], records: usize) -> bool {
        let Dialect { delimiter, quotes, .. } = &self.options.dialect;
        let count = |byte, bytes: &[u8]| memchr::memchr_iter(byte, bytes).count();
        let first = delimiter.as_bytes()[0];
        let delimiters =
            self.fields.len().saturating_sub(usize::from(!self.options.trailing_delimiter));
        let quote = quotes.as_ref().map_or(b'\r', |quotes| quotes.open.as_bytes()[0]);
        count(first, bytes) == records * delimiters * count(first, delimiter.as_bytes())
            && count(b'\n', bytes) == records
            && memchr::memchr2(b'\r', quote, bytes).is_none()
    }

    /// Appends a record with the quotes and escapes that it needs. `text` is scratch space.
    fn marked(&self, row: usize, text: &mut Vec<u8>, encoded: &mut Encoded) {
        let dialect = &self.options.dialect;
        let marks = Marks { dialect, is_alone: self.fields.len() == 1 };
        for (index, (column, field)) in self.columns.iter().zip(self.fields).enumerate() {
            text.clear();
            spell(&column.get(row), field, text);
            if !column.nulls()[row] && !marks.write(trimmed(text, dialect.trim), &mut encoded.bytes)
            {
                encoded.lose(index);
            }
            encoded.bytes.extend_from_slice(dialect.delimiter.as_bytes());
        }
        self.end_line(&mut encoded.bytes);
    }

    /// `bytes` ends in the delimiter after the last field.
    #[inline]
    fn end_line(&self, bytes: &mut Vec<u8>) {
        if !self.options.trailing_delimiter {
            bytes.truncate(bytes.len() - self.options.dialect.delimiter.len());
        }
        bytes.push(b'\n');
    }
}

/// The texts of a column, if they are written as they are held.
fn as_written<'a>(column: &'a Column, field: &Field) -> Option<&'a Texts> {
    match (column.storage(), &field.value_type.data, &field.form) {
        (_, _, FieldForm::IntegerDate) => None,
        (Storage::Texts(texts), DataType::VarChar { .. }, _) => Some(texts),
        _ => None,
    }
}

fn trimmed(text: &[u8], trim: Trim) -> &[u8] {
    if trim == Trim::NONE {
        return text;
    }
    str::from_utf8(text).map_or(text, |text| trim.end(trim.start(text)).as_bytes())
}

struct Marks<'a> {
    dialect: &'a Dialect,
    /// Whether a field is the whole record, so that blanks would make a blank line.
    is_alone: bool,
}

impl Marks<'_> {
    #[inline]
    fn may_split(&self, text: &[u8]) -> bool {
        memchr::memchr3(self.dialect.delimiter.as_bytes()[0], b'\n', b'\r', text).is_some()
    }

    /// Appends a value with the marks that it needs. Returns whether it can be read back.
    fn write(&self, text: &[u8], output: &mut Vec<u8>) -> bool {
        let Dialect { delimiter, escape, quotes, .. } = self.dialect;
        let ends_in_escape = escape.as_ref().is_some_and(|it| text.ends_with(it.as_bytes()));
        if let Some(quotes) = quotes {
            let needs_quotes = text.is_empty()
                || self.is_alone && text.trim_ascii().is_empty()
                || self.may_split(text)
                || ends_in_escape
                || memchr::memchr(quotes.open.as_bytes()[0], text).is_some();
            if quotes.required || needs_quotes {
                return quote(text, quotes, output);
            }
        }
        if !self.may_split(text) {
            output.extend_from_slice(text);
            return !ends_in_escape;
        }
        // The end of a value and the start of a long delimiter can make a delimiter too.
        let followed = [text, delimiter.as_bytes()].concat();
        let mut is_safe = memchr::memchr2(b'\n', b'\r', text).is_none() && !ends_in_escape;
        let mut copied = 0;
        for at in memmem::find_iter(&followed, delimiter).take_while(|&at| at < text.len()) {
            match escape.as_ref().filter(|_| at + delimiter.len() <= text.len()) {
                Some(escape) => {
                    output.extend_from_slice(&text[copied..at]);
                    output.extend_from_slice(escape.as_bytes());
                    copied = at;
                }
                None => is_safe = false,
            }
        }
        output.extend_from_slice(&text[copied..]);
        is_safe
    }
}

/// Returns false if the value's end runs into the close quote, as `>` does into `>>`.
fn quote(mut text: &[u8], quotes: &Quotes, output: &mut Vec<u8>) -> bool {
    let mut is_safe = true;
    let [open, close, escape] = [&quotes.open, &quotes.close, &quotes.escape].map(String::as_bytes);
    output.extend_from_slice(open);
    while let Some(at) = memchr::memchr2(close[0], escape[0], text) {
        output.extend_from_slice(&text[..at]);
        let mark = [close, escape].into_iter().find(|mark| text[at..].starts_with(mark));
        if mark.is_some() {
            output.extend_from_slice(escape);
        } else {
            let runs_on = |mark: &[u8]| {
                mark.strip_prefix(&text[at..]).is_some_and(|rest| close.starts_with(rest))
            };
            is_safe &= !runs_on(close) && !runs_on(escape);
        }
        let end = at + mark.map_or(1, <[u8]>::len);
        output.extend_from_slice(&text[at..end]);
        text = &text[end..];
    }
    output.extend_from_slice(text);
    output.extend_from_slice(close);
    is_safe
}
