//! A script as it is written, with nothing expanded: what a formatter or an editor works on.

use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};

use super::build::Rendered;
use super::grammar::{Grammar, Rule, keywords};
use super::parser::statement_length;
use super::preprocess::{include_length, starts_statement};
use super::token::{Lexeme, Token, TokenKind, is_at, tokenize};
use super::variables::assignment;
use crate::diagnostic::{MappedText, Result, SourceId};
use crate::sql::syntax::lexer;

pub struct Written {
    /// The tokens without comments. What the preprocessor takes as one piece is one lexeme: an
    /// INCLUDE and a pasted name such as `load_@Day` are variables, and a bare path is a string.
    pub lexemes: Vec<Lexeme>,
    /// Every lexeme is in exactly one.
    pub statements: Vec<Range<usize>>,
    tokens: Vec<Token>,
}

/// A match of a grammar rule.
pub struct Node {
    pub rule: Rule,
    pub lexemes: Range<usize>,
    pub children: Vec<Node>,
}

impl Written {
    /// Takes any text within the limits on size and nesting.
    pub fn new(source: SourceId, text: &str) -> Result<Self> {
        lexer::check_nesting(&MappedText::whole(source, text))?;
        let tokens = pieces(&tokenize(source, text, starts_statement, &mut Vec::new())?);
        let mut statements = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let end = start + statement_length(&tokens[start..]).max(1);
            statements.push(start..end);
            start = end;
        }
        let lexeme = |token: &Token| Lexeme { kind: token.kind, range: token.span.range() };
        Ok(Self { lexemes: tokens.iter().map(lexeme).collect(), statements, tokens })
    }

    /// None if the statement has a mistake, or makes sense only once it is expanded.
    pub fn tree(&self, statement: Range<usize>) -> Option<Node> {
        let rendered = Rendered::new(self.tokens.get(statement.clone())?);
        let closed = format!("{};", rendered.text);
        let mut pairs = Grammar::parse(Rule::statement, &rendered.text)
            .or_else(|_| Grammar::parse(Rule::statement, &closed))
            .ok()?;
        Some(node(pairs.next()?, &rendered, statement.start))
    }

    /// The keywords that the grammar takes after `start`, the first lexemes of a statement.
    pub fn keywords_after(&self, start: Range<usize>) -> Vec<String> {
        let prefix = Rendered::new(self.tokens.get(start).unwrap_or_default()).text;
        let expected_after = |word: &str| {
            let text = format!("{prefix}{word}");
            let Err(error) = Grammar::parse(Rule::statement, &text) else {
                return Some(Vec::new());
            };
            match (error.location, error.variant) {
                (InputLocation::Pos(at), ErrorVariant::ParsingError { positives, .. }) => {
                    (at >= text.trim_end().len()).then_some(positives)
                }
                _ => None,
            }
        };
        let Some(expected) = expected_after("") else { return Vec::new() };
        // Where a name may stand every keyword passes for one, so trying them tells nothing.
        let takes_name = expected_after("a_name ").is_some();
        let named: Vec<String> = expected.iter().filter_map(|rule| rule.spelling()).collect();
        let fits = |word: &String| {
            named.contains(word) || !takes_name && expected_after(&format!("{word} ")).is_some()
        };
        keywords().filter(fits).collect()
    }
}

fn node(pair: pest::iterators::Pair<Rule>, rendered: &Rendered, first: usize) -> Node {
    let index = |offset| first + rendered.index_at(offset);
    Node {
        rule: pair.as_rule(),
        lexemes: index(pair.as_span().start())..index(pair.as_span().end()),
        children: pair
            .into_inner()
            .map(|child| node(child, rendered, first))
            .filter(|child| !child.lexemes.is_empty())
            .collect(),
    }
}

/// Puts a token that the grammar takes in place of each piece that the preprocessor would replace.
fn pieces(tokens: &[Token]) -> Vec<Token> {
    let mut pieces: Vec<Token> = Vec::with_capacity(tokens.len());
    let mut rest = tokens;
    while let Some(first) = rest.first() {
        let mut length = 1;
        if let Some(head) = include_length(rest) {
            length = head + usize::from(is_at(rest, head, ";"));
            pieces.push(Token::gap(first.span.to(rest[length - 1].span)));
        } else if let Some((set, taken)) = first.is("SET").then(|| assignment(&rest[1..])).flatten()
        {
            length += taken;
            pieces.extend(rest[..3].iter().cloned().chain(set.value));
        } else if let Some(word) = pieces.pop_if(|word| may_paste(word, first)) {
            pieces.push(Token::gap(word.span.to(first.span)));
        } else if first.is("$JOBID") {
            pieces.push(first.quoting(""));
        } else if first.kind == TokenKind::Word && first.text.contains("$$") {
            pieces.push(Token::gap(first.span));
        } else {
            pieces.push(first.clone());
        }
        rest = &rest[length..];
    }
    pieces
}

fn may_paste(word: &Token, next: &Token) -> bool {
    matches!(word.kind, TokenKind::Word | TokenKind::Number | TokenKind::Variable)
        && next.kind == TokenKind::Variable
        && word.touches(next)
}
