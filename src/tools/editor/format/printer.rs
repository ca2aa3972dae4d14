//! Writes the pieces out, taking the breaks that the width of a line calls for.

use std::collections::HashMap;
use std::ops::Range;

use super::comments::Gap;
use super::layout::{Break, INDENT, Layout, Piece, spans_lines};

const WIDTH: usize = 100;

pub fn print(text: &str, layout: &Layout) -> String {
    let gaps = Gap::all(text, layout.pieces.iter().map(|piece| piece.range.clone()));
    let mut printer = Printer {
        text,
        pieces: &layout.pieces,
        gaps: &gaps,
        line_end: line_end(text),
        output: String::new(),
        column: 0,
        line_start: 0,
        broken: HashMap::new(),
    };
    layout.pieces.iter().enumerate().for_each(|(index, piece)| printer.piece(index, piece));
    for comment in gaps.last().into_iter().flat_map(|gap| &gap.comments) {
        printer.separate(comment.line_ends, 0);
        printer.write(comment.text);
    }
    printer.separate(1, 0);
    printer.output
}

/// The line end of the first line. Those inside strings and comments are never changed.
fn line_end(text: &str) -> &'static str {
    let first = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
    if first { "\r\n" } else { "\n" }
}

struct Printer<'a> {
    text: &'a str,
    pieces: &'a [Piece],
    gaps: &'a [Gap<'a>],
    line_end: &'static str,
    output: String,
    column: usize,
    /// The first piece that lies wholly on the current line.
    line_start: usize,
    /// What was decided at the first break of each `Break::Unless`.
    broken: HashMap<Range<usize>, bool>,
}

impl Printer<'_> {
    fn piece(&mut self, index: usize, piece: &Piece) {
        let spelling = &self.text[piece.range.clone()];
        if self.gaps[index].breaks_line() {
            self.line_comments(index, piece);
        } else {
            self.inline_comments(index, piece);
        }
        if piece.capitals {
            self.write(&spelling.to_ascii_uppercase());
        } else {
            self.write(spelling);
        }
        if spans_lines(spelling) {
            self.line_start = index + 1;
        }
    }

    /// Comments that start or end a line keep the line ends around them.
    fn line_comments(&mut self, index: usize, piece: &Piece) {
        let gap = &self.gaps[index];
        let continues = piece.before == Break::Never && index > 0 && !self.closes(index);
        let indent = piece.indent + if continues { INDENT } else { 0 };
        let inside = indent + if self.closes(index) { INDENT } else { 0 };
        let mut paragraph = piece.before == Break::Paragraph;
        let mut spaced = |line_ends| match line_ends {
            1.. if std::mem::take(&mut paragraph) => 2,
            _ => line_ends,
        };
        for comment in &gap.comments {
            self.separate(spaced(comment.line_ends), inside);
            self.write(comment.text);
        }
        let most = if self.closes(index) { 1 } else { 2 };
        self.separate(spaced(gap.line_ends).min(most), indent);
        self.line_start = index;
    }

    /// Comments in the middle of a line stay with the piece before them.
    fn inline_comments(&mut self, index: usize, piece: &Piece) {
        let gap = &self.gaps[index];
        for comment in &gap.comments {
            self.separate(0, 0);
            self.write(comment.text);
            if spans_lines(comment.text) {
                self.line_start = index;
            }
        }
        let keeps_blank = || gap.line_ends > 1 && !self.closes(index) && !self.opens(index - 1);
        let line_ends = match &piece.before {
            Break::Never => 0,
            Break::AtNeed => usize::from(!self.fits(index, index..index)),
            Break::Unless(group) => usize::from(self.is_broken(index, group)),
            Break::Always => 1 + usize::from(index > 0 && keeps_blank()),
            Break::Paragraph => 2,
        };
        if line_ends > 0 {
            self.line_start = index;
        }
        if line_ends > 0 || !piece.tight || !gap.comments.is_empty() {
            self.separate(line_ends, piece.indent);
        }
    }

    fn is_broken(&mut self, index: usize, group: &Range<usize>) -> bool {
        if let Some(&broken) = self.broken.get(group) {
            return broken;
        }
        let broken = self.line_start > group.start || !self.fits(index, group.clone());
        self.broken.insert(group.clone(), broken);
        broken
    }

    /// Whether the line can take `group` from `first` on, and what follows it up to a break.
    fn fits(&self, first: usize, group: Range<usize>) -> bool {
        let mut column = self.column;
        for (index, (piece, gap)) in self.pieces.iter().zip(self.gaps).enumerate().skip(first) {
            let inside = group.contains(&index);
            let comments = if index == first { &[][..] } else { &gap.comments };
            let forced =
                gap.breaks_line() || matches!(piece.before, Break::Always | Break::Paragraph);
            if index > first && (forced || !inside && piece.before != Break::Never) {
                return !inside;
            }
            column += usize::from(!piece.tight || !gap.comments.is_empty()) + comments.len();
            let spelling = &self.text[piece.range.clone()];
            for part in comments.iter().map(|comment| comment.text).chain([spelling]) {
                for letter in part.chars() {
                    if matches!(letter, '\n' | '\r') {
                        return !inside;
                    }
                    column += 1;
                    if column > WIDTH {
                        return false;
                    }
                }
            }
        }
        true
    }

    fn opens(&self, index: usize) -> bool {
        &self.text[self.pieces[index].range.clone()] == "("
    }

    fn closes(&self, index: usize) -> bool {
        matches!(&self.text[self.pieces[index].range.clone()], ")" | "]")
    }

    /// Writes a blank, or at most two line ends and an indent. Nothing precedes the first word.
    fn separate(&mut self, line_ends: usize, indent: usize) {
        if self.output.is_empty() {
            return;
        }
        match line_ends {
            0 => self.write(" "),
            _ => self.write(&(self.line_end.repeat(line_ends.min(2)) + &" ".repeat(indent))),
        }
    }

    fn write(&mut self, text: &str) {
        self.output.push_str(text);
        self.column = match text.rfind(['\n', '\r']) {
            Some(end) => text[end + 1..].chars().count(),
            None => self.column + text.chars().count(),
        };
    }
}
