//! Finds where each statement ends, even if its parentheses do not balance.

use crate::language::tpt::script::token::{Token, TokenKind, is_at};

/// How many of `tokens` belong to the first statement; at least one.
pub fn statement_length(tokens: &[Token]) -> usize {
    let Some(first) = tokens.first() else { return 0 };
    if first.is(";") || first.kind == TokenKind::Variable {
        return 1;
    }
    if first.is(")") {
        return 1 + usize::from(is_at(tokens, 1, ";"));
    }
    let opens_block = first.is("STEP") || first.is("DEFINE") && is_at(tokens, 1, "JOB");
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index..];
        let after = &rest[1..];
        let next_clause = token.is("APPLY") && first.is("APPLY");
        if index > 0 && !next_clause && starts_statement(rest) {
            return index;
        }
        if token.kind == TokenKind::Unclosed {
            return index + 1;
        } else if token.is("(") {
            depth += 1;
            if opens_block {
                return index + 1;
            }
        } else if token.is(")") {
            if depth == 0 && (is_boundary(after) || is_at(after, 0, ";")) {
                return index;
            }
            depth = depth.saturating_sub(1);
        } else if token.is(";") && (depth == 0 || is_boundary(after)) {
            return index + 1;
        }
    }
    tokens.len()
}

fn is_boundary(tokens: &[Token]) -> bool {
    tokens.first().is_none_or(|token| token.is(")")) || starts_statement(tokens)
}

/// A column may be named `step` or `apply`, so the keyword alone does not tell.
fn starts_statement(tokens: &[Token]) -> bool {
    const TYPES: &[&str] = &["PERIOD", "NUMBER"];
    let [first, second, rest @ ..] = tokens else { return false };
    if first.kind != TokenKind::Word {
        false
    } else if first.is("DEFINE") {
        second.is_any(&["JOB", "SCHEMA", "OPERATOR"])
    } else if first.is("SET") {
        second.kind == TokenKind::Word && is_at(rest, 0, "=")
    } else if first.is("STEP") {
        let sized = rest
            .get(1)
            .is_some_and(|it| matches!(it.kind, TokenKind::Number | TokenKind::Variable));
        is_at(rest, 0, "(") && !sized && !second.is_any(TYPES) && second.kind != TokenKind::Symbol
    } else if first.is("APPLY") {
        second.is_any(&["(", "TO", "CASE", "$INSERT"])
            || matches!(second.kind, TokenKind::String | TokenKind::Variable)
    } else {
        false
    }
}
