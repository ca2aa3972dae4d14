//! What takes a second reading of the file, since one block cannot tell. A pipe allows none.

use super::block::too_long;
use super::cut::{Origin, cut};
use super::delimited::Splitter;
use super::reading::Reading;
use super::text::Decoded;
use crate::diagnostic::Result;

const CHUNK_SIZE: usize = 1 << 20;

/// Fails unless the quote that the record at `line` has left open up to `from` has no valid close.
pub(super) fn check_unclosed(reading: &Reading, from: Origin, line: u64) -> Result<()> {
    let options = &reading.options;
    // A run of escaped line ends is unfinished too, and has no quote to judge.
    let mut closes = (!is_file(reading) || options.backslashes).then_some(true);
    if closes.is_none() {
        cut(reading, 0, CHUNK_SIZE, |mut chunk| {
            let passed = from.offset.saturating_sub(chunk.origin.offset);
            if passed < chunk.bytes.len() as u64 {
                let rest = chunk.bytes.split_off(passed as usize);
                let decoded = Decoded::new(rest, from.framing.encoding, None);
                let mut splitter = Splitter::new(&decoded.text, options, 0, false);
                splitter.trim = reading.trim();
                closes = splitter.closes_validly();
            }
            closes.is_none()
        })?;
    }
    if closes == Some(true) { Err(too_long(&reading.path, line)) } else { Ok(()) }
}

/// The file's first chunk that is not ASCII, which is the same at any pace.
pub(super) fn beyond_ascii(reading: &Reading) -> Result<Option<Vec<u8>>> {
    let mut found = None;
    if is_file(reading) {
        cut(reading, 0, CHUNK_SIZE, |chunk| {
            found = Some(chunk.bytes).filter(|bytes| !bytes.is_ascii());
            found.is_none()
        })?;
    }
    Ok(found)
}

fn is_file(reading: &Reading) -> bool {
    reading.path.metadata().is_ok_and(|found| found.is_file())
}
