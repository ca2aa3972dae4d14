//! The ways into the binder.

use super::binder::{Binder, NoTables, misplaced};
use super::from::table_fields;
use super::scope::NamedTable;
use super::{Expression, Field, Query, RecordStatement, Relation, SessionState, Statement};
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
    let mut binder = Binder::new(catalog, session, parameters);
    match &statement.kind {
        ast::StatementKind::Query(query) => binder.query(query).map(Statement::Query),
        _ => binder.draft(statement)?.into_change(statement.span, session).map(Statement::Change),
    }
}

pub fn query(query: &ast::Query, catalog: &dyn Catalog, session: &SessionState) -> Result<Query> {
    Binder::new(catalog, session, &[]).query(query)
}

/// Types a statement that runs for each record.
pub fn record_statement(
    statement: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    fields: &[Field],
) -> Result<RecordStatement> {
    let draft = Binder::new(catalog, session, fields).draft(statement)?;
    draft.into_record_statement(statement.span, session)
}

/// Types a statement that runs once on its whole table, and may read the fields of one record.
pub fn table_statement(
    statement: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    fields: &[Field],
) -> Result<RecordStatement> {
    let draft = Binder::new(catalog, session, fields).draft(statement)?;
    let change = draft.into_change(statement.span, session)?;
    let (table, span) = (change.table.clone(), statement.span);
    Ok(RecordStatement {
        table,
        change: super::RowChange::General(Statement::Change(change)),
        span,
    })
}

/// Types the two statements of a group that says INSERT FOR MISSING UPDATE ROWS, as one.
pub fn record_upsert(
    update: &ast::Statement,
    insert: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    fields: &[Field],
) -> Result<RecordStatement> {
    let (ast::StatementKind::Update(first), ast::StatementKind::Insert(second)) =
        (&update.kind, &insert.kind)
    else {
        return Err(misplaced(
            "an upsert is one UPDATE followed by one INSERT",
            number::INVALID_UPSERT,
        )
        .label(update.span, "this group"));
    };
    let joined = ast::Update { otherwise: Some((**second).clone()), ..(**first).clone() };
    let kind = ast::StatementKind::Update(Box::new(joined));
    let span = update.span.to(insert.span);
    record_statement(&ast::Statement { kind, text: String::new(), span }, catalog, session, fields)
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
fn stored(
    text: &str,
    bind: impl FnOnce(&ast::Expression) -> Result<Expression>,
) -> Result<Expression> {
    let mut mapped = MappedText::default();
    mapped.push(text, Span::default());
    let typed = syntax::parse_expression(&mapped).and_then(|written| bind(&written));
    typed.map_err(|error| Diagnostic { labels: Vec::new(), ..error })
}

impl Binder<'_> {
    pub(super) fn stored_value(&mut self, text: &str, to: &Type) -> Result<Expression> {
        stored(text, |written| {
            let value = self.in_new_scope(|binder| binder.standalone(written))?;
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
