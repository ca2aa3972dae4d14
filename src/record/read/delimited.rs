//! Finds the fields of a delimited record.
//!
//! The csv crate cannot: it has no marks of several characters and no escaped delimiter, does not
//! say whether an empty field was quoted, lets an unclosed quote swallow the file, and copies.

use std::borrow::Cow;
use std::ops::Range;

use super::flaw::Flaw;
use super::reading::{Reading, Slot};
use super::text::line_end;
use crate::record::{Dialect, Quotes, RECORD_LIMIT};

/// A field's place in the text, without its quotes and what was trimmed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cell {
    pub start: usize,
    pub end: usize,
    pub quoted: bool,
    /// Whether it may hold escapes, so that its value is not simply that part of the text.
    pub escaped: bool,
}

impl Cell {
    pub fn bare(start: usize, end: usize) -> Self {
        Self { start, end, quoted: false, escaped: false }
    }

    /// Whether nothing at all was written, as opposed to two quotes.
    pub fn is_absent(self) -> bool {
        self.start == self.end && !self.quoted
    }

    pub fn value<'t>(self, text: &'t str, dialect: &Dialect) -> Cow<'t, str> {
        let written = &text[self.start..self.end];
        match (&dialect.quotes, &dialect.escape) {
            (Some(quotes), _) if self.escaped && self.quoted => unquote(written, quotes).into(),
            (_, Some(escape)) if self.escaped => written
                .replace(&format!("{escape}{}", dialect.delimiter), &dialect.delimiter)
                .into(),
            _ => written.into(),
        }
    }
}

/// The extent of a record, which starts as one line and grows with each quoted line end.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub start: usize,
    pub end: usize,
    /// Where the next record starts.
    pub next: usize,
}

pub(super) enum Interruption {
    Flaw(Flaw),
    /// The text ends inside a quoted field that may yet close.
    Unfinished,
}

pub(super) struct Splitter<'a> {
    text: &'a str,
    dialect: &'a Dialect,
    slots: &'a [Slot],
    ends_file: bool,
    /// The last record's fields, up to one more than the schema has.
    pub cells: Vec<Cell>,
    /// How many fields it had.
    pub count: usize,
    /// The last stretch that was searched in vain for a close quote.
    unclosed: Range<usize>,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, reading: &'a Reading, ends_file: bool) -> Self {
        let (dialect, slots) = (&reading.options.dialect, &reading.slots[..]);
        Self { text, dialect, slots, ends_file, cells: Vec::new(), count: 0, unclosed: 0..0 }
    }

    pub fn split(&mut self, record: &mut Extent) -> Result<(), Interruption> {
        self.cells.clear();
        self.count = 0;
        let Dialect { delimiter, quotes, trim, .. } = self.dialect;
        let mut start = record.start;
        loop {
            if trim.leading {
                start = self.skip_padding(start);
            }
            let end = match quotes {
                Some(quotes) if self.has(&quotes.open, start) => {
                    self.quoted(start + quotes.open.len(), quotes, record)?
                }
                _ => self.bare(start, record.end)?,
            };
            if end == record.end {
                return Ok(());
            }
            start = end + delimiter.len();
        }
    }

    #[inline]
    fn push(&mut self, cell: Cell) {
        if self.count <= self.slots.len() {
            self.cells.push(cell);
        }
        self.count += 1;
    }

    #[inline]
    fn has(&self, mark: &str, at: usize) -> bool {
        starts_with(&self.text.as_bytes()[at..], mark)
    }

    fn skip_padding(&self, mut at: usize) -> usize {
        let padding = self.dialect.trim.character;
        while self.text[at..].starts_with(padding) && !self.has(&self.dialect.delimiter, at) {
            at += padding.len_utf8();
        }
        at
    }

    /// Takes the unquoted field at `start`, and returns where it ends.
    #[inline]
    fn bare(&mut self, start: usize, line_end: usize) -> Result<usize, Interruption> {
        let Dialect { delimiter, escape, quotes, trim } = self.dialect;
        let line = &self.text.as_bytes()[..line_end];
        let (mut from, mut escaped) = (start, false);
        let end = loop {
            let Some(found) = memchr::memchr(delimiter.as_bytes()[0], &line[from..]) else {
                break line_end;
            };
            let at = from + found;
            if !self.has(delimiter, at) {
                from = at + 1;
            } else if escape.as_ref().is_some_and(|it| line[start..at].ends_with(it.as_bytes())) {
                (from, escaped) = (at + delimiter.len(), true);
            } else {
                break at;
            }
        };
        let kept = if trim.trailing { trim.end(&self.text[start..end]).len() } else { end - start };
        if kept > 0 && quotes.as_ref().is_some_and(|quotes| quotes.required) {
            return Err(Interruption::Flaw(Flaw::Unquoted { position: self.count }));
        }
        self.push(Cell { start, end: start + kept, quoted: false, escaped });
        Ok(end)
    }

    /// Takes the quoted field whose content begins at `start`, and returns where it ends.
    #[inline]
    fn quoted(
        &mut self,
        start: usize,
        quotes: &Quotes,
        record: &mut Extent,
    ) -> Result<usize, Interruption> {
        let position = self.count;
        let unclosed = || Interruption::Flaw(Flaw::Unclosed { position });
        let limit = self.slots.get(position).map_or(usize::MAX, |slot| slot.limit);
        // No character takes more bytes than this, even escaped.
        let widest = 4 + quotes.escape.len() + quotes.open.len() + quotes.close.len();
        let reach = start.saturating_add(limit.saturating_add(1).saturating_mul(widest));
        let reach = reach.min(record.start + RECORD_LIMIT).max(record.end);

        let Some((close, escaped)) = self.find_close(start..reach.min(self.text.len()), quotes)
        else {
            let may_close = reach > self.text.len() && !self.ends_file;
            return Err(if may_close { Interruption::Unfinished } else { unclosed() });
        };
        let cell = Cell { start, end: close, quoted: true, escaped };
        let mut end = close + quotes.close.len();
        if self.dialect.trim.trailing {
            end = self.skip_padding(end);
        }
        let ends_field = self.has(&self.dialect.delimiter, end)
            || matches!(self.text.as_bytes().get(end), None | Some(b'\n' | b'\r'));
        if close > record.end {
            if !ends_field || cell.value(self.text, self.dialect).chars().count() > limit {
                return Err(unclosed());
            }
            (record.end, record.next) = line_end(self.text.as_bytes(), end);
        } else if !ends_field {
            return Err(Interruption::Flaw(Flaw::AfterQuote { position }));
        }
        self.push(cell);
        Ok(end)
    }

    /// Where the close quote is, and whether escapes may come before it.
    #[inline]
    fn find_close(&mut self, within: Range<usize>, quotes: &Quotes) -> Option<(usize, bool)> {
        let bytes = self.text.as_bytes();
        let (close, escape) = (quotes.close.as_bytes()[0], quotes.escape.as_bytes()[0]);
        let (mut at, mut escaped) = (within.start, false);
        // An open quote unlike the close quote does not end a search, so every line of a file
        // could search the same text again.
        if self.unclosed.contains(&at) && quotes.open != quotes.close {
            (at, escaped) = (self.unclosed.end, true);
        }
        let found = loop {
            let rest = bytes.get(at..within.end).unwrap_or_default();
            let Some(found) = memchr::memchr2(close, escape, rest) else {
                at = at.max(within.end);
                break None;
            };
            at += found;
            if let Some((mark, length)) = escape_at(&bytes[at..], quotes) {
                (at, escaped) = (at + length + mark.len(), true);
            } else if self.has(&quotes.close, at) {
                break Some((at, escaped));
            } else {
                at += 1;
            }
        };
        self.unclosed = within.start..at;
        found
    }
}

/// Faster than a call to `memcmp`, since nearly every mark is one byte.
#[inline]
fn starts_with(bytes: &[u8], mark: &str) -> bool {
    match *mark.as_bytes() {
        [only] => bytes.first() == Some(&only),
        ref several => bytes.starts_with(several),
    }
}

/// If `bytes` starts with an escape, the mark that it stands for and the length of what precedes it.
#[inline]
fn escape_at<'q>(bytes: &[u8], quotes: &'q Quotes) -> Option<(&'q str, usize)> {
    let Quotes { open, close, escape, .. } = quotes;
    if starts_with(bytes, escape) {
        let mut marks = [close, open, escape].into_iter();
        if let Some(mark) = marks.find(|mark| starts_with(&bytes[escape.len()..], mark)) {
            return Some((mark, escape.len()));
        }
    }
    let doubled = starts_with(bytes, close) && starts_with(&bytes[close.len()..], close);
    doubled.then_some((close, close.len()))
}

fn unquote(written: &str, quotes: &Quotes) -> String {
    let bytes = written.as_bytes();
    let (close, escape) = (quotes.close.as_bytes()[0], quotes.escape.as_bytes()[0]);
    let mut value = String::with_capacity(written.len());
    let (mut copied, mut at) = (0, 0);
    while let Some(found) = memchr::memchr2(close, escape, &bytes[at..]) {
        at += found;
        match escape_at(&bytes[at..], quotes) {
            Some((mark, length)) => {
                value.push_str(&written[copied..at]);
                copied = at + length;
                at = copied + mark.len();
            }
            None => at += 1,
        }
    }
    value + &written[copied..]
}

/// The values of a line by itself, as far as it can be split.
pub(super) fn values(line: &str, reading: &Reading) -> Vec<String> {
    let mut splitter = Splitter::new(line, reading, true);
    let (end, next) = line_end(line.as_bytes(), 0);
    let _ = splitter.split(&mut Extent { start: 0, end, next });
    splitter.cells.iter().map(|cell| cell.value(line, splitter.dialect).into_owned()).collect()
}
