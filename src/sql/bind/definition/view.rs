//! CREATE VIEW. A view sees its tables as they were when it was made, which fixes its `*`.

use std::cell::RefCell;

use super::column::check_names;
use super::object::Kind;
use super::{Definer, Definition, invalid};
use crate::diagnostic::{Result, Span, number};
use crate::sql::bind::from::rename;
use crate::sql::bind::statement::query_for;
use crate::sql::bind::{self, Query, RoutineScope, SessionState};
use crate::sql::catalog::{
    Catalog, Declaration, DeclaredView, Lookup, RoutineLookup, TableName, ViewSource,
};
use crate::sql::syntax::ast;

/// Notes which tables and views a query reads.
struct Watched<'a> {
    catalog: &'a dyn Catalog,
    found: RefCell<Vec<TableName>>,
}

impl Catalog for Watched<'_> {
    fn find(&self, name: &TableName) -> Result<Lookup> {
        let found = self.catalog.find(name)?;
        if matches!(found, Lookup::Table(_) | Lookup::View(_))
            && !self.found.borrow().contains(name)
        {
            self.found.borrow_mut().push(name.clone());
        }
        Ok(found)
    }

    fn declaration(&self, name: &TableName) -> Result<Option<Declaration>> {
        self.catalog.declaration(name)
    }

    fn routine(&self, name: &TableName) -> Result<RoutineLookup> {
        self.catalog.routine(name)
    }
}

impl Definer<'_> {
    pub(super) fn create_view(&self, view: &ast::CreateView, text: &str) -> Result<Definition> {
        let name = self.resolve(&view.name);
        if view.replace && Kind::of(&self.catalog.find(&name)?).is_some() {
            self.subject(&view.name, Kind::View)?;
        } else {
            self.check_free(&name, view.name.span())?;
        }
        let (mut query, sources) =
            with_sources(&view.name, &view.query, self.catalog, self.session)?;
        let refuse = |message: String, help| {
            Err(invalid(message, number::SYNTAX_ERROR, view.query.span, help))
        };
        if let Some(source) = sources.iter().find(|source| source.name.is_volatile()) {
            let message = format!("a view cannot read the volatile table `{}`", source.name);
            return refuse(message, "make it a GLOBAL TEMPORARY or an ordinary table");
        }
        if sources.iter().any(|source| source.name == name) {
            return refuse(format!("`{name}` would read itself"), "read its tables instead");
        }
        rename(query.columns.iter_mut().map(|column| &mut column.name), &view.columns)?;
        check_names(query.columns.iter().map(|column| (column.name.as_str(), view.query.span)))?;
        let view = DeclaredView {
            definition: text.to_owned(),
            default_database: self.session.default_database.clone(),
            columns: names(&query),
            sources,
        };
        Ok(Definition::CreateView { name, view, query })
    }
}

/// Fixes the `*` of a stored view of format 1 to the columns that it has now, and gives its query.
pub fn fix_view(name: &TableName, view: &mut DeclaredView, catalog: &dyn Catalog) -> Result<Query> {
    let (query, mut sources) =
        with_sources(&written_name(name), &all_of(name), catalog, &SessionState::default())?;
    sources.retain(|source| source.name != *name);
    (view.columns, view.sources) = (names(&query), sources);
    Ok(query)
}

fn with_sources(
    subject: &ast::TableName,
    written: &ast::Query,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<(Query, Vec<ViewSource>)> {
    // A view outlives the variables of the routine that makes it.
    let session = &SessionState { routine: RoutineScope::default(), ..session.clone() };
    let watched = Watched { catalog, found: RefCell::default() };
    let query = query_for(subject, written, &watched, session)?;
    let source = |name: TableName| {
        let columns = names(&bind::query(&all_of(&name), catalog, session)?);
        Ok(ViewSource { name, columns })
    };
    Ok((query, watched.found.take().into_iter().map(source).collect::<Result<_>>()?))
}

fn all_of(name: &TableName) -> ast::Query {
    ast::Query::all_of(written_name(name))
}

fn written_name(name: &TableName) -> ast::TableName {
    let part = |text: &String| ast::Name { text: text.clone(), span: Span::default() };
    ast::TableName { database: Some(part(&name.database)), name: part(&name.name) }
}

fn names(query: &Query) -> Vec<String> {
    query.columns.iter().map(|column| column.name.clone()).collect()
}
