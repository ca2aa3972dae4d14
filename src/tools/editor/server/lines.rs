//! Byte offsets, and the protocol's positions: lines, and UTF-16 units within a line.

use std::ops::Range;

use lsp_types::Position;

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The offset after each character that is not ASCII, and by how much the bytes up to there
    /// outnumber the UTF-16 units. With it, a position on a long line takes no scan.
    surplus: Vec<(usize, usize)>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lines = Self { text, starts: vec![0], surplus: Vec::new() };
        let mut surplus = 0;
        for (offset, letter) in text.char_indices() {
            let end = offset + letter.len_utf8();
            if letter == '\n' || letter == '\r' && !text[end..].starts_with('\n') {
                lines.starts.push(end);
            } else if !letter.is_ascii() {
                surplus += letter.len_utf8() - letter.len_utf16();
                lines.surplus.push((end, surplus));
            }
        }
        lines
    }

    fn units_before(&self, offset: usize) -> usize {
        let passed = self.surplus.partition_point(|(end, _)| *end <= offset);
        offset - self.surplus[..passed].last().map_or(0, |(_, surplus)| *surplus)
    }

    fn position(&self, offset: usize) -> Position {
        let offset = offset.min(self.text.len());
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let character = self.units_before(offset) - self.units_before(self.starts[line]);
        Position::new(line as u32, character as u32)
    }

    pub fn range(&self, range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(range.start), self.position(range.end))
    }

    /// A position past the end of its line, or of the text, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let reached = self.text[start..].char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > position.character as usize || matches!(letter, '\n' | '\r')
        });
        reached.map_or(self.text.len(), |(offset, _)| start + offset)
    }

    pub fn offsets(&self, range: lsp_types::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let text = "é\r\n😀€x\ry\n";
        let lines = Lines::new(text);
        for (needle, line, character) in [("€", 1, 2), ("x", 1, 3), ("y", 2, 0)] {
            let offset = text.find(needle).unwrap();
            assert_eq!(lines.position(offset), Position::new(line, character));
            assert_eq!(lines.offset(Position::new(line, character)), offset);
        }
    }

    #[test]
    fn a_position_that_does_not_exist_is_the_nearest_before_it() {
        let lines = Lines::new("a\r\n😀");
        assert_eq!(lines.offset(Position::new(0, 9)), 1);
        assert_eq!(lines.offset(Position::new(1, 1)), 3);
        assert_eq!(lines.offset(Position::new(9, 0)), 7);
    }
}
