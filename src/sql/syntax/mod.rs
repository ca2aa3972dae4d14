//! Parses Teradata SQL into a tree. It knows no catalog.

pub mod ast;
mod build;
mod codes;
mod differences;
mod extent;
mod failure;
pub mod lexer;
mod partial;
mod reserved;
#[cfg(test)]
mod tests;

use pest::Parser;
use pest::iterators::{Pair, Pairs};

pub use codes::{CODES, NOT_TERADATA, UNFILLED_PLACEHOLDER};
pub use extent::procedure_length;
pub use partial::unfilled;

use crate::diagnostic::{Diagnostic, MappedText, Result};
use build::Builder;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/sql.pest"]
#[grammar = "../grammar/routine.pest"]
struct Grammar;

/// Statements, and what else their text shows.
#[derive(Debug, Default)]
pub struct Parsed {
    pub statements: Vec<ast::Statement>,
    /// Each `:name`.
    pub fields: Vec<ast::Name>,
    /// A warning for each place that Teradata would refuse.
    pub differences: Vec<Diagnostic>,
}

/// Any number of statements. The last needs no semicolon.
pub fn parse(text: &MappedText) -> Result<Vec<ast::Statement>> {
    with_pairs(Rule::statements, text, |pairs| {
        statements(pairs).map(|pair| statement(text, &pair)).collect()
    })
}

pub fn parse_in_full(text: &MappedText) -> Result<Parsed> {
    with_pairs(Rule::statements, text, |pairs| {
        let mut parsed = Parsed::default();
        for pair in statements(pairs) {
            let statement = statement(text, &pair)?;
            parsed.fields.extend(statement.fields().cloned());
            parsed.differences.extend(differences::find(text, pair, &statement));
            parsed.statements.push(statement);
        }
        Ok(parsed)
    })
}

/// The fields of the USING clause that `text` starts with, and the length of that clause.
pub fn parse_using(text: &MappedText) -> Result<(Vec<ast::UsingField>, usize)> {
    with_pairs(Rule::using_clause, text, |pairs| {
        let length = pairs.clone().last().map_or(0, |last| last.as_span().end());
        let fields = pairs.filter(|pair| pair.as_rule() == Rule::using_field);
        let fields = fields.map(|pair| Builder::new(text, &pair).using_field(&pair));
        Ok((fields.collect::<Result<_>>()?, length))
    })
}

pub fn parse_expression(text: &MappedText) -> Result<ast::Expression> {
    with_pairs(Rule::whole_expression, text, |pairs| {
        let pair = build::first(pairs)?;
        Builder::new(text, &pair).expression(&pair)
    })
}

pub fn parse_type(text: &MappedText) -> Result<ast::TypePhrase> {
    with_pairs(Rule::whole_type, text, |pairs| {
        let pair = build::first(pairs)?;
        Builder::new(text, &pair).type_phrase(&pair)
    })
}

pub fn parse_table_name(text: &MappedText) -> Result<ast::TableName> {
    with_pairs(Rule::whole_table_name, text, |pairs| {
        let pair = build::first(pairs)?;
        Builder::new(text, &pair).table_name(&pair)
    })
}

fn statements(pairs: Pairs<'_, Rule>) -> impl Iterator<Item = Pair<'_, Rule>> {
    pairs.filter(|pair| pair.as_rule() == Rule::statement)
}

fn statement(text: &MappedText, pair: &Pair<'_, Rule>) -> Result<ast::Statement> {
    let range = pair.as_span().start()..pair.as_span().end();
    let built = Builder::new(text, pair).statement(pair);
    built.map_err(|mistake| match mistake.feature {
        Some(_) => mistake,
        None => partial::doubt(text, range).unwrap_or(mistake),
    })
}

/// In partial text, a failure that a placeholder's value could mend is `UNFILLED_PLACEHOLDER`.
fn with_pairs<T>(
    rule: Rule,
    text: &MappedText,
    build: impl FnOnce(Pairs<'_, Rule>) -> Result<T>,
) -> Result<T> {
    lexer::check_nesting(text)?;
    let readable = partial::as_words(text);
    build(Grammar::parse(rule, &readable).map_err(|error| {
        let stop = lexer::Stop::new(&readable, &error);
        partial::doubt(text, 0..stop.range().end).unwrap_or_else(|| failure::explain(text, &error))
    })?)
}
