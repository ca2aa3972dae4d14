//! One SELECT, as a chain of steps: rows, groups, windows, values, DISTINCT, SAMPLE, order.

use std::mem;
use std::rc::Rc;

use super::binder::{Binder, counted, misplaced};
use super::expand::LastStep;
use super::sample::single_sample;
use super::scope::{Item, ItemState, unknown_columns};
use super::tree::{Body, Expression, ExpressionKind, FromItem, Query, SortKey};
use super::{old_window, title};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::syntax::ast;

/// What the clauses typed so far yield.
pub(super) struct Rows {
    pub from: Vec<FromItem>,
    pub filter: Option<Expression>,
}

/// The values that one step hands to the next, each once.
#[derive(Default)]
pub(super) struct Projection(pub Vec<Expression>);

impl Projection {
    pub fn add(&mut self, value: Expression) -> usize {
        self.0.iter().position(|known| *known == value).unwrap_or_else(|| {
            self.0.push(value);
            self.0.len() - 1
        })
    }

    pub fn over(self, rows: Rows) -> Query {
        Query::select(rows.from, rows.filter, self.0)
    }
}

/// NULL sorts lowest unless the item says otherwise.
pub(super) fn sort_key(item: &ast::OrderItem, column: usize) -> SortKey {
    let nulls_first = item.nulls_first.unwrap_or(!item.descending);
    SortKey { column, descending: item.descending, nulls_first }
}

/// The column that a bare number stands for.
pub(super) fn written_position(
    key: &ast::Expression,
    columns: usize,
    clause: &str,
) -> Result<Option<usize>> {
    let ast::ExpressionKind::Literal(ast::Literal::Number(number)) = &key.kind else {
        return Ok(None);
    };
    match number.parse::<usize>() {
        Ok(position) if (1..=columns).contains(&position) => Ok(Some(position - 1)),
        _ => Err(misplaced(
            format!("{clause} {number} names no column of the select list"),
            number::INVALID_POSITION,
        )
        .label(key.span, "no such position")
        .help(format!("the list has {}", counted(columns, "column")))),
    }
}

/// Whether `key` is a position in a list of values that nobody can count.
pub(super) fn has_unknown_position(key: &ast::Expression, items: &[Expression]) -> bool {
    matches!(key.kind, ast::ExpressionKind::Literal(ast::Literal::Number(_)))
        && items.iter().any(Expression::is_unknown_columns)
}

/// The name that AS or NAMED gives to a value.
pub(super) fn alias_of<'a>(
    value: &'a ast::Expression,
    alias: Option<&'a ast::Name>,
) -> Option<&'a ast::Name> {
    alias.or_else(|| match &value.kind {
        ast::ExpressionKind::Cast { value, target, .. } => alias_of(value, target.named.as_ref()),
        _ => None,
    })
}

impl Binder<'_> {
    /// Types `select` in the present scope, which must be new.
    pub fn select(&mut self, select: &ast::Select, order_by: &[ast::OrderItem]) -> Result<Query> {
        self.scope.items = select.items.iter().filter_map(written_item).collect();
        let partitions = old_window::partitions(select)?;
        let group_by = if partitions.is_some() { &[] } else { &select.group_by[..] };
        self.scope.old_partitions = partitions.unwrap_or_default();
        let mut from = self.sources(&select.from)?;
        let last_step = self.last_step(select)?;
        self.scope.late = last_step.as_ref().map(LastStep::column);
        let mut titles = Vec::new();
        let (names, mut items): (Vec<_>, Vec<_>) =
            self.select_list(&select.items, &mut titles)?.into_iter().unzip();
        self.scope.late = None;
        titles.resize(names.len(), None);
        for ((title, name), item) in titles.iter_mut().zip(&names).zip(&items) {
            *title =
                title.take().or_else(|| title::inherited(item, &from, Some(name)).map(Into::into));
        }
        let filter = self.row_condition(select.condition.as_ref(), "WHERE")?;
        let grouping = self.grouping(group_by, &items)?;
        let mut having = select.having.as_ref().map(|having| self.condition(having)).transpose()?;
        if let (Some(typed), Some(written)) = (&having, &select.having) {
            self.refuse_windows(typed, written.span, "HAVING")?;
        }
        let mut qualify = select.qualify.as_ref().map(|test| self.condition(test)).transpose()?;
        self.scope.late = last_step.as_ref().map(LastStep::column);
        let is_thinned = select.distinct || select.normalize.is_some();
        let keys = self.order_keys(order_by, &names, &mut items, is_thinned)?;
        let shown = items.len();
        items.extend(last_step.iter().flat_map(|step| step.operands.iter().cloned()));

        from.append(&mut self.scope.implied);
        let mut rows = Rows { from, filter };
        let mut windows = mem::take(&mut self.scope.windows);
        if !group_by.is_empty() || !self.scope.aggregates.is_empty() {
            let in_windows = windows.iter_mut().flat_map(|window| window.operands_mut());
            let users = items.iter_mut().chain(&mut having).chain(&mut qualify).chain(in_windows);
            let grouped = self.group(rows, grouping, users.collect());
            rows = grouped.map_err(|error| error.or_label(select.span, "in this SELECT"))?;
        }
        rows.filter = Expression::all(rows.filter.into_iter().chain(having));
        if !windows.is_empty() {
            rows =
                self.apply_windows(rows, windows, items.iter_mut().chain(&mut qualify).collect());
        }
        rows.filter = Expression::all(rows.filter.into_iter().chain(qualify));

        let operands = items.split_off(shown);
        let mut query = match last_step {
            Some(step) => self.take_last_step(LastStep { operands, ..step }, rows, items)?,
            None => Projection(items).over(rows),
        };
        if let Some(normalize) = select.normalize.filter(|_| !query.has_unknown_column()) {
            if shown > names.len() {
                return Err(Diagnostic::unsupported("ORDER BY a computed value beside NORMALIZE"));
            }
            query = self.normalized(query, normalize, false)?;
        }
        query.titles = titles;
        query = query.named(names.iter().cloned());
        if select.distinct {
            query = Query::new(query.columns.clone(), Body::Distinct(query));
        }
        if let Some(sample) = single_sample(select) {
            query = Query::new(query.columns.clone(), Body::Sample { input: query, sample });
        }
        if !keys.is_empty() || select.top.is_some() {
            let columns = query.columns[..names.len()].to_vec();
            query = Query::new(columns, Body::Order { input: query, keys, top: self.top(select)? });
        }
        Ok(query)
    }

    pub fn sources(&mut self, from: &[ast::FromItem]) -> Result<Vec<FromItem>> {
        let mut nodes =
            from.iter().flat_map(|source| ast::Node::FromItem(source).walk_within_query());
        if nodes.any(|node| matches!(node, ast::Node::FromItem(ast::FromItem::Produced { .. }))) {
            self.scope.beside_function = from.to_vec();
        }
        from.iter().map(|source| self.source(source)).collect()
    }

    /// The name and the value of each column of the result. `titles` gains those that are written.
    fn select_list(
        &mut self,
        list: &[ast::SelectItem],
        titles: &mut Vec<Option<String>>,
    ) -> Result<Vec<(String, Expression)>> {
        self.scope.items = list.iter().filter_map(written_item).collect();
        let (mut columns, mut values) = (Vec::new(), 0);
        for item in list {
            match item {
                ast::SelectItem::All { table, span } => {
                    let all = self.nested(*span, |binder| binder.all_columns(table.as_ref()));
                    columns.extend(self.recover(all)?.unwrap_or_else(|| vec![unknown_columns()]));
                }
                ast::SelectItem::Value { value, text, alias } => {
                    let name = self.scope.items[values].alias.as_ref().or(column_name(value));
                    let name = name.unwrap_or(text).clone();
                    titles.resize(columns.len(), None);
                    titles.push(title::written(value, text, &name));
                    columns.push((name, self.nested(value.span, |binder| binder.item(values))?));
                    values += 1;
                    // A placeholder after a value may go on with the list.
                    if alias.as_ref().is_some_and(|alias| self.is_hidden(alias)) {
                        columns.push(unknown_columns());
                    }
                }
            }
        }
        Ok(columns)
    }

    /// Appends to `items` the keys that are not among them.
    fn order_keys(
        &mut self,
        order_by: &[ast::OrderItem],
        names: &[String],
        items: &mut Vec<Expression>,
        distinct: bool,
    ) -> Result<Vec<SortKey>> {
        let mut keys = Vec::new();
        for key in order_by {
            let named = match &key.value.kind {
                ast::ExpressionKind::Column { table: None, name } => {
                    names.iter().position(|column| name.is(column))
                }
                _ if has_unknown_position(&key.value, items) => continue,
                _ => written_position(&key.value, names.len(), "ORDER BY")?,
            };
            let column = match named {
                Some(column) => column,
                None => {
                    let value = self.expression(&key.value)?;
                    if distinct && !is_made_of(&value, &items[..names.len()]) {
                        return Err(misplaced(
                            "with DISTINCT, ORDER BY can use only what is selected",
                            number::ORDER_BY_NOT_SELECTED,
                        )
                        .label(key.value.span, "not in the select list"));
                    }
                    let mut projection = Projection(mem::take(items));
                    let column = projection.add(value);
                    *items = projection.0;
                    column
                }
            };
            keys.push(sort_key(key, column));
        }
        Ok(keys)
    }
}

fn is_made_of(value: &Expression, parts: &[Expression]) -> bool {
    parts.iter().any(|part| part.kind == value.kind || part.is_unknown())
        || !matches!(value.kind, ExpressionKind::Column { .. } | ExpressionKind::Subquery(_))
            && value.children().into_iter().all(|child| is_made_of(child, parts))
}

fn written_item(item: &ast::SelectItem) -> Option<Item> {
    let ast::SelectItem::Value { value, alias, .. } = item else { return None };
    let alias = alias_of(value, alias.as_ref()).map(|name| name.text.clone());
    Some(Item { alias, state: ItemState::Written(Rc::new(value.clone())) })
}

/// A column keeps its name through a conversion.
pub(super) fn column_name(value: &ast::Expression) -> Option<&String> {
    match &value.kind {
        ast::ExpressionKind::Column { name, .. } => Some(&name.text),
        ast::ExpressionKind::Cast { value, .. } => column_name(value),
        _ => None,
    }
}
