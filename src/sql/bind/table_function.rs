//! `TABLE (f(..) RETURNS (..))`.

use super::binder::{Binder, counted, list_length};
use super::function::check_arity;
use super::literal;
use super::tree::{Body, Expression, Query};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::syntax::ast::{self, Node, Normalize};
use crate::value::{DataType, Operator, Purpose};

#[derive(Clone, Copy)]
enum Work {
    /// Gives the key, and the number and text of each part that this operator lists.
    Split(Operator),
    ReadCsv,
    WriteCsv,
    Normalize(Normalize),
}

impl Binder<'_> {
    pub fn table_function(&mut self, function: &ast::TableFunction) -> Result<Query> {
        let (name, returns) = (function.name.text.to_ascii_uppercase(), &function.returns);
        let (work, arity) = match name.as_str() {
            "STRTOK_SPLIT_TO_TABLE" => (Work::Split(Operator::TOKENS), 3..=3),
            "REGEXP_SPLIT_TO_TABLE" => (Work::Split(Operator::PATTERN_PARTS), 3..=4),
            "CSVLD" => (Work::ReadCsv, 3..=3),
            "CSV" => (Work::WriteCsv, 3..=usize::MAX),
            "TD_NORMALIZE_MEET" => (Work::Normalize(Normalize::Meeting), 2..=usize::MAX),
            "TD_NORMALIZE_OVERLAP" => (Work::Normalize(Normalize::Overlapping), 2..=usize::MAX),
            "TD_NORMALIZE_OVERLAP_MEET" => (Work::Normalize(Normalize::Both), 2..=usize::MAX),
            _ => {
                return Err(Diagnostic::unsupported(format!("the table function {name}"))
                    .label(function.name.span, "used here"));
            }
        };
        check_arity(&name, function.arguments.len(), arity)?;
        let input = self.arguments_as_rows(function)?;
        let names = returns.iter().map(|(name, _)| name.text.clone());
        if input.has_unknown_column() {
            return Ok(Query::select(Vec::new(), None, vec![Expression::unknown(); returns.len()])
                .named(names));
        }
        let rows = self.produce(work, input, returns.len())?;
        if rows.columns.len() != returns.len() || returns.is_empty() {
            let (given, listed) = (counted(rows.columns.len().max(1), "column"), returns.len());
            return Err(list_length(
                format!("{name} gives {given}, and RETURNS lists {listed}"),
                number::SYNTAX_ERROR,
            ));
        }
        let (source, values) = self.read(rows);
        let items = values.into_iter().zip(returns).map(|(value, (_, phrase))| {
            let to = phrase.applied_to(&DataType::TEXT.into());
            self.convert(value, &to, Purpose::Cast)
        });
        Ok(Query::select(vec![source], None, items.collect::<Result<_>>()?).named(names))
    }

    /// The function reads its own copy of the table that its arguments name, listed in FROM or not.
    fn arguments_as_rows(&mut self, function: &ast::TableFunction) -> Result<Query> {
        let columns = function.arguments.iter().flat_map(ast::Expression::descendants);
        let qualifiers: Vec<_> = columns
            .filter_map(|part| match &part.kind {
                ast::ExpressionKind::Column { table, .. } => {
                    Some(table.as_ref().map(|table| &table.name))
                }
                _ => None,
            })
            .collect();
        let is_named = |own: &ast::Name| {
            self.scope.tables.iter().any(|earlier| own.is(&earlier.name))
                && qualifiers.iter().any(|name| name.is_none_or(|name| name.is(&own.text)))
        };
        let listed =
            self.scope.beside_function.iter().flat_map(|it| Node::FromItem(it).walk_within_query());
        let from = listed.filter_map(|node| {
            let Node::FromItem(source) = node else { return None };
            let name = match source {
                ast::FromItem::Table { name, alias } => {
                    alias.as_ref().map_or(&name.name, |it| &it.name)
                }
                ast::FromItem::Derived { alias, .. } | ast::FromItem::Produced { alias, .. } => {
                    &alias.name
                }
                ast::FromItem::Joined { .. } => return None,
            };
            is_named(name).then(|| source.clone())
        });
        let items = function.arguments.iter().cloned().map(ast::SelectItem::unnamed).collect();
        let select = ast::Select {
            items,
            from: from.collect(),
            span: function.name.span,
            ..Default::default()
        };
        self.query(&ast::Query::of(select))
    }

    /// `wanted` is the number of columns after RETURNS.
    fn produce(&mut self, work: Work, input: Query, wanted: usize) -> Result<Query> {
        if let Work::Normalize(rule) = work {
            let counts = wanted > input.columns.len();
            return self.normalized(input, rule, counts);
        }
        let (source, mut arguments) = self.read(input);
        let items = match work {
            Work::Split(operator) => {
                let parts = self.operation(operator, arguments.split_off(1))?;
                arguments.push(parts);
                let added = [DataType::BigInt.into(), DataType::TEXT.into()];
                let lists = Query::select(vec![source], None, arguments);
                let (source, mut columns) = self.read(Query::extended(lists, added, Body::Parts));
                columns.remove(1);
                return Ok(Query::select(vec![source], None, columns));
            }
            Work::ReadCsv => {
                let field = |place| {
                    let numbers = [place, wanted].map(|number| literal::integer(number as i64));
                    self.operation(
                        Operator::CSV_FIELD,
                        arguments.iter().cloned().chain(numbers).collect(),
                    )
                };
                (1..=wanted).map(field).collect::<Result<_>>()?
            }
            _ => {
                arguments.rotate_right(2);
                vec![self.operation(Operator::CSV_LINE, arguments)?]
            }
        };
        Ok(Query::select(vec![source], None, items))
    }
}
