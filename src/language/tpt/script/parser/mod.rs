//! Parses expanded tokens a statement at a time, and puts the statements together.

mod edit;
mod outline;
mod repair;
mod split;

use std::collections::HashSet;

use outline::Outline;
use repair::Mender;
pub(super) use split::statement_length;

use super::build::{self, TptStatement};
use super::preprocess::Expanded;
use super::token::{Token, TokenKind};
use super::{ast, undefined_variable};
use crate::diagnostic::{Diagnostic, Severity, SourceMap, Span};
use crate::language::Mode;

/// Past this many, a text is no script, and more reports would not help.
const MOST_MISTAKES: usize = 100;

pub(super) fn script(
    sources: &SourceMap,
    expanded: Expanded,
    mode: Mode,
    diagnostics: &mut Vec<Diagnostic>,
) -> ast::Script {
    let Expanded { tokens, given, uses, job_name, job_id, span } = expanded;
    let script = ast::Script { job_name, job_id, variable_uses: uses, span, ..Default::default() };
    if let Some(refusal) = foreign_text(&tokens) {
        diagnostics.push(refusal);
        return ast::Script { incomplete: true, ..script };
    }
    let mut outline = Outline::new(script);
    let mut mender = Mender::new(sources, mode, tokens.len());
    let mut rest = tokens.as_slice();
    while !rest.is_empty() {
        if mender.diagnostics.len() >= MOST_MISTAKES
            && mender.diagnostics.iter().any(Diagnostic::is_error)
        {
            outline.lose_track();
            break;
        }
        let statement;
        (statement, rest) = rest.split_at(statement_length(rest));
        match statement {
            [only] if only.is(";") => {}
            [only] if only.kind == TokenKind::Variable => outline.lose_track(),
            _ => {
                let mended = mender.statement(statement, rest.first());
                mender.diagnostics.extend(outline.add(mended.statement, mended.clean));
            }
        }
    }
    let (mut script, unfinished) = outline.finish(tokens.last().map_or(span, |last| last.span));
    mender.diagnostics.extend(unfinished);

    for assignment in given {
        let equals = Token::new(TokenKind::Symbol, "=", assignment.name.span);
        let tokens = [vec![assignment.name, equals], assignment.value].concat();
        script.given.extend(mender.assignment(&tokens));
    }
    diagnostics.extend(undefined(&tokens, &mender.unset, mode));
    diagnostics.append(&mut mender.diagnostics);
    script
}

/// One error for a file in another language, in place of one for each of its statements.
fn foreign_text(tokens: &[Token]) -> Option<Diagnostic> {
    let first = tokens.first()?;
    let could_be_ours = |token: &Token| {
        token.is_any(&["JOB", "OPERATOR", "SCHEMA"])
            || matches!(token.kind, TokenKind::Variable | TokenKind::Unclosed)
    };
    (!tokens.iter().any(could_be_ours)).then(|| {
        Diagnostic::error(&super::SYNTAX, "this is not a TPT job script")
            .label(first.span, "expected DEFINE JOB")
            .help("`pintail sql -f` runs a file of SQL, and -v reads a file of job variables")
    })
}

/// One report for each variable that has no value. `unset` holds those that are the whole value
/// of an attribute.
fn undefined(tokens: &[Token], unset: &HashSet<Span>, mode: Mode) -> Vec<Diagnostic> {
    let variables = tokens.iter().filter(|it| it.kind == TokenKind::Variable && !it.is_gap());
    let (harmless, needed): (Vec<_>, Vec<_>) = variables.partition(|it| unset.contains(&it.span));
    let mut seen = HashSet::new();
    let first_uses =
        needed.into_iter().chain(harmless).filter(|it| seen.insert(it.text.to_lowercase()));
    let report = |token: &Token| {
        let mut report = undefined_variable(&build::name_of(token, token.origin));
        if unset.contains(&token.span) {
            report.message.push_str(", so the attribute is unset");
            report.severity = Severity::Warning;
        }
        mode.absent(report)
    };
    first_uses.map(report).collect()
}

struct Mended {
    /// None if nothing could be made of it.
    statement: Option<TptStatement>,
    /// Whether it parsed as written.
    clean: bool,
}
