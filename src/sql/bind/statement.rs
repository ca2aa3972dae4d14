//! The ways into the binder that end at the first mistake. `Checker` goes on to find them all.

use super::binder::{Binder, NoTables, misplaced};
use super::from::table_fields;
use super::scope::NamedTable;
use super::{Body, Expression, Field, Query, Relation, SessionState, Statement};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, number};
use crate::sql::catalog::{Catalog, Table};
use crate::sql::syntax::{self, ast};
use crate::value::{Purpose, Type};

/// Types a query or a statement that changes rows. `:name` and `?` stand for `parameters`.
pub fn statement(
    statement: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    parameters: &[Field],
) -> Result<Statement> {
    Binder::new(catalog, session, parameters).statement(statement, session)
}

pub fn query(query: &ast::Query, catalog: &dyn Catalog, session: &SessionState) -> Result<Query> {
    Binder::new(catalog, session, &[]).query(query)
}

/// Types the query from which `subject`, a table or a view, is made.
pub(super) fn query_for(
    subject: &ast::TableName,
    query: &ast::Query,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Query> {
    let mut binder = Binder::new(catalog, session, &[]);
    binder.search_in(ast::Node::Query(query), Some(subject));
    binder.query(query)
}

/// Types a value or a condition of a producer's SELECT, where a bare name is a field.
pub fn field_expression(
    expression: &ast::Expression,
    fields: &[Field],
    session: &SessionState,
) -> Result<Expression> {
    let mut binder = Binder::new(&NoTables, session, fields);
    binder.bare_fields = true;
    binder.standalone(expression)
}

/// Like `field_expression`, and refuses anything but a condition.
pub fn field_condition(
    condition: &ast::Expression,
    fields: &[Field],
    session: &SessionState,
) -> Result<Expression> {
    super::condition::expect_condition(
        field_expression(condition, fields, session)?,
        condition.span,
    )
}

/// Converts a typed value as storing it in a column of type `to` would.
pub fn field_value(value: Expression, to: &Type, session: &SessionState) -> Result<Expression> {
    Binder::new(&NoTables, session, &[]).convert(value, to, Purpose::Store)
}

/// Types the Teradata text of a CHECK of `table`.
pub fn check(table: &Table, text: &str, session: &SessionState) -> Result<Expression> {
    let mut binder = Binder::new(&NoTables, session, &[]);
    let columns = NamedTable::new(&table.name.name, Relation::CHECKED, table_fields(table));
    binder.scope.tables.push(NamedTable { object: Some(table.name.clone()), ..columns });
    stored(text, |written| {
        super::condition::expect_condition(binder.standalone(written)?, written.span)
    })
}

/// Types the Teradata text of a DEFAULT, as a value of type `to`.
pub fn constant(text: &str, to: &Type, session: &SessionState) -> Result<Expression> {
    Binder::new(&NoTables, session, &[]).stored_value(text, to)
}

/// Parses and types text that is kept with a table. Its errors have no place in any source.
pub(super) fn stored(
    text: &str,
    bind: impl FnOnce(&ast::Expression) -> Result<Expression>,
) -> Result<Expression> {
    let mut mapped = MappedText::default();
    mapped.push(text, Span::default());
    let typed = syntax::parse_expression(&mapped).and_then(|written| bind(&written));
    typed.map_err(|error| Diagnostic { labels: Vec::new(), ..error })
}

impl Binder<'_> {
    pub(super) fn statement(
        &mut self,
        written: &ast::Statement,
        session: &SessionState,
    ) -> Result<Statement> {
        match &written.kind {
            ast::StatementKind::Query(query) => self.query(query).map(Statement::Query),
            ast::StatementKind::Abort(abort) => {
                let input = self.query(&abort.query)?;
                let top = Some(ast::Top { amount: 1.0, percent: false, with_ties: false });
                let rows =
                    Query::new(input.columns.clone(), Body::Order { input, keys: Vec::new(), top });
                Ok(Statement::Abort { rows, message: abort.message.clone() })
            }
            _ => self.change(written)?.into_change(written.span, session).map(Statement::Change),
        }
    }

    pub(super) fn stored_value(&mut self, text: &str, to: &Type) -> Result<Expression> {
        stored(text, |written| {
            let value =
                self.in_new_scope(|binder| binder.without_sink(|it| it.standalone(written)))?;
            self.convert(value, to, Purpose::Store)
        })
    }

    /// An expression that is evaluated without the database.
    fn standalone(&mut self, written: &ast::Expression) -> Result<Expression> {
        let value = self.row_value(written, "this place")?;
        if value.has_subquery() {
            return Err(misplaced("a subquery cannot stand in this place", number::SYNTAX_ERROR)
                .label(written.span, "this holds one"));
        }
        Ok(value)
    }
}
