//! Splits the lines that nearly all files consist of: the inner loop of reading.
//!
//! Such a line has marks of one byte, and no escape or line end inside a field. Any other line is
//! left to `Splitter`, so this changes the speed and never the result.

use super::cell::Cell;
use super::marks::Marks;
use crate::record::{Dialect, Format, ReadOptions, Trim};

pub(super) struct SimpleSplitter<'a> {
    text: &'a [u8],
    marks: Marks<'a>,
    delimiter: u8,
    quote: Option<u8>,
    requires_quotes: bool,
    /// Whether a CR alone ends a record.
    ends_at_return: bool,
    most_fields: usize,
}

impl<'a> SimpleSplitter<'a> {
    /// None if no line is simple under `options`.
    pub fn new(
        text: &'a str,
        options: &ReadOptions,
        trim: Trim,
        most_fields: usize,
    ) -> Option<Self> {
        let (Format::Delimited, Dialect { delimiter, escape: None, quotes, .. }, Trim::NONE) =
            (options.format, &options.dialect, trim)
        else {
            return None;
        };
        let byte = |mark: &str| if let [only] = *mark.as_bytes() { Some(only) } else { None };
        let delimiter = byte(delimiter)?;
        let (quote, mut wanted) = match quotes {
            None => (None, [delimiter; 3]),
            Some(quotes) => {
                let quote = byte(&quotes.close).filter(|_| quotes.open == quotes.close)?;
                (Some(quote), [delimiter, quote, byte(&quotes.escape)?])
            }
        };
        if options.backslashes {
            wanted[2] = b'\\';
        }
        let requires_quotes = quotes.as_ref().is_some_and(|quotes| quotes.required);
        let text = text.as_bytes();
        let marks = Marks::new(text, wanted);
        let ends_at_return = !options.backslashes;
        Some(Self { text, marks, delimiter, quote, requires_quotes, ends_at_return, most_fields })
    }

    /// If the line at `start` is simple, fills `cells` and says where it ends and the next starts.
    #[inline]
    pub fn split(&mut self, mut start: usize, cells: &mut Vec<Cell>) -> Option<(usize, usize)> {
        self.marks.skip_to(start);
        cells.clear();
        while cells.len() < self.most_fields {
            let (mut end, mut mark) = self.marks.next()?;
            if Some(mark) == self.quote && end == start {
                let (close, closing) = self.marks.find(|&(_, mark)| mark != self.delimiter)?;
                if closing != mark {
                    return None;
                }
                (end, mark) = self.marks.next().filter(|&(next, _)| next == close + 1)?;
                cells.push(Cell::quoted(start + 1, close));
            } else if self.requires_quotes && end > start {
                return None;
            } else {
                cells.push(Cell::bare(start, end));
            }
            match mark {
                _ if mark == self.delimiter => start = end + 1,
                b'\r' if self.text.get(end + 1) == Some(&b'\n') => return Some((end, end + 2)),
                b'\r' if !self.ends_at_return => return None,
                b'\r' | b'\n' => return Some((end, end + 1)),
                _ => return None,
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Field;
    use crate::record::read::delimited::{Extent, Splitter};
    use crate::record::read::text::line_end;
    use crate::record::trial::{any_quoted_dialect, pick};
    use crate::value::DataType;

    #[test]
    fn a_simple_line_splits_as_any_other_would() {
        let mut compared = 0;
        for seed in 0..500 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let mut dialect = any_quoted_dialect(random);
            dialect.quotes = dialect.quotes.filter(|_| seed % 3 > 0);
            let pieces = ["abcdefghij", "é", ",", ",", "|", "\"", "\"a,|\"", "\\", "\n", "\r"];
            let text: String = (0..200).map(|_| pick(random, &pieces)).collect();
            let fields = vec![Field::new("c", DataType::TEXT.into()); 3];
            let options = ReadOptions {
                dialect,
                backslashes: seed % 4 == 0,
                ..ReadOptions::delimited(fields)
            };
            let Some(mut simple) = SimpleSplitter::new(&text, &options, Trim::NONE, 4) else {
                continue;
            };
            let (mut general, mut cells) = (Splitter::new(&text, &options, 4, true), Vec::new());
            let mut start = 0;
            while start < text.len() {
                let (end, next) = line_end(text.as_bytes(), start);
                if let Some(found) = simple.split(start, &mut cells) {
                    let mut extent = Extent { start, end, next };
                    assert!(matches!(general.split(&mut extent), Ok(None)), "seed {seed}");
                    assert_eq!((found, &cells), ((extent.end, extent.next), &general.cells));
                    compared += 1;
                }
                start = next;
            }
        }
        assert!(compared > 1000, "{compared}");
    }
}
