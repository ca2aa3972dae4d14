//! Finds what Teradata would refuse, where that takes names, types or indexes.

use std::collections::HashSet;

use super::SessionState;
use super::binder::Binder;
use super::select::{alias_of, column_name};
use super::target::Target;
use super::tree::{Assignment, Comparison, Expression, ExpressionKind, Query};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::Difference;
use crate::sql::catalog::{Catalog, DatabaseLookup, TableName, is_reserved};
use crate::sql::syntax::ast::{self, Node};

/// A warning if the statement needs a database that Pintail would make, or take on trust.
pub fn database_never_created(
    statement: &ast::Statement,
    catalog: &dyn Catalog,
    session: &SessionState,
    own: &str,
) -> Result<Option<Diagnostic>> {
    use ast::{Definition, Lifetime, SessionStatement, StatementKind};
    let object = match &statement.kind {
        StatementKind::Session(SessionStatement::Database(name)) => {
            return missing_database(&name.text, name.span, catalog, own);
        }
        StatementKind::Definition(definition) => match &**definition {
            Definition::CreateTable(it) if !matches!(it.lifetime, Lifetime::Volatile { .. }) => {
                &it.name
            }
            Definition::CreateView(view) => &view.name,
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    let name = object.resolve(&session.default_database).database;
    missing_database(&name, object.span(), catalog, own)
}

/// `own` is the database that a logon starts in, which needs no CREATE DATABASE.
pub fn missing_database(
    name: &str,
    span: Span,
    catalog: &dyn Catalog,
    own: &str,
) -> Result<Option<Diagnostic>> {
    let is_missing =
        ![TableName::DEFAULT_DATABASE, own].iter().any(|it| it.eq_ignore_ascii_case(name))
            && !is_reserved(name)
            && matches!(catalog.find_database(name)?, DatabaseLookup::Missing);
    Ok(is_missing.then(|| Diagnostic {
        message: format!("database `{name}` does not exist"),
        ..Difference::MissingDatabase.at(span)
    }))
}

impl Binder<'_> {
    pub fn note_if(&mut self, holds: bool, difference: Difference, span: Span) {
        if let Some(sink) = self.sink.as_mut().filter(|_| holds) {
            sink.differences.push(difference.at(span));
        }
    }

    /// Of a derived table or a table of WITH.
    pub fn note_column_names(&mut self, alias: &ast::Alias, written: &ast::Query, typed: &Query) {
        if self.sink.is_some() && alias.columns.is_empty() {
            self.note_unnamed(written, Difference::UnnamedColumn);
            let mut seen = HashSet::new();
            let mut names = typed.columns.iter().map(|column| column.name.to_ascii_lowercase());
            let repeats = names.any(|name| !name.is_empty() && !seen.insert(name));
            self.note_if(repeats, Difference::RepeatedColumn, alias.name.span);
        }
    }

    pub fn note_unnamed(&mut self, written: &ast::Query, difference: Difference) {
        let first = Node::Query(written).children().into_iter().nth(written.with.len());
        let Some(Node::Select(select)) = first else { return };
        for item in &select.items {
            if let ast::SelectItem::Value { value, alias, .. } = item {
                let has_name = alias_of(value, alias.as_ref()).is_some()
                    || column_name(value).is_some()
                    || matches!(
                        value.kind,
                        ast::ExpressionKind::Unknown | ast::ExpressionKind::Field(_)
                    );
                self.note_if(!has_name, difference, value.span);
            }
        }
    }

    /// Teradata finds the row of a MERGE or an upsert by its whole primary index.
    pub fn note_partial_index(
        &mut self,
        target: &Target,
        condition: Option<&Expression>,
        difference: Difference,
        span: Span,
    ) {
        let terms = condition.map(Expression::conjuncts).unwrap_or_default();
        let is_given = |column: &usize| {
            let wanted = ExpressionKind::Column { relation: target.relation, index: *column };
            terms.iter().any(|term| {
                matches!(term.kind, ExpressionKind::Compare { operator: Comparison::Equal, .. })
                    && term.any(|kind| *kind == wanted)
            })
        };
        let is_partial = !terms.iter().any(Expression::holds_unknown)
            && !target.table.primary_index.iter().all(is_given);
        self.note_if(is_partial, difference, span);
    }

    pub fn note_changed_index(
        &mut self,
        target: &Target,
        assignments: &[Assignment],
        difference: Difference,
        span: Span,
    ) {
        let changes = assignments.iter().any(|it| target.table.primary_index.contains(&it.column));
        self.note_if(changes, difference, span);
    }
}
