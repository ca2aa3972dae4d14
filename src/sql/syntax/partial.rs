//! Text with placeholders in it.

use std::borrow::Cow;
use std::ops::Range;

use super::UNFILLED_PLACEHOLDER;
use super::lexer::{TokenKind, tokens};
use crate::diagnostic::{Diagnostic, MappedText, Span};
use crate::sql::placeholders;

/// Partial text with each placeholder made part of a word, byte for byte, so that it parses as
/// a name. One inside quotes can stay, unless it holds quotes of its own.
pub(super) fn as_words(text: &MappedText) -> Cow<'_, str> {
    let mut readable = Cow::Borrowed(text.as_str());
    if text.partial {
        let quoted = tokens(text.as_str()).filter(|token| token.kind == TokenKind::Quoted);
        let mut quoted = quoted.map(|token| token.range).peekable();
        for range in placeholders(text.as_str()) {
            while quoted.next_if(|quoted| quoted.end < range.end).is_some() {}
            if quoted.peek().is_none_or(|quoted| quoted.start > range.start) {
                readable.to_mut().replace_range(range.clone(), &"$".repeat(range.len()));
            }
        }
    }
    readable
}

/// What to say in place of a mistake in `range`, if a placeholder there may be its cause.
pub(super) fn doubt(text: &MappedText, range: Range<usize>) -> Option<Diagnostic> {
    let part = text.as_str().get(range.clone()).filter(|_| text.partial)?;
    let first = placeholders(part).into_iter().next()?;
    Some(not_filled_in(text.span(range.start + first.start..range.start + first.end)))
}

/// The placeholder that `error` stumbled on, if it did.
pub fn unfilled(text: &MappedText, error: &Diagnostic) -> Option<Diagnostic> {
    let failed_at = error.labels.first()?.span;
    let mut spans = placeholders(text.as_str()).into_iter().map(|range| text.span(range));
    let touches = |span: &Span| {
        span.source == failed_at.source
            && span.start <= failed_at.end
            && failed_at.start <= span.end
    };
    spans.find(touches).map(not_filled_in)
}

fn not_filled_in(span: Span) -> Diagnostic {
    Diagnostic::error(&UNFILLED_PLACEHOLDER, "this placeholder has not been filled in")
        .label(span, "meant for another program")
        .help("run that program first; in a TPT script, join in a job variable: ' || @name || '")
}
