//! Finds the fields of a delimited record.
//!
//! The csv crate cannot: it has no marks of several characters and no escaped delimiter, does not
//! say whether an empty field was quoted, lets an unclosed quote swallow the file, and copies.

use std::ops::Range;

use super::cell::{Cell, escape_at, starts_with};
use super::flaw::Flaw;
use super::reading::Reading;
use super::text::line_end;
use crate::record::{Dialect, NULL_MARK, Quotes, ReadOptions, Trim};

/// The extent of a record, which starts as one line and grows with each line end in a field.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub start: usize,
    pub end: usize,
    /// Where the next record starts.
    pub next: usize,
}

/// The text ends inside a field that may go on.
pub(super) struct Unfinished;

pub(super) struct Splitter<'a> {
    text: &'a str,
    options: &'a ReadOptions,
    most_cells: usize,
    pub trim: Trim,
    /// Whether no field that is open at the end of the text will ever close.
    pub is_final: bool,
    /// The last record's first fields.
    pub cells: Vec<Cell>,
    /// How many fields it had.
    pub count: usize,
    /// The first thing wrong with it.
    flaw: Option<Flaw>,
    /// The last stretch that was searched in vain for a close quote.
    unclosed: Range<usize>,
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, options: &'a ReadOptions, most_cells: usize, is_final: bool) -> Self {
        Self {
            text,
            options,
            most_cells,
            trim: options.dialect.trim,
            is_final,
            cells: Vec::new(),
            count: 0,
            flaw: None,
            unclosed: 0..0,
        }
    }

    /// A flawed record is split to its end too, since a later field of it may span lines.
    pub fn split(&mut self, record: &mut Extent) -> Result<Option<Flaw>, Unfinished> {
        self.cells.clear();
        (self.count, self.flaw) = (0, None);
        let Dialect { delimiter, quotes, .. } = &self.options.dialect;
        let mut start = record.start;
        loop {
            if self.trim.leading {
                start = self.skip(self.trim.character, start);
            }
            let end = match quotes {
                Some(quotes) if self.has(&quotes.open, start) => {
                    self.quoted(start + quotes.open.len(), quotes, record)?
                }
                Some(quotes) if self.options.exact.is_some() && self.has(" ", start) => {
                    self.after_blanks(start, quotes, record)?
                }
                _ => self.bare(start, record)?,
            };
            if end == record.end {
                return Ok(self.flaw.take());
            }
            start = end + delimiter.len();
        }
    }

    /// For a text that starts inside quotes: whether they close validly, if they close at all.
    pub fn closes_validly(&mut self) -> Option<bool> {
        let quotes = self.options.dialect.quotes.as_ref()?;
        let (close, _) = self.find_close(0, quotes)?;
        Some(self.field_end(close, quotes).is_some())
    }

    #[inline]
    fn push(&mut self, cell: Cell) {
        if cell.escaped && self.options.backslashes {
            self.check_escapes(cell);
        }
        if self.count < self.most_cells {
            self.cells.push(cell);
        }
        self.count += 1;
    }

    fn check_escapes(&mut self, cell: Cell) {
        let is_null = !cell.quoted && self.text[cell.start..cell.end] == *NULL_MARK;
        if !is_null && cell.unescaped(self.text, self.options).is_none() {
            self.flaw.get_or_insert(Flaw::Escape { position: self.count });
        }
    }

    #[inline]
    fn has(&self, mark: &str, at: usize) -> bool {
        starts_with(&self.text.as_bytes()[at..], mark)
    }

    fn skip(&self, padding: char, mut at: usize) -> usize {
        while self.text[at..].starts_with(padding) && !self.has(&self.options.dialect.delimiter, at)
        {
            at += padding.len_utf8();
        }
        at
    }

    /// Takes the unquoted field at `start`, and returns where it ends.
    #[inline]
    fn bare(&mut self, start: usize, record: &mut Extent) -> Result<usize, Unfinished> {
        let (end, escaped) = match self.options.backslashes {
            true => self.dumped_end(start, record)?,
            false => self.bare_end(start, record.end),
        };
        let trim = self.trim;
        let kept = if trim.trailing { trim.end(&self.text[start..end]).len() } else { end - start };
        if kept > 0 && self.options.dialect.quotes.as_ref().is_some_and(|quotes| quotes.required) {
            self.flaw.get_or_insert(Flaw::Unquoted { position: self.count });
        }
        self.push(Cell { escaped, ..Cell::bare(start, start + kept) });
        Ok(end)
    }

    /// Where the field ends, and whether it has an escape.
    #[inline]
    fn bare_end(&self, start: usize, line_end: usize) -> (usize, bool) {
        let Dialect { delimiter, escape, .. } = &self.options.dialect;
        let line = &self.text.as_bytes()[..line_end];
        let (mut from, mut escaped) = (start, false);
        while let Some(found) = memchr::memchr(delimiter.as_bytes()[0], &line[from..]) {
            let at = from + found;
            if !self.has(delimiter, at) {
                from = at + 1;
            } else if escape.as_ref().is_some_and(|it| line[start..at].ends_with(it.as_bytes())) {
                (from, escaped) = (at + delimiter.len(), true);
            } else {
                return (at, escaped);
            }
        }
        (line_end, escaped)
    }

    /// MySQL does not escape a CR, so in a dump one that stands alone is data.
    fn dumped_end(&self, mut at: usize, record: &mut Extent) -> Result<(usize, bool), Unfinished> {
        let (bytes, mut escaped) = (self.text.as_bytes(), false);
        loop {
            let (end, has_escape) = self.backslashed_end(at, record)?;
            escaped |= has_escape;
            let is_last = record.next == bytes.len();
            if &bytes[end..record.next] != b"\r" || is_last && self.is_final {
                return Ok((end, escaped));
            } else if is_last {
                return Err(Unfinished);
            }
            at = record.next;
            (record.end, record.next) = line_end(bytes, at);
        }
    }

    /// Like `bare_end`, where a backslash escapes anything, a line end too.
    fn backslashed_end(
        &self,
        mut at: usize,
        record: &mut Extent,
    ) -> Result<(usize, bool), Unfinished> {
        let (bytes, delimiter) = (self.text.as_bytes(), &self.options.dialect.delimiter);
        let mut escaped = false;
        while let Some(found) =
            memchr::memchr2(delimiter.as_bytes()[0], b'\\', &bytes[at..record.end])
        {
            at += found;
            if self.has(delimiter, at) {
                return Ok((at, escaped));
            }
            let is_backslash = bytes[at] == b'\\';
            escaped |= is_backslash;
            at += 1;
            if is_backslash && at < record.end {
                at += 1;
            } else if is_backslash && record.next < bytes.len() {
                at = record.next;
                (record.end, record.next) = line_end(bytes, at);
            } else if is_backslash && !self.is_final {
                return Err(Unfinished);
            }
        }
        Ok((record.end, escaped))
    }

    /// Takes the quoted field whose content begins at `start`, and returns where it ends.
    #[inline]
    fn quoted(
        &mut self,
        start: usize,
        quotes: &Quotes,
        record: &mut Extent,
    ) -> Result<usize, Unfinished> {
        let close = match self.close(start, quotes, record)? {
            Ok(end) => return Ok(end),
            Err(close) => close.filter(|&close| close < record.end),
        };
        if let Some(end) = self.close_past_bare_quotes(start, quotes, record.end) {
            return Ok(end);
        }
        let position = self.count;
        let Some(close) = close else {
            self.flaw.get_or_insert(Flaw::Unclosed { position });
            return Ok(record.end);
        };
        self.flaw.get_or_insert(Flaw::AfterQuote { position });
        self.bare(close + quotes.close.len(), record)
    }

    /// A field that starts with blanks is quoted if all the rest of it is.
    fn after_blanks(
        &mut self,
        start: usize,
        quotes: &Quotes,
        record: &mut Extent,
    ) -> Result<usize, Unfinished> {
        let open = self.skip(' ', start);
        if self.has(&quotes.open, open)
            && let Ok(end) = self.close(open + quotes.open.len(), quotes, record)?
        {
            return Ok(end);
        }
        self.bare(start, record)
    }

    /// If the quotes close validly, takes the field and says where it ends. If not, gives the
    /// close quote that does not end it, if any.
    #[inline]
    fn close(
        &mut self,
        start: usize,
        quotes: &Quotes,
        record: &mut Extent,
    ) -> Result<Result<usize, Option<usize>>, Unfinished> {
        let Some((close, escaped)) = self.find_close(start, quotes) else {
            return if self.is_final { Ok(Err(None)) } else { Err(Unfinished) };
        };
        let Some(end) = self.field_end(close, quotes) else { return Ok(Err(Some(close))) };
        if close > record.end {
            (record.end, record.next) = line_end(self.text.as_bytes(), end);
        }
        self.push(Cell { escaped, ..Cell::quoted(start, close) });
        Ok(Ok(end))
    }

    /// Under BareQuotes, takes all up to the first quote of the line that ends a field.
    fn close_past_bare_quotes(
        &mut self,
        start: usize,
        quotes: &Quotes,
        line_end: usize,
    ) -> Option<usize> {
        let line = self.options.bare_quotes.then(|| &self.text[start..line_end])?;
        let mut closes = line.match_indices(&quotes.close).map(|(at, _)| start + at);
        let (close, end) =
            closes.find_map(|close| Some((close, self.field_end(close, quotes)?)))?;
        // That is the start of another field, and this one was cut short.
        let opening = format!("{}{}", self.options.dialect.delimiter, quotes.open);
        if self.text[start..close].contains(&opening) {
            return None;
        }
        self.push(Cell::quoted(start, close));
        Some(end)
    }

    /// Where the field ends, if it does so after the quote at `close`.
    #[inline]
    fn field_end(&self, close: usize, quotes: &Quotes) -> Option<usize> {
        let mut end = close + quotes.close.len();
        if self.trim.trailing {
            end = self.skip(self.trim.character, end);
        } else if self.options.exact.is_some() {
            end = self.skip(' ', end);
        }
        let ends = self.has(&self.options.dialect.delimiter, end)
            || matches!(self.text.as_bytes().get(end), None | Some(b'\n' | b'\r'));
        ends.then_some(end)
    }

    /// Where the close quote is, and whether escapes may come before it.
    #[inline]
    fn find_close(&mut self, start: usize, quotes: &Quotes) -> Option<(usize, bool)> {
        let (bytes, backslashes) = (self.text.as_bytes(), self.options.backslashes);
        let close = quotes.close.as_bytes()[0];
        let escape = if backslashes { b'\\' } else { quotes.escape.as_bytes()[0] };
        let (mut at, mut escaped) = (start, false);
        // An open quote unlike the close quote does not end a search, so every line of a file
        // could search the same text again.
        if self.unclosed.contains(&at) && quotes.open != quotes.close {
            (at, escaped) = (self.unclosed.end, true);
        }
        let found = loop {
            let Some(found) = memchr::memchr2(close, escape, &bytes[at..]) else {
                at = bytes.len();
                break None;
            };
            at += found;
            if backslashes && bytes[at] == b'\\' {
                (at, escaped) = (bytes.len().min(at + 2), true);
            } else if let Some((mark, length)) = escape_at(&bytes[at..], quotes) {
                (at, escaped) = (at + length + mark.len(), true);
            } else if self.has(&quotes.close, at) {
                break Some((at, escaped));
            } else {
                at += 1;
            }
        };
        self.unclosed = start..at;
        found
    }
}

/// The values of a record by itself, as far as it can be split.
pub(super) fn values(record: &str, reading: &Reading) -> Vec<String> {
    let options = &reading.options;
    let mut splitter = Splitter::new(record, options, reading.most_cells(), true);
    let (end, next) = line_end(record.as_bytes(), 0);
    let _ = splitter.split(&mut Extent { start: 0, end, next });
    splitter.cells.iter().map(|cell| cell.value(record, options).into_owned()).collect()
}
