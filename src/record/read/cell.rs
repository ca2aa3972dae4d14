//! A field of a record as a place in the text, and the value that it spells.

use std::borrow::Cow;

use crate::record::{Quotes, ReadOptions};

/// A field's place in the text, without its quotes and what was trimmed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cell {
    pub start: usize,
    pub end: usize,
    pub quoted: bool,
    /// Whether it may hold escapes, so that its value is not simply that part of the text.
    pub escaped: bool,
    /// Whether it stands for a mark that says NULL.
    pub null: bool,
}

impl Cell {
    pub const NULL: Cell = Cell { null: true, ..Cell::bare(0, 0) };

    pub const fn bare(start: usize, end: usize) -> Self {
        Self { start, end, quoted: false, escaped: false, null: false }
    }

    pub fn quoted(start: usize, end: usize) -> Self {
        Self { quoted: true, ..Self::bare(start, end) }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Whether nothing at all was written, as opposed to two quotes.
    pub fn is_absent(self) -> bool {
        self.is_empty() && !self.quoted
    }

    pub fn value<'t>(self, text: &'t str, options: &ReadOptions) -> Cow<'t, str> {
        let (written, dialect) = (&text[self.start..self.end], &options.dialect);
        match (&dialect.quotes, &dialect.escape) {
            _ if !self.escaped => written.into(),
            _ if options.backslashes => {
                self.unescaped(text, options).map_or(written.into(), Cow::Owned)
            }
            (Some(quotes), _) if self.quoted => unquote(written, quotes).into(),
            (_, Some(escape)) => written
                .replace(&format!("{escape}{}", dialect.delimiter), &dialect.delimiter)
                .into(),
            _ => written.into(),
        }
    }

    /// The value under BackslashEscapes. None if a backslash starts no escape that a dump writes.
    pub fn unescaped(self, text: &str, options: &ReadOptions) -> Option<String> {
        let (mut rest, dialect) = (&text[self.start..self.end], &options.dialect);
        let close = dialect.quotes.as_ref().map(|quotes| quotes.close.as_str());
        let mut value = String::with_capacity(rest.len());
        while let Some(character) = take_character(&mut rest) {
            if character != '\\' {
                value.push(character);
                let doubled = close.filter(|close| self.quoted && close.chars().eq([character]));
                rest = doubled.and_then(|close| rest.strip_prefix(close)).unwrap_or(rest);
                continue;
            }
            let is_mark =
                close.into_iter().chain([&*dialect.delimiter]).any(|it| rest.starts_with(it));
            value.push(match take_character(&mut rest)? {
                't' => '\t',
                'n' => '\n',
                'r' => '\r',
                '0' => '\0',
                'b' => '\u{8}',
                'v' => '\u{B}',
                'f' => '\u{C}',
                'Z' => '\u{1A}',
                itself @ ('\\' | '"' | '\'' | '\t' | '\n' | '\r') => itself,
                mark if is_mark => mark,
                _ => return None,
            });
        }
        Some(value)
    }
}

fn take_character(text: &mut &str) -> Option<char> {
    let mut characters = text.chars();
    let first = characters.next();
    *text = characters.as_str();
    first
}

/// Faster than a call to `memcmp`, since nearly every mark is one byte.
#[inline]
pub(super) fn starts_with(bytes: &[u8], mark: &str) -> bool {
    match *mark.as_bytes() {
        [only] => bytes.first() == Some(&only),
        ref several => bytes.starts_with(several),
    }
}

/// If `bytes` starts with an escape, the mark that it stands for and the length of what precedes it.
#[inline]
pub(super) fn escape_at<'q>(bytes: &[u8], quotes: &'q Quotes) -> Option<(&'q str, usize)> {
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
