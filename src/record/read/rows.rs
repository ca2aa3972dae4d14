//! The first records of a delimited file, before anything says which of them are data.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::cut::cut;
use super::delimited::{Extent, Splitter};
use super::reading::Reading;
use super::text::{Decoded, count_line_ends, is_blank, line_end};
use crate::diagnostic::Result;
use crate::record::{Dialect, Encoding, Field, Matching, ReadOptions};
use crate::value::DataType;

/// More than any schema has.
const MOST_FIELDS: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Row {
    /// Counted from 0.
    pub lines: Range<u64>,
    pub values: Vec<String>,
    /// Whether its quotes or escapes are broken.
    pub is_flawed: bool,
    /// Whether a blank follows every delimiter.
    pub is_padded: bool,
    /// Whether every field stands in quotes.
    pub is_quoted: bool,
    /// Whether nothing follows its last delimiter.
    pub ends_in_delimiter: bool,
    pub(super) range: Range<usize>,
}

impl Row {
    /// Whether it is a line of dashes, as SQL clients and Markdown draw under `heading`.
    pub fn underlines(&self, heading: &Row) -> bool {
        let is_drawn = |(own, name): (&String, &String)| match own.trim() {
            "" => name.trim().is_empty(),
            own => own.chars().all(|it| "-=:".contains(it)),
        };
        self.lines.start == heading.lines.end
            && self.values.iter().zip(&heading.values).all(is_drawn)
            && self.values.len() == heading.values.len()
            && self.values.iter().any(|it| it.contains("---") || it.contains("==="))
            && heading.values.iter().any(|it| it.contains(char::is_alphabetic))
    }
}

/// The records of `text`, without blank lines. Unless `is_final`, an open field ends them.
pub fn rows<'a>(
    text: &'a str,
    options: &'a ReadOptions,
    is_final: bool,
) -> impl Iterator<Item = Row> + 'a {
    let delimiter = &options.dialect.delimiter;
    let mut splitter = Splitter::new(text, options, MOST_FIELDS, is_final);
    let (mut start, mut line) = (0, 0);
    std::iter::from_fn(move || {
        let mut extent = loop {
            let (end, next) = (start < text.len()).then(|| line_end(text.as_bytes(), start))?;
            let content = text[start..end].strip_prefix('\u{feff}').unwrap_or(&text[start..end]);
            if !is_blank(content, delimiter) {
                break Extent { start: end - content.len(), end, next };
            }
            (start, line) = (next, line + 1);
        };
        let is_flawed = splitter.split(&mut extent).ok()?.is_some();
        let (cells, range) = (&splitter.cells, start..extent.end);
        let lines = line..line + 1 + count_line_ends(&text[range.clone()]) as u64;
        (start, line) = (extent.next, lines.end);
        // Between two cells lie quotes, blanks and one delimiter.
        let follows_delimiter =
            |after: usize| text[after..extent.end].split_once(delimiter).map_or("", |it| it.1);
        let mut gaps = cells.iter().rev().skip(1).map(|cell| follows_delimiter(cell.end));
        Some(Row {
            lines,
            values: cells.iter().map(|cell| cell.value(text, options).into_owned()).collect(),
            is_flawed,
            is_padded: gaps.clone().any(|gap| gap.starts_with(' '))
                && gaps.all(|gap| gap.is_empty() || gap.starts_with(' ')),
            is_quoted: cells.iter().all(|cell| cell.quoted),
            ends_in_delimiter: cells.len() > 1 && cells.last().is_some_and(|it| it.is_absent()),
            range,
        })
    })
}

/// The first lines of a file: a megabyte or so, and whether that is all of it.
pub fn opening_text(path: &Path, encoding: Encoding) -> Result<(String, bool)> {
    const WANTED: usize = 1 << 20;
    let options = ReadOptions {
        encoding,
        dialect: Dialect::default(),
        matching: Matching::ByPosition,
        ..ReadOptions::delimited(vec![Field::new("", DataType::TEXT.into())])
    };
    let (mut text, mut is_whole) = (String::new(), false);
    cut(&Reading::new(path, &options)?, 0, WANTED, |chunk| {
        let decoded = Decoded::new(chunk.bytes, chunk.origin.framing.encoding, None);
        text += &Arc::unwrap_or_clone(decoded.text);
        is_whole = chunk.origin.is_last;
        text.len() < WANTED / 2
    })?;
    Ok((text, is_whole))
}
