//! DEFINE SCHEMA, DEFINE OPERATOR and SET.

use super::{Builder, Pair, child, children, has};
use crate::language::Mode;
use crate::language::tpt::script::ast;
use crate::language::tpt::script::grammar::Rule;
use crate::language::tpt::script::token::TokenKind;

impl Builder<'_> {
    pub fn assignment(&mut self, pair: Pair) -> Option<ast::Assignment> {
        let name = self.name_in(&pair)?;
        Some(ast::Assignment { name, value: self.value(&pair, Rule::loose_text), steps_before: 0 })
    }

    pub(super) fn schema(&mut self, pair: &Pair) -> Option<ast::Schema> {
        let body = match child(pair, Rule::from_table).or_else(|| child(pair, Rule::from_query)) {
            None => ast::SchemaBody::Columns(self.each(pair, Rule::column, Self::column)?),
            Some(source) => {
                let from = match (source.as_rule(), self.text_in(&source)) {
                    (Rule::from_table, Some(table)) => ast::Generated::Table(table),
                    (_, Some(query)) => ast::Generated::Query(query),
                    (_, None) => ast::Generated::Operator(self.name_in(&source)?),
                };
                ast::SchemaBody::Generated { from, delimited: has(&source, Rule::kw_delimited) }
            }
        };
        Some(ast::Schema {
            name: self.name_in(pair)?,
            adjust_unicode: has(pair, Rule::adjust_unicode),
            body,
            damaged: self.damaged,
            span: self.span(pair),
        })
    }

    fn column(&mut self, pair: &Pair) -> Option<ast::Column> {
        let mut names = self.each(pair, Rule::name, Self::name)?.into_iter();
        Some(ast::Column {
            name: names.next()?,
            column_type: self.column_type(&child(pair, Rule::data_type)?),
            metadata: names.next(),
            span: self.span(pair),
        })
    }

    pub(super) fn operator(&mut self, pair: &Pair) -> Option<ast::Operator> {
        let schema = children(pair, Rule::schema_use).filter_map(|it| self.name_in(&it)).last();
        Some(ast::Operator {
            name: self.name_in(pair)?,
            operator_type: self.name(&child(pair, Rule::operator_type)?)?,
            schema,
            attributes: self.attributes_in(pair)?,
            damaged: self.damaged,
            span: self.span(pair),
        })
    }

    pub(super) fn attributes_in(&mut self, pair: &Pair) -> Option<Vec<ast::Attribute>> {
        match child(pair, Rule::attributes) {
            Some(list) => self.each(&list, Rule::attribute, Self::attribute),
            None => Some(Vec::new()),
        }
    }

    fn attribute(&mut self, pair: &Pair) -> Option<ast::Attribute> {
        let mut written = child(pair, Rule::value);
        if let Some([only]) = written.as_ref().map(|value| self.tokens(value))
            && only.kind == TokenKind::Variable
        {
            self.unset.push(only.span);
            written.take_if(|_| self.mode == Mode::Run && !only.is_gap());
        }
        Some(ast::Attribute {
            declared_type: child(pair, Rule::attribute_type).and_then(|words| self.name(&words)),
            name: self.name_in(pair)?,
            value: written.map(|value| self.value(&value, Rule::scalar)),
        })
    }
}
