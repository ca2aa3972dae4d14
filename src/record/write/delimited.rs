//! Writes delimited records, in UTF-8.

use std::sync::Arc;

use memchr::memmem;

use super::encode::{Encoded, row_count, spell};
use crate::record::{Dialect, Field, Quotes, Trim, WriteOptions};
use crate::value::{Column, DataType, Value};

pub(super) fn encode(columns: &[Arc<Column>], fields: &[Field], options: &WriteOptions) -> Encoded {
    csv_builder(columns, options)
        .and_then(|builder| with_csv(&builder, columns, fields).ok())
        .unwrap_or_else(|| by_hand(columns, fields, options))
}

/// The csv crate's settings for a batch of quoted records, if it can express them.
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
    let is_misspelt = |value: Value<'_>| match value {
        Value::Null => quotes.required,
        Value::Text(text) => text.is_empty() && !quotes.required,
        Value::Bytes(bytes) => bytes.is_empty() && !quotes.required,
        _ => false,
    };
    let is_plain = quotes.open == quotes.close && quotes.escape == quotes.close;
    if !is_plain
        || options.trailing_delimiter
        || columns.len() < 2
        || columns.iter().any(|column| (0..column.len()).any(|row| is_misspelt(column.get(row))))
    {
        return None;
    }
    let style = if quotes.required { csv::QuoteStyle::Always } else { csv::QuoteStyle::Necessary };
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(delimiter).quote(quote).quote_style(style);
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

fn by_hand(columns: &[Arc<Column>], fields: &[Field], options: &WriteOptions) -> Encoded {
    let dialect = &options.dialect;
    let delimiter = dialect.delimiter.as_bytes();
    let marks = Marks { dialect, is_alone: fields.len() == 1 };
    let checked: Vec<bool> = fields.iter().map(|field| marks.may_matter_in(field)).collect();
    let mut encoded = Encoded::for_batch(columns);
    let mut text = Vec::new();
    for row in 0..row_count(columns) {
        for (index, (column, field)) in columns.iter().zip(fields).enumerate() {
            let (value, start) = (column.get(row), encoded.bytes.len());
            spell(&value, field, &mut encoded.bytes);
            if checked[index] && !value.is_null() && marks.may_matter(&encoded.bytes[start..]) {
                text.clear();
                text.extend(encoded.bytes.drain(start..));
                if !marks.write(trimmed(&text, dialect.trim), &mut encoded.bytes) {
                    encoded.lose(index);
                }
            }
            match *delimiter {
                [only] => encoded.bytes.push(only),
                _ => encoded.bytes.extend_from_slice(delimiter),
            }
        }
        if !options.trailing_delimiter {
            encoded.bytes.truncate(encoded.bytes.len() - delimiter.len());
        }
        encoded.bytes.push(b'\n');
        encoded.end_record();
    }
    encoded
}

fn trimmed(text: &[u8], trim: Trim) -> &[u8] {
    str::from_utf8(text).map_or(text, |text| trim.end(trim.start(text)).as_bytes())
}

struct Marks<'a> {
    dialect: &'a Dialect,
    /// Whether a field is the whole record, so that blanks would make a blank line.
    is_alone: bool,
}

impl Marks<'_> {
    /// Whether the dialect does more to values than put delimiters between them.
    fn is_elaborate(&self) -> bool {
        let Dialect { escape, quotes, trim, .. } = self.dialect;
        escape.is_some() || quotes.is_some() || trim.leading || trim.trailing
    }

    /// False for numbers and dates, unless the delimiter could be part of one.
    fn may_matter_in(&self, field: &Field) -> bool {
        let data = &field.value_type.data;
        let first = self.dialect.delimiter.as_bytes()[0];
        self.is_elaborate()
            || data.is_text()
            || matches!(data, DataType::Period(_))
            || first.is_ascii_alphanumeric()
            || b" .:/+-".contains(&first)
    }

    #[inline]
    fn may_matter(&self, text: &[u8]) -> bool {
        self.is_elaborate() || self.may_split(text)
    }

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
