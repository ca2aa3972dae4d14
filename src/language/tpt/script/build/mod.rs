//! Turns pest's pairs into the tree.

mod apply;
mod column_type;
mod definition;
mod expression;
mod text;

use std::ops::Range;

pub use column_type::type_names;
pub use text::name_of;

use super::ast;
use super::grammar::Rule;
use super::token::Token;
use crate::diagnostic::{Diagnostic, Span};
use crate::language::Mode;

type Pair<'i> = pest::iterators::Pair<'i, Rule>;

pub enum TptStatement {
    CharacterSet(ast::Text),
    JobHead(ast::Name),
    StepHead(ast::Name, Span),
    /// The `);` of a step or of the job.
    BlockEnd(Span),
    Schema(ast::Schema),
    Operator(ast::Operator),
    Set(ast::Assignment),
    Apply(ast::Apply),
}

impl TptStatement {
    /// A short span that shows where the statement is.
    pub fn span(&self) -> Span {
        match self {
            TptStatement::CharacterSet(text) => text.span,
            TptStatement::JobHead(name) | TptStatement::StepHead(name, _) => name.span,
            TptStatement::BlockEnd(span) => *span,
            TptStatement::Schema(schema) => schema.name.span,
            TptStatement::Operator(operator) => operator.name.span,
            TptStatement::Set(set) => set.name.span,
            TptStatement::Apply(apply) => apply.span,
        }
    }
}

/// The text that the grammar reads: tokens with a blank after each.
pub struct Rendered<'a> {
    tokens: &'a [Token],
    pub text: String,
    starts: Vec<usize>,
}

impl<'a> Rendered<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let mut text = String::new();
        let mut starts = Vec::with_capacity(tokens.len());
        for token in tokens {
            starts.push(text.len());
            text.push_str(&token.text);
            text.push(' ');
        }
        Self { tokens, text, starts }
    }

    /// The first token that starts at or after `offset`.
    pub fn index_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start < offset)
    }

    fn range(&self, pair: &Pair) -> Range<usize> {
        self.index_at(pair.as_span().start())..self.index_at(pair.as_span().end())
    }
}

/// Its methods give None only where the grammar rules out what they find.
pub struct Builder<'a> {
    rendered: &'a Rendered<'a>,
    mode: Mode,
    damaged: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// The undefined variables that are the whole value of an attribute.
    pub unset: Vec<Span>,
}

fn child<'i>(pair: &Pair<'i>, rule: Rule) -> Option<Pair<'i>> {
    children(pair, rule).next()
}

fn children<'i>(pair: &Pair<'i>, rule: Rule) -> impl Iterator<Item = Pair<'i>> + use<'i> {
    pair.clone().into_inner().filter(move |child| child.as_rule() == rule)
}

fn has(pair: &Pair, rule: Rule) -> bool {
    child(pair, rule).is_some()
}

impl<'a> Builder<'a> {
    pub fn new(rendered: &'a Rendered<'a>, mode: Mode, damaged: bool) -> Self {
        Self { rendered, mode, damaged, diagnostics: Vec::new(), unset: Vec::new() }
    }

    pub fn statement(&mut self, pair: Pair) -> Option<TptStatement> {
        Some(match pair.as_rule() {
            Rule::character_set => {
                let name = child(&pair, Rule::text).or_else(|| child(&pair, Rule::set_name))?;
                TptStatement::CharacterSet(self.text(&name))
            }
            Rule::job_head => TptStatement::JobHead(self.name_in(&pair)?),
            Rule::step_head => TptStatement::StepHead(self.name_in(&pair)?, self.span(&pair)),
            Rule::block_end => TptStatement::BlockEnd(self.span(&pair)),
            Rule::schema => TptStatement::Schema(self.schema(&pair)?),
            Rule::operator => TptStatement::Operator(self.operator(&pair)?),
            Rule::set => TptStatement::Set(self.assignment(child(&pair, Rule::assignment)?)?),
            Rule::apply => TptStatement::Apply(self.apply(&pair)?),
            _ => return None,
        })
    }

    fn tokens(&self, pair: &Pair) -> &'a [Token] {
        self.rendered.tokens.get(self.rendered.range(pair)).unwrap_or_default()
    }

    fn span(&self, pair: &Pair) -> Span {
        let tokens = self.tokens(pair);
        let ends = tokens.first().zip(tokens.last());
        ends.map_or(Span::default(), |(first, last)| first.span.to(last.span))
    }

    /// Builds each child that is a `rule`.
    fn each<T>(
        &mut self,
        pair: &Pair,
        rule: Rule,
        build: fn(&mut Self, &Pair) -> Option<T>,
    ) -> Option<Vec<T>> {
        children(pair, rule).map(|child| build(self, &child)).collect()
    }
}
