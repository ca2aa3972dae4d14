use super::{Findings, rule};
use crate::diagnostic::{Fix, Span};
use crate::language::TPT;
use crate::language::tpt::script::{TokenKind, lexemes};
use crate::tools::lint::subject::Subject;

rule! {
    /// A comment starts with `--`, which TPT's manuals do not allow outside SQL strings.
    ///
    /// Pintail reads it as a comment. Write `/* ... */` to be safe on both. `--fix` does that.
    "line-comment", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let text = subject.sources.text(subject.source);
    if subject.language != TPT || !text.contains("--") {
        return;
    }
    let span = |start, end| Span::new(subject.source, start..end);
    let mut dashes = Vec::new();
    let mut edits = Vec::new();
    for lexeme in lexemes(text).filter(|lexeme| lexeme.kind == TokenKind::Comment) {
        let (start, comment) = (lexeme.range.start, text[lexeme.range].trim_end());
        let Some(body) = comment.strip_prefix("--") else { continue };
        dashes.push(span(start, start + 2));
        if !body.contains("*/") && !body.contains("/*") {
            let end = start + comment.len();
            edits.extend([(span(start, start + 2), "/*".into()), (span(end, end), " */".into())]);
        }
    }
    let label = match dashes.len() {
        0 => return,
        1 => "here".into(),
        count => format!("the first of {count}"),
    };
    let warning = RULE
        .warning("TPT may not take `--` as a comment")
        .label(dashes[0], label)
        .help("write /* ... */");
    findings.push(match edits.is_empty() {
        true => warning,
        false => warning.fix(Fix { title: "Change to /* ... */".into(), edits, safe: true }),
    });
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn dashes_become_a_block_comment() {
        let sample = |comment| Sample::default().before(comment);
        RULE.flags(sample("-- a\n-- b */"), "--");
        RULE.fixes(sample("-- it's a\r\n--b "), sample("/* it's a */\r\n/*b */ "), true);
    }

    #[test]
    fn dashes_in_sql_or_in_a_block_comment_pass() {
        RULE.passes(Sample::default().with(":v);", ":v); -- note\n").before("/* -- */"));
    }
}
