//! The part of a source that a report shows. It stays small however long the lines and spans are.

use std::ops::Range;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::cli::output::{is_control, printable};
use pintail::{Label, SourceId, SourceMap};

/// A label on more lines than this marks only its first.
const MOST_LABELLED_LINES: usize = 5;
/// Of a line with more bytes than this, or than a terminal has room for, only a part is shown.
const LONGEST_LINE: usize = 240;
/// The columns that a line's number takes.
const GUTTER: usize = 7;
/// The bytes shown before a label, under it and after it, in such a part.
const SURROUNDINGS: usize = 23;

/// A source as it may be shown. Every byte is where it was, so spans still fit.
pub(super) struct Text {
    name: String,
    text: String,
    line_starts: Vec<usize>,
}

impl Text {
    pub fn of(sources: &SourceMap, source: SourceId) -> Self {
        let masked = sources.masked_text(source);
        let mut text = String::with_capacity(masked.len());
        let mut letters = masked.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\r' if letters.peek() == Some(&'\n') => text.push(' '),
                '\r' | '\n' => text.push('\n'),
                '\t' => text.push('\t'),
                _ if is_control(letter) => text.push_str(&"?".repeat(letter.len_utf8())),
                _ => text.push(letter),
            }
        }
        // A mistake at the end of the text is shown on its last line, at a blank of its own.
        text.truncate(text.trim_end_matches('\n').len());
        text.push(' ');
        let later_starts = text.match_indices('\n').map(|(end, _)| end + 1);
        let line_starts = [0].into_iter().chain(later_starts).collect();
        Self { name: printable(sources.name(source)).into(), text, line_starts }
    }

    /// One excerpt for all the labels if that fits the terminal's `columns`, or else one for each.
    pub fn excerpts(&self, labels: &[&Label], columns: Option<usize>) -> Vec<Excerpt> {
        let room = columns.map_or(LONGEST_LINE, |columns| columns.saturating_sub(GUTTER));
        let marks: Vec<_> = labels.iter().map(|label| (self.marked(label), *label)).collect();
        let last_line = self.line_starts.len() - 1;
        let around = |range: &Range<usize>| {
            self.line_of(range.start).saturating_sub(1)
                ..=(self.line_of(range.end) + 1).min(last_line)
        };
        let shown = || marks.iter().flat_map(|(range, _)| around(range));
        // A label's text hangs from the middle of what it marks.
        let text_fits = |(range, label): &(Range<usize>, &Label)| {
            let line = self.line(self.line_of(range.start));
            let middle = range.start.midpoint(range.end.min(line.end)) - line.start;
            middle + "╰── ".chars().count() + label.text.len() <= room
        };
        if shown().all(|line| self.line(line).len() <= room) && marks.iter().all(text_fits) {
            let start = self.line(shown().min().unwrap_or(0)).start;
            let end = self.line(shown().max().unwrap_or(0)).end;
            return vec![self.excerpt(start..end, &marks)];
        }
        marks.into_iter().map(|(range, label)| self.narrow_excerpt(range, label)).collect()
    }

    /// The start of `range` and its surroundings on one line, with dots where the line is cut.
    fn narrow_excerpt(&self, range: Range<usize>, label: &Label) -> Excerpt {
        let line = self.line(self.line_of(range.start));
        let end = self.boundary(range.end.min(range.start + SURROUNDINGS).min(line.end));
        let from = self.boundary(range.start.saturating_sub(SURROUNDINGS).max(line.start));
        let to = self.boundary((end + SURROUNDINGS).min(line.end));
        let mut excerpt = self.excerpt(from..to, &[(range.start..end, label)]);
        if to < line.end {
            excerpt.text.insert_str(to - from, "...");
        }
        if from > line.start {
            // The dots take the place of as many bytes, so that the label stays where it is.
            let covered = self.boundary(from + 4) - from;
            excerpt.text.replace_range(..covered, &format!("{:covered$.covered$}", "..."));
        }
        excerpt
    }

    fn excerpt(&self, window: Range<usize>, marks: &[(Range<usize>, &Label)]) -> Excerpt {
        let labelled = |(number, (range, label)): (usize, &(Range<usize>, &Label))| {
            let text = (!label.text.is_empty()).then(|| printable(&label.text).into());
            let span = range.start - window.start..range.end - window.start;
            match number {
                0 => LabeledSpan::new_primary_with_span(text, span),
                _ => LabeledSpan::new_with_span(text, span),
            }
        };
        let line = self.line_of(window.start);
        Excerpt {
            name: self.name.clone(),
            line,
            column: window.start - self.line(line).start,
            labels: marks.iter().enumerate().map(labelled).collect(),
            text: format!("{}\n", &self.text[window]),
        }
    }

    fn marked(&self, label: &Label) -> Range<usize> {
        let start = self.boundary(label.span.start.min(self.text.len() - 1));
        let end = self.boundary(label.span.end).max(start);
        let first = self.line_of(start);
        let is_tall = self.line_of(end) - first >= MOST_LABELLED_LINES;
        let end = if is_tall { self.line(first).end } else { end };
        start..start + self.text[start..end].trim_end().len()
    }

    /// The last start of a character at or before `offset`.
    fn boundary(&self, offset: usize) -> usize {
        (0..=offset.min(self.text.len())).rfind(|at| self.text.is_char_boundary(*at)).unwrap_or(0)
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) - 1
    }

    /// Without the line end.
    fn line(&self, number: usize) -> Range<usize> {
        let end = self.line_starts.get(number + 1).map_or(self.text.len(), |next| next - 1);
        self.line_starts[number]..end
    }
}

#[derive(Debug)]
pub(super) struct Excerpt {
    name: String,
    text: String,
    /// Where `text` starts in its source, from 0.
    line: usize,
    column: usize,
    pub labels: Vec<LabeledSpan>,
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        lines_before: usize,
        lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let read = self.text.read_span(span, lines_before, lines_after)?;
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            read.data(),
            *read.span(),
            self.line + read.line(),
            self.column + read.column(),
            read.line_count(),
        )))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::cli::render::Renderer;
    use pintail::{Diagnostic, SourceMap, Span};

    fn render(text: &str, spans: &[(usize, usize)], columns: Option<u16>) -> String {
        let mut sources = SourceMap::default();
        let source = sources.add("job.tpt", text);
        let label = |diagnostic: Diagnostic, (start, length): &(usize, usize)| {
            diagnostic.label(Span::new(source, *start..start + length), "here")
        };
        let diagnostic = spans.iter().fold(Diagnostic::unsupported("this"), label);
        Renderer::new(false, columns.map(|columns| (24, columns))).render(&sources, &diagnostic)
    }

    #[test]
    fn a_line_is_cut_to_fit_the_terminal() {
        let text = format!("first\n{} wrong {}\nlast", "a".repeat(70), "z".repeat(70));
        let report = render(&text, &[(77, 5)], Some(80));
        assert!(report.contains("job.tpt:2:72") && report.contains("aaa wrong zzz"), "{report}");
        assert!(report.lines().all(|line| line.chars().count() <= 80), "{report}");
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_spans_in_any_text_are_drawn(
            text in "([a é三🦆\t\u{1b}\u{85}]{0,50}(\r\n|\n|\r)?){0,8}",
            spans in prop::collection::vec((0..400usize, 0..90usize), 1..4),
            columns in prop::option::of(1..120u16),
        ) {
            let report = render(&text, &spans, columns);
            prop_assert!(report.contains("job.tpt:") && report.contains("here"), "{}", report);
            prop_assert!(!report.contains(|it: char| it.is_control() && it != '\n'), "{}", report);
        }
    }
}
