//! Tells a quote that never closes from a field that is too long to hold.

use super::block::too_long;
use super::cut::{Origin, cut};
use super::delimited::Splitter;
use super::reading::Reading;
use super::text::Decoded;
use crate::diagnostic::Result;

/// Fails unless the quote that the record at `line` has left open up to `from` has no valid close.
///
/// That takes a second reading, in constant memory, which a pipe does not allow.
pub(super) fn check_unclosed(reading: &Reading, from: Origin, line: u64) -> Result<()> {
    let options = &reading.options;
    let is_file = reading.path.metadata().is_ok_and(|found| found.is_file());
    // A run of escaped line ends is unfinished too, and has no quote to judge.
    let mut closes = (!is_file || options.backslashes).then_some(true);
    if closes.is_none() {
        cut(reading, 0, 1 << 20, |mut chunk| {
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
