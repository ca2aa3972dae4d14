//! The records of one stretch of a file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::columnar::Rows;
use super::cut::{Chunk, Origin, Remainder};
use super::flaw::Flaw;
use super::named::NamedFile;
use super::reading::Reading;
use super::text::{Decoded, count_line_ends};
use super::{advice, header};
use crate::diagnostic::Diagnostic;
use crate::record::codes::{BAD_RECORD, HEADER_ORDER, RECORD_TOO_LONG};
use crate::record::{Framing, RECORD_LIMIT};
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
    /// Each of those values, in the order of the records.
    pub altered: Vec<AlteredField>,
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
    pub(super) unfinished: Option<Remainder>,
    /// The record before which the block ends, and the file fails.
    pub(super) halt: Option<(Place, Halt)>,
    /// As its chunk had it.
    pub(super) skip: usize,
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

/// A value that was changed to fit the schema.
#[derive(Clone, Debug)]
pub struct AlteredField {
    /// Among the block's good records.
    pub record: u32,
    /// Its place in the schema.
    pub field: usize,
    pub alteration: Alteration,
    pub original: String,
}

/// Why nothing can be read past a record.
#[derive(Clone, Copy, Debug)]
pub(super) enum Halt {
    TooLong,
    OtherHeading,
}

#[derive(Debug)]
pub(super) enum Content {
    Text(Decoded),
    Binary(Vec<u8>),
    Columnar(Rows),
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

impl BadRecord {
    pub fn is_undecodable(&self) -> bool {
        self.flaw == Flaw::Undecodable
    }

    pub fn is_totals(&self) -> bool {
        self.flaw == Flaw::Totals
    }

    /// Whether a quote or an escape is broken.
    pub fn is_misquoted(&self) -> bool {
        self.flaw.is_of_quoting()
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
            Content::Columnar(rows) => rows.memory(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.reading.path
    }

    pub fn field_name(&self, field: usize) -> &str {
        &self.reading.options.fields[field].name
    }

    /// Of its whole file, if the reader has come by that on its way.
    pub fn file_digest(&self) -> Option<u64> {
        self.origin.digest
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

    /// Each skipped record, with the count of line ends inside it.
    pub fn skipped_raw(&self) -> impl Iterator<Item = (&[u8], usize)> {
        self.skipped.iter().map(|&place| (self.raw_of(place), count_line_ends(self.text_of(place))))
    }

    /// The raw lines, if any, that must precede this file's records in another file.
    pub fn preface(&self) -> Option<&[Vec<u8>]> {
        self.reading.top.get()?.preface.as_deref()
    }

    /// Under MatchByName, the headings of this file that the schema lacks.
    pub fn extra_headings(&self) -> &[String] {
        self.reading.heading().map_or(&[], |heading| &heading.extra)
    }

    pub fn looks_like_header(&self, index: usize) -> bool {
        header::is_header(self, self.places[index])
    }

    /// What is wrong with a bad record, in one line.
    pub fn reason(&self, bad: &BadRecord) -> String {
        self.reason_under(bad, "the schema")
    }

    /// Like `reason`, for a script that has another name for its list of fields.
    pub fn reason_under(&self, bad: &BadRecord, schema: &str) -> String {
        bad.flaw.describe(&self.reading, self.origin.framing.encoding, schema)
    }

    /// The reason without the field and its value, so that like records share it.
    pub fn cause(&self, bad: &BadRecord) -> String {
        match &bad.flaw {
            Flaw::Value { fault, .. } => fault.reason().into(),
            Flaw::Inexact { reason, .. } => reason.to_string(),
            Flaw::TooLong { .. } => "too long for the schema".into(),
            _ => self.reason(bad),
        }
    }

    /// The field and the value, if one value makes the record bad.
    pub fn culprit<'a>(&'a self, bad: &'a BadRecord) -> Option<(&'a str, &'a str)> {
        let (Flaw::Value { slot, text, .. } | Flaw::Inexact { slot, text, .. }) = &bad.flaw else {
            return None;
        };
        Some((&self.reading.field(*slot).name, text))
    }

    pub fn is_undecodable(&self, bad: &BadRecord) -> bool {
        bad.flaw == Flaw::Undecodable
    }

    /// The error that ends a job: the place, the reason, the record, and what would accept it.
    pub fn diagnose(&self, bad: &BadRecord) -> Diagnostic {
        let message = self.message(bad.place, &self.reason(bad));
        Diagnostic::error(&BAD_RECORD, message).help(advice::advise(self, bad))
    }

    pub(super) fn failure(&self) -> Option<Diagnostic> {
        Some(match self.halt? {
            (place, Halt::TooLong) => too_long(self.path(), self.line_of(place)),
            (place, Halt::OtherHeading) => {
                let problem = "a second heading line has the columns in other places";
                Diagnostic::error(&HEADER_ORDER, self.message(place, problem))
                    .help("split the file before this line; each file has one order of columns")
            }
        })
    }

    /// The place, then `problem`, then the start of the record on a line of its own.
    pub(super) fn message(&self, place: Place, problem: &str) -> String {
        let (path, line) = (self.path().display(), self.line_of(place));
        let record = excerpt(&self.framing().display(self.raw_of(place)));
        match self.content {
            Content::Text(_) => format!("{path}, line {line}: {problem}\n{record}"),
            Content::Columnar(_) => format!("{path}, row {line}: {problem}\n{record}"),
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
            Content::Columnar(rows) => rows.line(place.line as usize, &self.reading),
        }
    }

    /// Empty if the format is binary.
    pub(super) fn text_of(&self, place: Place) -> &str {
        match &self.content {
            Content::Text(decoded) => &decoded.text[place.range()],
            Content::Binary(_) | Content::Columnar(_) => "",
        }
    }

    /// Makes line numbers final, and returns the count of lines up to the next block.
    pub(super) fn number_lines(&mut self, lines_before: u64) -> u64 {
        self.lines_before = lines_before;
        self.bad.iter_mut().for_each(|bad| bad.line += lines_before);
        lines_before + u64::from(self.lines)
    }

    /// This block's bytes, behind the `start` of a record that it turned out to continue.
    pub(super) fn into_chunk_after(self, start: Remainder) -> Chunk {
        let Remainder { mut bytes, skip } = start;
        let origin = Origin { offset: self.origin.offset - bytes.len() as u64, ..self.origin };
        bytes.extend_from_slice(match &self.content {
            Content::Text(decoded) => decoded.bytes(),
            Content::Binary(bytes) => bytes,
            Content::Columnar(_) => &[],
        });
        let empty = Chunk::empty(&self.reading, self.bytes_read);
        Chunk { bytes, skip: skip + self.skip, origin, ..empty }
    }
}

/// For the record of several lines that starts on `line`.
pub(super) fn too_long(path: &Path, line: u64) -> Diagnostic {
    let (path, limit) = (path.display(), RECORD_LIMIT >> 20);
    let message = format!("{path}, line {line}: this record is longer than {limit} MiB");
    Diagnostic::error(&RECORD_TOO_LONG, message)
        .help("a field of it spans many lines; if its quote is a stray one, remove that")
}

/// The start of `text`, with nothing in it that a terminal would obey.
pub(super) fn excerpt(text: &str) -> String {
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
