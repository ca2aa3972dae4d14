//! The lines that SkipRows takes from the start of an input.

use serde::{Deserialize, Serialize};

use super::Block;

/// More than this is no title or header, but a position in the data.
const MOST_LINES: u64 = 100;
const MOST_BYTES: usize = 64 << 10;

/// A file of rejects must start with these, or the job that reloads it would skip records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub skip_rows: u64,
    lines: Vec<Vec<u8>>,
}

impl Heading {
    pub fn of(skip_rows: u64) -> Self {
        Self { skip_rows, lines: Vec::new() }
    }

    /// Keeps the lines that were skipped in `block`, until it has them all.
    pub fn gather(&mut self, block: &Block) {
        if self.skip_rows <= MOST_LINES {
            let missing = self.skip_rows as usize - self.lines.len();
            // Only the count of lines matters to a reload, so a huge one is kept as an empty one.
            let kept =
                |line: &[u8]| if line.len() <= MOST_BYTES { line.into() } else { Vec::new() };
            self.lines.extend(block.skipped_raw().take(missing).map(kept));
        }
    }

    /// The raw lines, if all of them are known.
    pub fn lines(&self) -> Option<&[Vec<u8>]> {
        (self.lines.len() as u64 == self.skip_rows).then_some(&self.lines)
    }
}
