//! What stands between two tokens.

use std::ops::Range;

use crate::language::tpt::script::{TokenKind, lexemes};

/// The comments before a token, and the line ends around them.
#[derive(Default)]
pub struct Gap<'a> {
    pub comments: Vec<Comment<'a>>,
    /// The line ends just before the token.
    pub line_ends: usize,
}

pub struct Comment<'a> {
    /// The line ends just before the comment.
    pub line_ends: usize,
    pub text: &'a str,
}

impl<'a> Gap<'a> {
    /// The gap before each of `tokens`, and the one after the last.
    ///
    /// A comma or a semicolon moves ahead of the comments before it, to stay with what it ends.
    pub fn all(text: &'a str, tokens: impl Iterator<Item = Range<usize>>) -> Vec<Self> {
        let mut gaps = Vec::new();
        let mut gap = Gap::default();
        let mut end = 0;
        for token in tokens.chain(std::iter::once(text.len()..text.len())) {
            gap.extend(&text[end..token.start]);
            end = token.end;
            let moves = matches!(&text[token], "," | ";") && !gaps.is_empty();
            gaps.push(if moves { Gap::default() } else { std::mem::take(&mut gap) });
        }
        gaps
    }

    fn extend(&mut self, between: &'a str) {
        let mut end = 0;
        for comment in lexemes(between).filter(|it| it.kind == TokenKind::Comment) {
            let own = line_ends(&between[end..comment.range.start]);
            end = comment.range.end;
            let line_ends = std::mem::take(&mut self.line_ends).max(own);
            self.comments.push(Comment { line_ends, text: &between[comment.range] });
        }
        self.line_ends = self.line_ends.max(line_ends(&between[end..]));
    }

    /// Whether a comment here starts or ends a line, which it then still does afterwards.
    pub fn breaks_line(&self) -> bool {
        self.comments.iter().any(|comment| comment.line_ends > 0 || self.line_ends > 0)
    }
}

fn line_ends(blanks: &str) -> usize {
    blanks.matches(['\n', '\r']).count() - blanks.matches("\r\n").count()
}
