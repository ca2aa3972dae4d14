//! The table that a statement changes.

use std::sync::Arc;

use super::binder::Binder;
use super::scope::{NamedTable, unknown_column};
use super::tree::{Body, Expression, ExpressionKind, FromItem, Query, Relation};
use super::{SessionState, codes};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::catalog::{Catalog, ColumnDefault, Origin, STATE_SCHEMA, Table, TableName};
use crate::sql::syntax::ast;

/// A table, perhaps seen through views.
pub(super) struct Target {
    pub table: Arc<Table>,
    pub relation: Relation,
    /// The columns by the names that the statement knows them by.
    named: NamedTable,
    /// Which rows the views show.
    pub filter: Option<Expression>,
}

impl Target {
    pub fn source(&self) -> FromItem {
        FromItem::Table { table: Arc::clone(&self.table), relation: self.relation }
    }

    pub fn column(&self, name: &ast::Name) -> Result<usize> {
        let found = self.named.columns.iter().find(|(known, _)| name.is(known));
        let (_, value) =
            found.ok_or_else(|| unknown_column(name, [&self.named], number::NO_SUCH_COLUMN))?;
        self.stored(value).ok_or_else(|| {
            bad_assignment(
                format!("column `{}` is computed, so it takes no value", name.text),
                number::COMPUTED_COLUMN_ASSIGNED,
            )
            .label(name.span, "leave this out")
        })
    }

    /// All that can take a value.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.named.columns.iter().filter_map(|(_, value)| self.stored(value))
    }

    /// Refuses a target that needs its new rows checked against a view.
    pub fn takes_rows(&self) -> Result<()> {
        if self.named.is_checked {
            return Err(Diagnostic::unsupported("writing through a view WITH CHECK OPTION")
                .help("name its table"));
        }
        Ok(())
    }

    /// Whether nobody can see its columns. `table` then has none.
    pub fn is_open(&self) -> bool {
        self.named.is_open()
    }

    fn stored(&self, value: &Expression) -> Option<usize> {
        let ExpressionKind::Column { index, .. } = value.kind else { return None };
        let generated =
            matches!(self.table.columns.get(index)?.default, Some(ColumnDefault::Generated(_)));
        (!generated).then_some(index)
    }
}

/// The table whose rows `statement` changes, and the one in which it logs errors. Nothing else is
/// bound, so it needs no parameters.
pub fn written_tables(
    statement: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Option<(Arc<Table>, Option<TableName>)>> {
    use ast::StatementKind::{Delete, Insert, Merge, Update};
    let (name, from, error_limit) = match &statement.kind {
        Insert(insert) => (&insert.table, &[][..], insert.error_limit),
        Update(update) => (&update.target, &update.from[..], None),
        Delete(delete) => (&delete.target, &delete.from[..], None),
        Merge(merge) => (&merge.target, &[][..], merge.error_limit),
        _ => return Ok(None),
    };
    let mut binder = Binder::new(catalog, session, &[]);
    binder.search_in(ast::Node::Statement(statement), Some(name));
    let table = binder.target(super::usage::unaliased(name, from), None, &[])?.0.table;
    let log = error_limit.map(|_| super::definition::error_table(&table.name, catalog));
    Ok(Some((table, log.transpose()?.map(|log| log.name.clone()))))
}

pub(super) fn bad_assignment(message: String, code: u16) -> Diagnostic {
    Diagnostic::error(&codes::BAD_ASSIGNMENT, message).database_code(code)
}

impl Binder<'_> {
    /// Brings `from` and the target into the scope. The sources that it returns hold the target.
    pub fn target(
        &mut self,
        name: &ast::TableName,
        alias: Option<&ast::Name>,
        from: &[ast::FromItem],
    ) -> Result<(Target, Vec<FromItem>)> {
        let mut sources = self.sources(from)?;
        let place = match self.listed_target(name, alias) {
            Some(place) => place,
            None => {
                let alias =
                    alias.map(|name| ast::Alias { name: name.clone(), columns: Vec::new() });
                sources.insert(0, self.table_source(name, alias.as_ref())?);
                self.scope.tables.len() - 1
            }
        };
        let seen_as = self.scope.relations[place];
        if self.scope.tables[place].is_open() {
            let table = Arc::new(Table::plain(name.resolve(&self.default_database), Vec::new()));
            let named = self.scope.tables[place].clone();
            return Ok((Target { table, relation: seen_as, named, filter: None }, sources));
        }
        let found = sources.iter_mut().find_map(|source| find_source(source, seen_as));
        let source = found.ok_or_else(|| Diagnostic::internal("the target is not in FROM"))?;
        let BaseTable { table, relation, columns, filter } =
            self.base_table(source.clone())?.ok_or_else(|| not_writable(name))?;
        if table.name.database.eq_ignore_ascii_case(STATE_SCHEMA) {
            let message = format!("`{}` is Pintail's own record of its jobs", table.name);
            return Err(Diagnostic::error(&codes::NOT_WRITABLE, message)
                .database_code(number::NO_ACCESS)
                .label(name.span(), "only for reading")
                .help("use `pintail jobs forget` or `pintail errors --clear`"));
        }
        *source = FromItem::Table { table: Arc::clone(&table), relation };

        let mut joined = Query::select(sources, None, Vec::new());
        joined.each_expression_mut(&mut |condition| inline(condition, seen_as, &columns));
        let Body::Select { from: sources, .. } = *joined.body else {
            return Err(Diagnostic::internal("a SELECT changed its kind"));
        };
        let named = &mut self.scope.tables[place];
        named.columns.iter_mut().zip(columns).for_each(|((_, seen), value)| *seen = value);
        Ok((Target { table, relation, named: named.clone(), filter }, sources))
    }

    /// Which table of FROM is the target: the one of that name, or the only use of that table.
    fn listed_target(&self, name: &ast::TableName, alias: Option<&ast::Name>) -> Option<usize> {
        let tables = &self.scope.tables;
        let object = Some(self.full_name(name).ok()?);
        if let Some(alias) = alias {
            return tables.iter().position(|table| alias.is(&table.name) && table.object == object);
        }
        tables.iter().position(|table| table.answers_to(name)).or_else(|| {
            let mut uses = (0..tables.len()).filter(|place| tables[*place].object == object);
            uses.next().filter(|_| uses.next().is_none())
        })
    }

    /// Sees through views that only pick rows and compute columns.
    fn base_table(&mut self, source: FromItem) -> Result<Option<BaseTable>> {
        match source {
            FromItem::Table { table, relation } if table.origin != Origin::ForeignView => {
                let column = |(index, column): (usize, &crate::sql::catalog::Column)| {
                    Expression::column(relation, index, column.value_type.clone())
                };
                let columns = table.columns.iter().enumerate().map(column).collect();
                Ok(Some(BaseTable { table, relation, columns, filter: None }))
            }
            FromItem::Query { query, .. } => {
                let Body::Select { from, mut filter, mut items } = *query.body else {
                    return Ok(None);
                };
                let Ok([below]) = <[FromItem; 1]>::try_from(from) else { return Ok(None) };
                let (FromItem::Table { relation: seen_as, .. }
                | FromItem::Query { relation: seen_as, .. }) = below
                else {
                    return Ok(None);
                };
                let Some(base) = self.base_table(below)? else { return Ok(None) };
                for expression in items.iter_mut().chain(&mut filter) {
                    inline(expression, seen_as, &base.columns);
                    self.repeat(expression)?;
                }
                let filter = Expression::all(base.filter.into_iter().chain(filter));
                Ok(Some(BaseTable { columns: items, filter, ..base }))
            }
            _ => Ok(None),
        }
    }
}

/// A table, and the columns and rows of it that a view shows.
struct BaseTable {
    table: Arc<Table>,
    relation: Relation,
    columns: Vec<Expression>,
    filter: Option<Expression>,
}

/// Writes `columns` in place of the columns of `seen_as`.
fn inline(expression: &mut Expression, seen_as: Relation, columns: &[Expression]) {
    expression.substitute(&mut |part| match part.kind {
        ExpressionKind::Column { relation, index } if relation == seen_as => {
            Some(columns[index].kind.clone())
        }
        _ => None,
    });
}

fn find_source(source: &mut FromItem, wanted: Relation) -> Option<&mut FromItem> {
    match source {
        FromItem::Table { relation, .. }
        | FromItem::Query { relation, .. }
        | FromItem::Common { relation, .. } => (*relation == wanted).then_some(source),
        FromItem::Joined { first, joins } => find_source(first, wanted)
            .or_else(|| joins.iter_mut().find_map(|join| find_source(&mut join.source, wanted))),
    }
}

fn not_writable(name: &ast::TableName) -> Diagnostic {
    let message = format!("`{}` is a view that cannot be changed", name.name.text);
    Diagnostic::error(&codes::NOT_WRITABLE, message)
        .database_code(number::VIEW_NOT_UPDATABLE)
        .label(name.span(), "not a plain view of one table")
        .help("name the table itself")
}
