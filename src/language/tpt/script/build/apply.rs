//! The APPLY statement.

use std::collections::HashSet;

use super::{Builder, Pair, child, has};
use crate::language::tpt::script::ast::{self, GroupOptionKind};
use crate::language::tpt::script::grammar::Rule;
use crate::language::tpt::script::token::TokenKind;
use crate::plan::{Mark, MarkKind, Verb};

impl Builder<'_> {
    pub(super) fn apply(&mut self, pair: &Pair) -> Option<ast::Apply> {
        Some(ast::Apply {
            clauses: self.each(pair, Rule::clause, Self::clause)?,
            selects: self.each(pair, Rule::select, Self::select)?,
            text: self.text_without_attributes(pair),
            damaged: self.damaged,
            span: self.span(pair),
        })
    }

    /// Words are put in capitals, so that a job still restarts after its script is formatted.
    fn text_without_attributes(&self, pair: &Pair) -> String {
        let lists =
            pair.clone().into_inner().flatten().filter(|it| it.as_rule() == Rule::attributes);
        let left_out: HashSet<usize> = lists.flat_map(|list| self.rendered.range(&list)).collect();
        let tokens = self.rendered.range(pair).zip(self.tokens(pair));
        let kept = tokens.filter(|(index, _)| !left_out.contains(index));
        let words = kept.map(|(_, token)| match token.kind {
            TokenKind::Word if !token.supplied => token.text.to_ascii_uppercase(),
            _ => token.text.to_string(),
        });
        words.collect::<Vec<_>>().join(" ")
    }

    fn clause(&mut self, pair: &Pair) -> Option<ast::Clause> {
        let mut routes = Vec::new();
        let mut condition = None;
        for part in child(pair, Rule::dml_case).unwrap_or_else(|| pair.clone()).into_inner() {
            match part.as_rule() {
                Rule::expression => condition = Some(self.expression(&part)?),
                Rule::groups => {
                    let groups = self.each(&part, Rule::group, Self::group)?;
                    routes.push(ast::Route { condition: condition.take(), groups });
                }
                _ => {}
            }
        }
        let operators = self.each(pair, Rule::reference, Self::reference)?;
        Some(ast::Clause { routes, operators, span: self.span(pair) })
    }

    fn group(&mut self, pair: &Pair) -> Option<ast::Group> {
        let (mut statements, mut options) = (Vec::new(), Vec::new());
        for part in pair.clone().into_inner() {
            let span = self.span(&part);
            match part.as_rule() {
                Rule::text => statements.push(ast::Dml::Sql(self.text(&part))),
                Rule::generated_insert => {
                    statements.push(ast::Dml::Insert { table: self.text_in(&part), span })
                }
                _ => options.extend(self.option(&part).map(|kind| ast::GroupOption { kind, span })),
            }
        }
        Some(ast::Group { statements, options, span: self.span(pair) })
    }

    fn option(&mut self, pair: &Pair) -> Option<GroupOptionKind> {
        Some(match pair.as_rule() {
            Rule::mark => GroupOptionKind::Mark(mark(pair)),
            Rule::insert_missing => GroupOptionKind::InsertForMissing,
            Rule::serialize => GroupOptionKind::Serialize {
                on: !has(pair, Rule::kw_off),
                fields: self.each(pair, Rule::name, Self::name)?,
            },
            Rule::use_list => GroupOptionKind::Use(self.each(pair, Rule::name, Self::name)?),
            Rule::array_support => GroupOptionKind::ArraySupport,
            _ => return None,
        })
    }

    fn reference(&mut self, pair: &Pair) -> Option<ast::Reference> {
        let mut names = self.each(pair, Rule::name, Self::name)?.into_iter();
        let name = names.next()?;
        let schema = match child(pair, Rule::from_table) {
            Some(source) => {
                let delimited = has(&source, Rule::kw_delimited);
                Some(ast::SchemaArgument::Table { table: self.text_in(&source)?, delimited })
            }
            None => names.next().map(ast::SchemaArgument::Named),
        };
        let count = child(pair, Rule::instances).and_then(|count| child(&count, Rule::integer));
        Some(ast::Reference {
            name,
            schema,
            instances: count.and_then(|count| self.name(&count)),
            attributes: self.attributes_in(pair)?,
            span: self.span(pair),
        })
    }

    fn select(&mut self, pair: &Pair) -> Option<ast::Select> {
        let condition = match child(pair, Rule::condition) {
            Some(condition) => Some(self.expression(&child(&condition, Rule::expression)?)?),
            None => None,
        };
        Some(ast::Select {
            items: self.each(pair, Rule::item, Self::item)?,
            operator: self.reference(&child(pair, Rule::reference)?)?,
            via: self.each(pair, Rule::via, |builder, via| {
                builder.reference(&child(via, Rule::reference)?)
            })?,
            condition,
            span: self.span(pair),
        })
    }

    fn item(&mut self, pair: &Pair) -> Option<ast::Item> {
        let value = self.expression(&child(pair, Rule::expression)?)?;
        Some(ast::Item { value, alias: self.name_in(pair) })
    }
}

fn mark(pair: &Pair) -> Mark {
    let mut mark = Mark { marked: false, kind: MarkKind::Duplicate, verb: None };
    for word in pair.clone().into_inner() {
        match word.as_rule() {
            Rule::kw_mark => mark.marked = true,
            Rule::kw_missing => mark.kind = MarkKind::Missing,
            Rule::kw_extra => mark.kind = MarkKind::Extra,
            Rule::kw_insert => mark.verb = Some(Verb::Insert),
            Rule::kw_update => mark.verb = Some(Verb::Update),
            Rule::kw_delete => mark.verb = Some(Verb::Delete),
            _ => {}
        }
    }
    mark
}
