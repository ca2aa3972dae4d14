//! Parses Teradata SQL into a tree. It knows no catalog.

pub mod ast;
mod build;
mod codes;
mod failure;
pub mod lexer;
#[cfg(test)]
mod tests;

use pest::Parser;
use pest::iterators::Pairs;

pub use codes::CODES;

use crate::diagnostic::{MappedText, Result};
use build::Builder;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/sql.pest"]
struct Grammar;

/// Any number of statements. The last needs no semicolon.
pub fn parse(text: &MappedText) -> Result<Vec<ast::Statement>> {
    parse_with_fields(text).map(|(statements, _)| statements)
}

/// Like `parse`, and also gives each `:name` in the statements.
pub fn parse_with_fields(text: &MappedText) -> Result<(Vec<ast::Statement>, Vec<ast::Name>)> {
    let (mut statements, mut fields) = (Vec::new(), Vec::new());
    for pair in pairs(Rule::statements, text)?.filter(|pair| pair.as_rule() == Rule::statement) {
        let builder = Builder::new(text, &pair);
        statements.push(builder.statement(&pair)?);
        for field in pair.into_inner().flatten().filter(|part| part.as_rule() == Rule::field) {
            fields.push(builder.name_in(&field)?);
        }
    }
    Ok((statements, fields))
}

pub fn parse_expression(text: &MappedText) -> Result<ast::Expression> {
    let pair = build::first(pairs(Rule::whole_expression, text)?)?;
    Builder::new(text, &pair).expression(&pair)
}

pub fn parse_table_name(text: &MappedText) -> Result<ast::TableName> {
    let pair = build::first(pairs(Rule::whole_table_name, text)?)?;
    Builder::new(text, &pair).table_name(&pair)
}

fn pairs(rule: Rule, text: &MappedText) -> Result<Pairs<'_, Rule>> {
    lexer::check_nesting(text)?;
    Grammar::parse(rule, text.as_str()).map_err(|error| failure::explain(text, &error))
}
