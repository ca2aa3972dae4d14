//! Text put together from pieces, which remembers where each piece was written.

use std::ops::Range;

use super::{SourceId, Span};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct MappedText {
    text: String,
    pieces: Vec<Piece>,
    /// Whether its placeholders stand for unknown text, and not for themselves.
    pub partial: bool,
}

/// A piece as long as its origin maps byte by byte; any other maps to its origin as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Piece {
    start: usize,
    end: usize,
    origin: Span,
}

impl Piece {
    fn origin_of(self, range: &Range<usize>) -> Span {
        if self.end - self.start != self.origin.range().len() {
            return self.origin;
        }
        let shift = |at: usize| self.origin.start + at.clamp(self.start, self.end) - self.start;
        Span::new(self.origin.source, shift(range.start)..shift(range.end))
    }
}

impl MappedText {
    pub fn whole(source: SourceId, text: &str) -> Self {
        let mut mapped = Self::default();
        mapped.push(text, Span::new(source, 0..text.len()));
        mapped
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str, origin: Span) {
        let start = self.text.len();
        self.text.push_str(text);
        self.pieces.push(Piece { start, end: self.text.len(), origin });
    }

    /// Appends a part of `other`, keeping its origins.
    pub fn push_slice(&mut self, other: &MappedText, range: Range<usize>) {
        for piece in other.pieces_in(&range) {
            let part = piece.start.max(range.start)..piece.end.min(range.end);
            self.push(other.text.get(part).unwrap_or_default(), piece.origin_of(&range));
        }
    }

    /// Where the user wrote `range` of this text.
    pub fn span(&self, range: Range<usize>) -> Span {
        let pieces = self.pieces_in(&range);
        match (pieces.first(), pieces.last()) {
            (Some(first), Some(last)) => first.origin_of(&range).to(last.origin_of(&range)),
            _ => Span::default(),
        }
    }

    /// Never empty unless there are no pieces: an empty range belongs to the piece it lies in.
    fn pieces_in(&self, range: &Range<usize>) -> &[Piece] {
        let Some(last_index) = self.pieces.len().checked_sub(1) else { return &[] };
        let first = self.pieces.partition_point(|piece| piece.end <= range.start).min(last_index);
        let after = self.pieces.partition_point(|piece| piece.start < range.end);
        &self.pieces[first..after.max(first + 1)]
    }
}
