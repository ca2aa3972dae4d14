//! The lines that SkipRows or MatchByName takes from the start of an input.

use serde::{Deserialize, Serialize};

use super::{Block, HEADING_LINES};

const MOST_BYTES: usize = 64 << 10;

/// A file of rejects must start with these, or the job that reloads it would skip records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub skip_rows: u64,
    lines: Vec<Vec<u8>>,
    /// How many line ends stand in their quoted fields.
    #[serde(default)]
    inner_ends: usize,
}

impl Heading {
    pub fn of(skip_rows: u64) -> Self {
        Self { skip_rows, ..Self::default() }
    }

    /// Keeps the lines that were skipped in `block`, until it has them all. Under MatchByName they
    /// are those of the block's own file.
    pub fn gather(&mut self, block: &Block) {
        if let Some(preface) = block.preface() {
            // A preface is as long as SkipRows needs, up to the most that is kept.
            let skip_rows = if self.skip_rows <= HEADING_LINES { 0 } else { self.skip_rows };
            *self = Self { skip_rows, lines: preface.to_vec(), inner_ends: 0 };
            return;
        }
        // More than that is no title or header, but a position in the data.
        for (line, ends) in block.skipped_raw().take(HEADING_LINES as usize) {
            if self.lines().is_some() || self.skip_rows > HEADING_LINES {
                return;
            }
            // Only the count of lines matters to a reload, so a huge one is kept as an empty one.
            match line.len() <= MOST_BYTES {
                true => {
                    self.lines.push(line.into());
                    self.inner_ends += ends;
                }
                false => self.lines.extend(vec![Vec::new(); 1 + ends.min(HEADING_LINES as usize)]),
            }
        }
    }

    /// Whether MatchByName found them, so that they fit only their own file's records.
    pub fn is_of_one_file(&self) -> bool {
        self.skip_rows == 0 && !self.lines.is_empty()
    }

    /// The raw lines, if all of them are known.
    pub fn lines(&self) -> Option<&[Vec<u8>]> {
        ((self.lines.len() + self.inner_ends) as u64 >= self.skip_rows).then_some(&self.lines)
    }
}
