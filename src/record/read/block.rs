//! The records of one stretch of a file.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::record::Framing;
use crate::value::Column;

#[derive(Debug)]
pub struct Block {
    /// The good records, a column for each field of the schema.
    pub columns: Vec<Arc<Column>>,
    /// In file order.
    pub bad: Vec<BadRecord>,
    /// Each kind comes at most once a file.
    pub warnings: Vec<Diagnostic>,
    pub skipped_rows: u64,
    pub blank_lines: u64,
    /// How far the file on disk has been read, from its start.
    pub bytes_read: u64,
    path: Arc<Path>,
    framing: Framing,
}

#[derive(Clone, Debug)]
pub struct BadRecord {
    /// How many of the block's good records come before it.
    pub before: usize,
    pub line: u64,
    pub raw: Vec<u8>,
    /// An Accept or Truncate attribute mended it, and this is the copy for the error file.
    pub also_delivered: bool,
}

impl BadRecord {
    pub fn reason(&self) -> String {
        String::new()
    }
}

impl Block {
    pub fn len(&self) -> usize {
        0
    }
    pub fn path(&self) -> &Path {
        &self.path
    }
    pub fn framing(&self) -> Framing {
        self.framing
    }
    pub fn line(&self, index: usize) -> u64 {
        index as u64
    }
    pub fn raw(&self, _index: usize) -> Cow<'_, [u8]> {
        Cow::Borrowed(&[])
    }
    pub fn looks_like_header(&self, _index: usize) -> bool {
        false
    }
    pub fn diagnose(&self, _bad: &BadRecord) -> Diagnostic {
        Diagnostic::unsupported("reading files")
    }
}
