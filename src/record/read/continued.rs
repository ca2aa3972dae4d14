//! Joins the records that CONTINUEIF marks to those that follow them.

use std::ops::Range;

use super::text::lines;
use crate::record::{Continuation, Framing, RECORD_LIMIT};

pub(super) struct Joiner<'a> {
    continuation: &'a Continuation,
    /// The records so far that wait for their last one.
    open: Option<Vec<u8>>,
}

impl<'a> Joiner<'a> {
    pub fn new(continuation: &'a Continuation) -> Self {
        Self { continuation, open: None }
    }

    /// Rewrites a chunk with one record for each that is whole, and without the marks.
    pub fn join(&mut self, bytes: &mut Vec<u8>, records: &mut Vec<Range<usize>>, framing: Framing) {
        let is_text = framing.format.is_text();
        let parts = if is_text {
            lines(bytes, framing.encoding).collect()
        } else {
            std::mem::take(records)
        };
        let mark = framing.encoding.encode(&self.continuation.mark).unwrap_or_default();
        let mut joined = Vec::with_capacity(bytes.len());
        for part in parts.into_iter().map(|range| &bytes[range]) {
            let (before, rest) = part.split_at(self.continuation.position.min(part.len()));
            let (found, after) = rest.split_at(mark.len().min(rest.len()));
            let mut record = self.open.take().unwrap_or_default();
            record.extend(before.iter().chain(after));
            if *found == *mark {
                self.open = Some(record);
                continue;
            }
            let start = joined.len() + framing.format.prefix_width();
            records.extend((!is_text).then_some(start..start + record.len()));
            framing.write_record(&record, &mut joined);
        }
        *bytes = joined;
    }

    /// What is wrong with the record that is still open, if anything is.
    pub fn problem(&self, is_last: bool) -> Option<&'static str> {
        match self.open.as_ref()? {
            _ if is_last => Some("the last record is marked as continued"),
            open => (open.len() > RECORD_LIMIT).then_some("a continued record never ends"),
        }
    }
}
