//! The records of one stretch of a file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::cut::{Chunk, Origin};
use super::flaw::Flaw;
use super::named::NamedFile;
use super::reading::Reading;
use super::text::Decoded;
use super::{advice, header};
use crate::diagnostic::Diagnostic;
use crate::record::Framing;
use crate::record::codes::BAD_RECORD;
use crate::value::{Alteration, Column};

#[derive(Debug)]
pub struct Block {
    /// The good records, a column for each field of the schema.
    pub columns: Vec<Arc<Column>>,
    /// In file order.
    pub bad: Vec<BadRecord>,
    /// Each kind comes at most once a file.
    pub warnings: Vec<Diagnostic>,
    /// How often the values of a field were cut or rounded to fit the schema.
    pub alterations: Vec<(usize, Alteration, u64)>,
    pub skipped_rows: u64,
    pub blank_lines: u64,
    /// How far the file on disk has been read, from its start.
    pub bytes_read: u64,
    pub(super) reading: Arc<Reading>,
    pub(super) named_files: Vec<NamedFile>,
    pub(super) origin: Origin,
    pub(super) content: Content,
    pub(super) places: Vec<Place>,
    pub(super) skipped: Vec<Place>,
    pub(super) first_empty: Option<Place>,
    pub(super) first_unsplit: Option<Place>,
    /// The start of a record that the next chunk may complete.
    pub(super) unfinished: Option<Vec<u8>>,
    pub(super) lines: u32,
    pub(super) lines_before: u64,
}

#[derive(Clone, Debug)]
pub struct BadRecord {
    /// How many of the block's good records come before it.
    pub before: usize,
    /// In a binary file, the number of the record.
    pub line: u64,
    /// An Accept or Truncate attribute mended it, and this is the copy for the error file.
    pub also_delivered: bool,
    pub(super) place: Place,
    pub(super) flaw: Flaw,
}

#[derive(Debug)]
pub(super) enum Content {
    Text(Decoded),
    Binary(Vec<u8>),
}

/// A record in the content. A chunk is far below 4 GiB.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    start: u32,
    end: u32,
    /// From 0, in the chunk.
    pub line: u32,
}

impl Place {
    pub fn new(range: Range<usize>, line: u32) -> Self {
        Self { start: range.start as u32, end: range.end as u32, line }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Block {
    /// The number of good records.
    pub fn len(&self) -> usize {
        self.places.len()
    }

    /// The bytes of its records.
    pub fn memory(&self) -> usize {
        match &self.content {
            Content::Text(decoded) => decoded.text.len(),
            Content::Binary(bytes) => bytes.len(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.reading.path
    }

    pub fn framing(&self) -> Framing {
        self.origin.framing
    }

    /// The line on which a good record starts. In a binary file, its number.
    pub fn line(&self, index: usize) -> u64 {
        self.line_of(self.places[index])
    }

    /// A good record as it stood in the file, without its length prefix and line end.
    pub fn raw(&self, index: usize) -> &[u8] {
        self.raw_of(self.places[index])
    }

    pub fn bad_raw(&self, bad: &BadRecord) -> &[u8] {
        self.raw_of(bad.place)
    }

    pub fn skipped_raw(&self) -> impl Iterator<Item = &[u8]> {
        self.skipped.iter().map(|place| self.raw_of(*place))
    }

    pub fn looks_like_header(&self, index: usize) -> bool {
        header::is_header(self, self.places[index])
    }

    /// What is wrong with a bad record, in one line.
    pub fn reason(&self, bad: &BadRecord) -> String {
        bad.flaw.describe(&self.reading, self.origin.framing.encoding)
    }

    /// The error that ends a job: the place, the reason, the record, and what would accept it.
    pub fn diagnose(&self, bad: &BadRecord) -> Diagnostic {
        let message = self.message(bad.place, &self.reason(bad));
        Diagnostic::error(&BAD_RECORD, message).help(advice::advise(self, bad))
    }

    /// The place, then `problem`, then the start of the record on a line of its own.
    pub(super) fn message(&self, place: Place, problem: &str) -> String {
        let (path, line) = (self.path().display(), self.line_of(place));
        let record = excerpt(&self.framing().display(self.raw_of(place)));
        match self.content {
            Content::Text(_) => format!("{path}, line {line}: {problem}\n{record}"),
            Content::Binary(_) => {
                let start = place.range().start - self.framing().format.prefix_width();
                let offset = self.origin.offset + start as u64;
                format!("{path}, record {line} at offset {offset}: {problem}\n{record}")
            }
        }
    }

    pub(super) fn line_of(&self, place: Place) -> u64 {
        self.lines_before + u64::from(place.line) + 1
    }

    pub(super) fn raw_of(&self, place: Place) -> &[u8] {
        match &self.content {
            Content::Text(decoded) => decoded.raw(place.range(), place.line),
            Content::Binary(bytes) => &bytes[place.range()],
        }
    }

    /// Empty if the format is binary.
    pub(super) fn text_of(&self, place: Place) -> &str {
        match &self.content {
            Content::Text(decoded) => &decoded.text[place.range()],
            Content::Binary(_) => "",
        }
    }

    /// Makes line numbers final, and returns the count of lines up to the next block.
    pub(super) fn number_lines(&mut self, lines_before: u64) -> u64 {
        self.lines_before = lines_before;
        self.bad.iter_mut().for_each(|bad| bad.line += lines_before);
        lines_before + u64::from(self.lines)
    }

    /// This block's bytes, behind the `start` of a record that it turned out to continue.
    pub(super) fn into_chunk_after(self, mut start: Vec<u8>) -> Chunk {
        start.extend_from_slice(match &self.content {
            Content::Text(decoded) => decoded.bytes(),
            Content::Binary(bytes) => bytes,
        });
        Chunk { bytes: start, origin: self.origin, ..Chunk::empty(&self.reading, self.bytes_read) }
    }
}

/// The start of `text`, with nothing in it that a terminal would obey.
fn excerpt(text: &str) -> String {
    const LENGTH: usize = 160;
    let mut excerpt = String::new();
    for (count, character) in text.chars().enumerate() {
        match character {
            _ if count == LENGTH => return excerpt + "...",
            _ if character.is_control() => excerpt.extend(character.escape_default()),
            _ => excerpt.push(character),
        }
    }
    excerpt
}
