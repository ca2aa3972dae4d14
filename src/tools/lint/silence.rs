//! The comment `/* pintail: allow CODE, CODE */`.
//!
//! After code on its line, it covers that line. On a line of its own it covers the next line, or
//! the whole statement if that line starts one. A string is covered whole.

use std::collections::HashMap;
use std::ops::Range;

use super::Checked;
use super::codes::unknown_code;
use crate::diagnostic::{Code, Diagnostic, Fix, Severity, SourceId, SourceMap, Span};
use crate::language::tpt::script::{Lexeme, TokenKind, lexemes};

const MARK: &str = "pintail:";

/// Drops the diagnostics that a comment allows.
pub(super) fn apply(sources: &SourceMap, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut by_source = HashMap::new();
    diagnostics.retain(|diagnostic| {
        !diagnostic.labels.iter().any(|label| {
            let source = label.span.source;
            let allowed = by_source.entry(source).or_insert_with(|| covered(sources.text(source)));
            let ranges: &[Range<usize>] =
                allowed.get(diagnostic.code.name).map(Vec::as_slice).unwrap_or_default();
            ranges.iter().any(|range| range.contains(&label.span.start))
        })
    });
    diagnostics
}

/// Warns of each name in a comment of `source` that is no code.
pub(super) fn unknown_names(
    sources: &SourceMap,
    source: SourceId,
    known: &[&Code],
) -> Vec<Diagnostic> {
    let text = sources.text(source);
    let is_known = |name: &str| known.iter().any(|code| code.name == name);
    if known.is_empty() || !text.contains(MARK) {
        return Vec::new();
    }
    let mut warnings = Vec::new();
    for lexeme in lexemes(text) {
        for name in names(text, &lexeme).filter(|name| !is_known(name)) {
            let problem = unknown_code(name, known.iter().copied())
                .label(Span::new(source, lexeme.range.clone()), "named in this comment");
            warnings.push(Diagnostic { severity: Severity::Warning, ..problem });
        }
    }
    warnings
}

/// The edit that puts a comment above `diagnostic`, if it is a warning about the script itself.
pub fn silence(checked: &Checked, diagnostic: &Diagnostic) -> Option<Fix> {
    let span = diagnostic.labels.first()?.span;
    if diagnostic.is_error() || span.source != checked.source {
        return None;
    }
    let text = checked.sources.text(span.source);
    // A line that starts inside a string or a comment cannot take one.
    let (mut start, mut previous_end) = (0, 0);
    for lexeme in lexemes(text).take_while(|lexeme| lexeme.range.start <= span.start) {
        if let Some(end) = text[previous_end..lexeme.range.start].rfind(['\n', '\r']) {
            start = previous_end + end + 1;
        }
        previous_end = lexeme.range.end;
    }
    let line = &text[start..];
    let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let name = diagnostic.code.name;
    let comment = format!("{indent}/* {MARK} allow {name} */{end}");
    let edits = vec![(Span::new(span.source, start..start), comment)];
    Some(Fix { title: format!("Allow {name} here"), edits, safe: false })
}

/// The codes that `lexeme` allows. A `:` or a `(` ends the list, and a reason may follow.
fn names<'a>(text: &'a str, lexeme: &Lexeme) -> impl Iterator<Item = &'a str> + use<'a> {
    let body = (lexeme.kind == TokenKind::Comment).then(|| &text[lexeme.range.clone()][2..]);
    let list = body.and_then(|body| {
        let list = body.trim_start().strip_prefix(MARK)?.trim_start().strip_prefix("allow")?;
        list.split([':', '(', '*']).next()
    });
    let words =
        list.unwrap_or_default().split(|letter: char| letter == ',' || letter.is_whitespace());
    words.filter(|word| !word.is_empty())
}

/// For each code, the parts of `text` in which it is allowed.
fn covered(text: &str) -> HashMap<&str, Vec<Range<usize>>> {
    let mut covered: HashMap<_, Vec<_>> = HashMap::new();
    if !text.contains(MARK) {
        return covered;
    }
    let all: Vec<Lexeme> = lexemes(text).collect();
    let lines: Vec<&[Lexeme]> = all
        .chunk_by(|left, right| !text[left.range.end..right.range.start].contains(['\n', '\r']))
        .collect();
    let ends = statement_ends(text, &all);
    // From the end, so that the next line of code is always at hand.
    let mut below = 0..0;
    for line in lines.iter().rev() {
        let (Some(first), Some(last)) = (line.first(), line.last()) else { continue };
        let code = line.iter().find(|lexeme| lexeme.kind != TokenKind::Comment);
        let reach = if code.is_some() { first.range.start..last.range.end } else { below.clone() };
        for name in line.iter().flat_map(|lexeme| names(text, lexeme)) {
            covered.entry(name).or_default().push(reach.clone());
        }
        if let Some(code) = code {
            let statement_end = ends.get(&code.range.start).copied().unwrap_or_default();
            below = reach.start..reach.end.max(statement_end);
        }
    }
    covered
}

/// Where each statement ends, by where its first word starts. USING stands for the whole job.
fn statement_ends(text: &str, all: &[Lexeme]) -> HashMap<usize, usize> {
    let mut ends = HashMap::new();
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut depth = 0_usize;
    for lexeme in all {
        let word = &text[lexeme.range.clone()];
        match word {
            "(" => depth += 1,
            ")" => depth = depth.saturating_sub(1),
            ";" => {
                while let Some((start, _)) = open.pop_if(|(_, at)| *at >= depth) {
                    ends.insert(start, lexeme.range.end);
                }
            }
            _ if ["USING", "DEFINE", "STEP", "APPLY"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word)) =>
            {
                open.push((lexeme.range.start, depth));
            }
            _ => {}
        }
    }
    ends.extend(open.into_iter().map(|(start, _)| (start, text.len())));
    ends
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::lint::sample::Sample;
    use crate::tools::lint::{Options, check, fix};

    fn reach(text: &str) -> &str {
        &text[covered(text)["a"][0].clone()]
    }

    #[test]
    fn a_comment_covers_its_line_or_the_next() {
        assert_eq!(reach("w\nx /* pintail: allow a */\ny"), "x /* pintail: allow a */");
        assert_eq!(reach("-- pintail: allow b, a: why\n/* more */\n\n x 'y\nz'\nw"), "x 'y\nz'");
    }

    #[test]
    fn a_comment_above_a_statement_covers_all_of_it() {
        assert_eq!(reach("/* pintail: allow a */\nSTEP s (\nx;\n);\ny;"), "STEP s (\nx;\n);");
    }

    #[test]
    fn text_in_a_string_is_no_comment() {
        assert!(covered("'/* pintail: allow a */'\nx").is_empty());
    }

    #[test]
    fn the_offered_comment_silences_the_warning() {
        let dml = "('UPDATE t SET v = :v\n  WHERE k = :k AND v = NULL;')";
        let text = Sample::new("UPDATE", dml).to_string().replace('\n', "\r\n");
        let checked = check("job", &text, &Options::default(), None);
        let [warning] = &checked.diagnostics[..] else { panic!("{:?}", checked.diagnostics) };
        let silenced = fix::edited(&text, silence(&checked, warning).unwrap().edits.iter());
        assert_eq!(check("job", &silenced, &Options::default(), None).diagnostics, []);
    }
}
