//! WITH and set operations.

use super::binder::{Binder, CommonName, counted, list_length, misplaced, unseen};
use super::codes;
use super::from::rename;
use super::select::{sort_key, written_position};
use super::tree::{Body, CommonTable, Expression, Field, FromItem, Query, SetOperator, Unknown};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::Difference;
use crate::sql::syntax::ast;
use crate::value::{DataType, Purpose, Type, common_type};

impl Binder<'_> {
    pub fn query(&mut self, query: &ast::Query) -> Result<Query> {
        if self.is_outermost() {
            self.search_in(ast::Node::Query(query), None);
        }
        let reachable = self.common_tables.len();
        let typed = self.nested(query.span, |binder| {
            let tables = binder.with_clause(&query.with)?;
            let input = binder.body(&query.body, &query.order_by)?;
            Ok(if tables.is_empty() {
                input
            } else {
                Query::new(input.columns.clone(), Body::With { tables, input })
            })
        });
        self.common_tables.truncate(reachable);
        Ok(self.recover(typed)?.unwrap_or_else(Query::open))
    }

    /// Teradata lets a table of WITH read one that is written after it, too.
    fn with_clause(&mut self, written: &[ast::CommonTable]) -> Result<Vec<CommonTable>> {
        let mut waiting: Vec<_> = written
            .iter()
            .map(|table| (table, super::usage::unqualified_names(&table.query)))
            .collect();
        let mut tables = Vec::new();
        while !waiting.is_empty() {
            self.spend(waiting.len(), 0)?;
            let is_ready = |(table, reads): &(&ast::CommonTable, Vec<String>)| {
                let mut others = waiting.iter().filter(|(other, _)| !std::ptr::eq(*other, *table));
                !others.any(|(other, _)| reads.iter().any(|name| other.alias.name.is(name)))
            };
            let (table, _) = waiting.remove(waiting.iter().position(is_ready).unwrap_or(0));
            // Like a derived table, it cannot see the tables of the query that it serves.
            tables.push(self.define_common_table(table)?);
        }
        Ok(tables)
    }

    fn define_common_table(&mut self, table: &ast::CommonTable) -> Result<CommonTable> {
        let name = self.relation();
        let mut entry = CommonName {
            name: table.alias.name.text.clone(),
            relation: name,
            columns: None,
            unknowns: Vec::new(),
            uses: 0,
        };
        let reads_itself = table.recursive
            && super::usage::unqualified_names(&table.query)
                .iter()
                .any(|read| table.alias.name.is(read));
        if reads_itself {
            self.common_tables.push(entry);
            let (query, step) = self.recursion(table)?;
            return Ok(CommonTable { name, query, step });
        }
        let query = self.query(&table.query)?;
        self.note_column_names(&table.alias, &table.query, &query);
        let query = self.renamed(query, &table.alias.columns)?;
        (entry.columns, entry.unknowns) = (Some(query.columns.clone()), query.unknowns());
        self.common_tables.push(entry);
        Ok(CommonTable { name, query, step: None })
    }

    /// `query` under the names of a column list, if there is one.
    fn renamed(&mut self, mut query: Query, names: &[ast::Name]) -> Result<Query> {
        if names.iter().any(|name| self.is_hidden(name)) {
            return Ok(Query::open());
        }
        if query.is_open() && !names.is_empty() {
            query = Query::select(Vec::new(), None, vec![Expression::unknown(); names.len()]);
        }
        rename(query.columns.iter_mut().map(|column| &mut column.name), names)?;
        Ok(query)
    }

    /// The first rows of the recursive table that was named last, and the step that adds to them.
    fn recursion(&mut self, table: &ast::CommonTable) -> Result<(Query, Option<Query>)> {
        let entry = self.common_tables.len() - 1;
        let (first, rest) = match &table.query.body {
            ast::QueryBody::Set { first, rest }
                if table.query.with.is_empty()
                    && rest.iter().all(|next| next.operator == SetOperator::Union && next.all) =>
            {
                (first, rest)
            }
            _ => {
                return Err(misplaced(
                    "a recursive table must be SELECTs joined by UNION ALL",
                    number::INVALID_RECURSION,
                )
                .label(table.alias.name.span, "this table"));
            }
        };
        let first = self.body(first, &[])?;
        let first = self.renamed(first, &table.alias.columns)?;
        let (columns, is_known) = (first.columns.clone(), !first.has_unknown_column());
        self.common_tables[entry].unknowns = first.unknowns();
        self.common_tables[entry].columns = Some(columns.clone());
        let (mut seeds, mut steps) = (vec![first], Vec::new());
        for next in rest {
            let uses = self.common_tables[entry].uses;
            let operand = self.body(&next.body, &[])?;
            if !is_known || operand.has_unknown_column() {
                continue;
            }
            check_operand(&columns, &operand, next.span)?;
            let operand = self.conform(operand, &columns)?;
            let recurs = self.common_tables[entry].uses > uses;
            if recurs { &mut steps } else { &mut seeds }.push(operand);
        }
        let step = (!steps.is_empty()).then(|| union_all(columns.clone(), steps));
        Ok((union_all(columns, seeds), step))
    }

    fn body(&mut self, body: &ast::QueryBody, order_by: &[ast::OrderItem]) -> Result<Query> {
        let input = match body {
            ast::QueryBody::Select(select) => {
                return self.in_new_scope(|binder| binder.select(select, order_by));
            }
            ast::QueryBody::Nested(query) => self.query(query)?,
            ast::QueryBody::Set { first, rest } => self.set_operations(first, rest)?,
        };
        if order_by.is_empty() || input.is_open() {
            return Ok(input);
        }
        let keys = order_by
            .iter()
            .map(|item| Ok(sort_key(item, result_column(&item.value, &input.columns)?)))
            .collect::<Result<_>>()?;
        Ok(Query::new(input.columns.clone(), Body::Order { input, keys, top: None }))
    }

    /// The first SELECT gives the names and types, so it may cut the text of later ones.
    fn set_operations(
        &mut self,
        first: &ast::QueryBody,
        rest: &[ast::SetOperand],
    ) -> Result<Query> {
        let first = self.body(first, &[])?;
        let operands = rest.iter().map(|next| self.body(&next.body, &[]));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        if operands.iter().chain([&first]).any(Query::has_unknown_column) {
            return unknown_set(first, rest.iter().zip(&operands));
        }
        let mut columns = first.columns.clone();
        let mut untyped: Vec<_> = (0..columns.len()).map(|index| first.is_null(index)).collect();
        for (next, operand) in rest.iter().zip(&operands) {
            if operand.columns.len() == columns.len() {
                for index in (0..columns.len()).filter(|index| !operand.is_null(*index)) {
                    let (own, other) = (&columns[index].value_type, &operand.columns[index]);
                    columns[index].value_type = if std::mem::take(&mut untyped[index]) {
                        other.value_type.clone()
                    } else {
                        let mut wider = widened(own, &other.value_type)?;
                        if self.settings.as_teradata {
                            wider.data = own.data.clone();
                        }
                        self.note_if(
                            wider.data != own.data,
                            Difference::OperandOverflow,
                            next.span,
                        );
                        wider
                    };
                }
            }
            check_operand(&columns, operand, next.span)?;
        }
        // A run of unions stays flat, since scripts make tables of hundreds of one-row SELECTs.
        let mut run = vec![self.conform(first, &columns)?];
        let (mut distinct, mut depth) = (false, 0);
        let close = |run: Vec<Query>, distinct: bool| {
            let all = union_all(columns.clone(), run);
            if distinct { Query::new(columns.clone(), Body::Distinct(all)) } else { all }
        };
        for (next, operand) in rest.iter().zip(operands) {
            let operand = self
                .conform(operand, &columns)
                .map_err(|error| error.or_label(next.span, "in this SELECT"))?;
            if next.operator != SetOperator::Union {
                let operands = vec![close(run, distinct), operand];
                let body = Body::Set { operator: next.operator, all: next.all, operands };
                (run, distinct, depth) =
                    (vec![Query::new(columns.clone(), body)], false, depth + 2);
            } else if next.all && distinct {
                (run, distinct, depth) = (vec![close(run, true), operand], false, depth + 2);
            } else {
                distinct = !next.all;
                run.push(operand);
            }
            self.spend(0, depth)?;
        }
        Ok(close(run, distinct))
    }

    fn conform(&mut self, query: Query, columns: &[Field]) -> Result<Query> {
        let (source, values) = self.read(query);
        let items = values.into_iter().zip(columns);
        let items = items.map(|(value, to)| self.convert(value, &to.value_type, Purpose::Implicit));
        Ok(reselect(source, items.collect::<Result<_>>()?))
    }

    /// A query as a source, and the values of its columns.
    pub fn read(&mut self, query: Query) -> (FromItem, Vec<Expression>) {
        let relation = self.relation();
        let unknowns = query.unknowns();
        let value = |(index, column): (usize, &Field)| {
            if let Some(Some(unknown)) = unknowns.get(index) {
                Expression::from(*unknown)
            } else if query.is_null(index) {
                Expression::literal(crate::value::Value::Null, column.value_type.clone())
            } else {
                Expression::column(relation, index, column.value_type.clone())
            }
        };
        let values = query.columns.iter().enumerate().map(value).collect();
        (FromItem::Query { query, relation }, values)
    }
}

/// Selects `items` from what `Binder::read` gave, without a new level if they change nothing.
pub(super) fn reselect(source: FromItem, items: Vec<Expression>) -> Query {
    match source {
        FromItem::Query { query, relation }
            if items.len() == query.columns.len()
                && items.iter().zip(&query.columns).enumerate().all(
                    |(index, (item, column))| {
                        *item == Expression::column(relation, index, column.value_type.clone())
                    },
                ) =>
        {
            query
        }
        source => Query::select(vec![source], None, items),
    }
}

pub(super) fn union_all(columns: Vec<Field>, operands: Vec<Query>) -> Query {
    Query::new(columns, Body::Set { operator: SetOperator::Union, all: true, operands })
}

/// `first`, with room for the whole part of `later`'s numbers and with the stricter text rule.
fn widened(first: &Type, later: &Type) -> Result<Type> {
    let whole_digits = |data: &DataType| match data {
        DataType::Decimal { precision, scale } => precision - scale,
        DataType::ByteInt => 3,
        DataType::SmallInt => 5,
        DataType::Integer => 10,
        _ => 19,
    };
    let data = match (&first.data, &later.data) {
        (own, other) if own.is_integer() && other.is_integer() => {
            common_type(&[first.clone(), later.clone()])?.data
        }
        (own @ DataType::Decimal { scale, .. }, other) if other.is_exact() => {
            let precision = (whole_digits(own).max(whole_digits(other)) + scale).min(38);
            DataType::Decimal { precision, scale: *scale }
        }
        (DataType::ByteInt | DataType::SmallInt, other) if other.is_numeric() => DataType::Integer,
        (own, _) => own.clone(),
    };
    Ok(Type { data, rule: first.rule.max(later.rule), ..first.clone() })
}

/// Of a set operation with an unknown column, only the widths and the names are left to go by.
fn unknown_set<'a>(
    first: Query,
    rest: impl Iterator<Item = (&'a ast::SetOperand, &'a Query)>,
) -> Result<Query> {
    for (next, operand) in rest.filter(|(_, operand)| !first.is_open() && !operand.is_open()) {
        check_operand_width(&first.columns, operand, next.span)?;
    }
    let items =
        first.unknowns().into_iter().map(|it| it.unwrap_or(Unknown::Value).into()).collect();
    Ok(Query::new(first.columns, Body::Select { from: Vec::new(), filter: None, items }))
}

fn check_operand_width(columns: &[Field], operand: &Query, span: Span) -> Result<()> {
    if operand.columns.len() != columns.len() {
        let (own, first) = (counted(operand.columns.len(), "column"), columns.len());
        return Err(list_length(
            format!("this SELECT has {own}, and the first has {first}"),
            number::UNEQUAL_SELECT_LISTS,
        )
        .label(span, "this one")
        .help("give every SELECT the same columns, in the same order"));
    }
    Ok(())
}

fn check_operand(columns: &[Field], operand: &Query, span: Span) -> Result<()> {
    check_operand_width(columns, operand, span)?;
    for (index, (first, own)) in columns.iter().zip(&operand.columns).enumerate() {
        let (first, own) = (&first.value_type.data, &own.value_type.data);
        if first.is_text() != own.is_text() && !operand.is_null(index) {
            let message =
                format!("column {} is {own} here, and {first} in the first SELECT", index + 1);
            return Err(Diagnostic::error(&codes::UNSUITABLE_TYPE, message)
                .database_code(number::INCOMPATIBLE_SELECT_LISTS)
                .label(span, "in this SELECT")
                .help("CAST both to the same type"));
        }
    }
    Ok(())
}

fn result_column(key: &ast::Expression, columns: &[Field]) -> Result<usize> {
    if let Some(position) = written_position(key, columns.len(), "ORDER BY")? {
        return Ok(position);
    }
    if key.kind == ast::ExpressionKind::Unknown {
        return Err(unseen(key.span));
    }
    if let ast::ExpressionKind::Column { name, .. } = &key.kind
        && let Some(position) = columns.iter().position(|column| name.is(&column.name))
    {
        return Ok(position);
    }
    Err(misplaced(
        "after a set operation, ORDER BY takes only the result's columns",
        number::ORDER_BY_NEEDS_POSITION,
    )
    .label(key.span, "not one of them")
    .help("give the column's position, as in ORDER BY 1"))
}
