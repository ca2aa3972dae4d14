//! Reads the job variables that come from outside the script, and finds the extent of a value.

use super::BAD_VARIABLES;
use super::token::{Token, TokenKind, is_at, tokenize};
use crate::diagnostic::{Diagnostic, Result, SourceId};

/// `name = value`, with the variables in the value not yet expanded.
#[derive(Clone, Debug)]
pub(super) struct Assignment {
    pub name: Token,
    pub value: Vec<Token>,
}

/// The assignments of a variables text. One that is malformed gets a gap for its value.
pub(super) fn assignments(
    source: SourceId,
    text: &str,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Vec<Assignment>> {
    const MOST_REPORTS: usize = 20;
    let mut reports = Vec::new();
    let tokens = tokenize(source, text, starts_assignment, &mut reports)?;
    let starts = |index: usize| is_at(&tokens, index + 1, "=") && is_name(&tokens[index]);
    let mut found = Vec::new();
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        if token.is_any(&[",", ";"]) {
            index += 1;
        } else if let Some((assignment, length)) = assignment(&tokens[index..]) {
            found.push(assignment);
            index += length;
        } else {
            let next = (index + 1..tokens.len()).find(|at| starts(*at)).unwrap_or(tokens.len());
            let skipped = &tokens[index..next];
            let reported = skipped.iter().any(|token| token.kind == TokenKind::Unclosed);
            if !reported && reports.len() < MOST_REPORTS {
                reports.push(malformed(token, starts(index)));
            }
            if starts(index) {
                found.push(Assignment { name: token.clone(), value: vec![Token::gap(token.span)] });
            }
            index = next;
        }
    }
    let recoded = |report| Diagnostic { code: &BAD_VARIABLES, ..report };
    diagnostics.extend(reports.into_iter().map(recoded));
    Ok(found)
}

/// Each name in a variables text, with its value as a script would write it.
pub fn written_assignments(text: &str) -> Vec<(String, String)> {
    let found = assignments(SourceId::default(), text, &mut Vec::new()).unwrap_or_default();
    let written = |Assignment { name, value }| {
        (name.text.to_string(), value.iter().map(|token| &*token.text).collect())
    };
    found.into_iter().map(written).collect()
}

fn malformed(token: &Token, has_name: bool) -> Diagnostic {
    let (message, label) = if has_name {
        ("expected a quoted string, a number or a list as the value", "the value of this variable")
    } else {
        ("expected `name = value`", "here")
    };
    Diagnostic::error(&BAD_VARIABLES, message).label(token.span, label).help(
        "put text in single quotes, as in File = 'a b.csv'; in a shell, put double quotes \
         around the whole argument of -u",
    )
}

fn starts_assignment(line: &str) -> bool {
    let line = line.trim_start_matches([',', ' ', '\t']);
    let rest = line.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    rest.len() < line.len() && rest.trim_start_matches([' ', '\t']).starts_with('=')
}

fn is_name(token: &Token) -> bool {
    token.kind == TokenKind::Word
}

/// The assignment that `tokens` start with, and how many of them it takes.
pub(super) fn assignment(tokens: &[Token]) -> Option<(Assignment, usize)> {
    let name = tokens.first().filter(|name| is_name(name) && is_at(tokens, 1, "="))?.clone();
    let mut value = Vec::new();
    let mut index = 2;
    let list = is_at(tokens, index, "[");
    loop {
        let token = tokens.get(index)?;
        if list && (index == 2 || token.is_any(&[",", "]"])) {
            value.push(token.clone());
            index += 1;
            if token.is("]") {
                break;
            }
            continue;
        }
        index += atom(&tokens[index..], &mut value)?;
        if is_at(tokens, index, "||") {
            value.push(tokens[index].clone());
            index += 1;
        } else if !list {
            break;
        } else if !tokens.get(index)?.is_any(&[",", "]"]) {
            return None;
        }
    }
    Some((Assignment { name, value }, index))
}

/// Adds the string, number, variable or bare word that `tokens` start with, and gives its length.
fn atom(tokens: &[Token], value: &mut Vec<Token>) -> Option<usize> {
    let first = tokens.first()?;
    if matches!(first.kind, TokenKind::String | TokenKind::Quoted | TokenKind::Variable) {
        value.push(first.clone());
        return Some(1);
    }
    let is_bare = |token: &Token| {
        matches!(token.kind, TokenKind::Word | TokenKind::Number)
            || token.is_any(&[".", "/", "\\", "-", "+", "*", "?", ":", "~", "%", "|"])
    };
    let joined =
        tokens.windows(2).take_while(|pair| pair[0].touches(&pair[1]) && is_bare(&pair[1]));
    let run = &tokens[..=joined.count()];
    // In `A =` with `B = 1` on the next line, B is no value.
    if !is_bare(first) || is_at(tokens, run.len(), "=") {
        return None;
    }
    match run {
        [only] if matches!(only.kind, TokenKind::Word | TokenKind::Number) => {
            value.push(only.clone())
        }
        [sign, number] if sign.is("-") && number.kind == TokenKind::Number => {
            value.extend_from_slice(run)
        }
        _ => {
            let text: String = run.iter().map(|token| &*token.text).collect();
            let span = first.span.to(run.last()?.span);
            value.push(Token::new(TokenKind::Word, "", span).quoting(&text));
        }
    }
    Some(run.len())
}
