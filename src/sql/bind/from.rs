//! Tables, views, derived tables and joins.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use super::binder::{Binder, counted, list_length, misplaced};
use super::codes;
use super::scope::{NamedTable, unknown_columns};
use super::tree::{Expression, Field, FromItem, Join, Query, Relation};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span, number};
use crate::sql::catalog::{
    Catalog, DeclaredView, Lookup, STATE_SCHEMA, Table, TableName, is_reserved,
};
use crate::sql::syntax::{self, ast};

/// What a name in the catalog stands for.
enum Object {
    Table(Arc<Table>),
    View(View),
}

struct View {
    definition: ast::CreateView,
    declared: Arc<DeclaredView>,
    /// Where a statement names it. The definition's own spans point to no source.
    reference: Span,
}

pub fn missing_table(name: &TableName, span: Span) -> Diagnostic {
    Diagnostic::error(&codes::MISSING_TABLE, format!("Object '{name}' does not exist"))
        .database_code(number::NO_SUCH_OBJECT)
        .label(span, "no such table or view")
        .help("create it first, or check its spelling and its database")
}

pub fn unseen_table(name: &TableName, span: Span) -> Diagnostic {
    Diagnostic::error(&codes::UNSEEN_TABLE, format!("the definition of `{name}` is not known"))
        .label(span, "not created by this script")
        .help("give --db to check the statement against a database")
}

/// The full name of an object that exists. A bare name also finds a volatile table, whatever the
/// default database has become.
pub(super) fn locate(
    written: &ast::TableName,
    catalog: &dyn Catalog,
    default_database: &str,
) -> Result<TableName> {
    let (name, volatile) =
        (written.resolve(default_database), TableName::volatile(&written.name.text));
    if name.is_volatile() || !matches!(catalog.find(&volatile)?, Lookup::Table(_)) {
        return Ok(name);
    }
    let is_lasting = matches!(catalog.find(&name)?, Lookup::Table(_) | Lookup::View(_));
    match &written.database {
        None if is_lasting => {
            let message =
                format!("`{volatile}` names both a volatile table and one in `{default_database}`");
            Err(Diagnostic::error(&codes::AMBIGUOUS_NAME, message)
                .database_code(number::AMBIGUOUS_OBJECT)
                .label(written.span(), "this name")
                .help("write the database before it, or give the volatile table another name"))
        }
        None => Ok(volatile),
        Some(database) => {
            let temporary = catalog.declaration(&volatile)?.and_then(|it| it.temporary);
            let is_meant = !is_lasting && temporary.is_some_and(|it| database.is(&it.database));
            Ok(if is_meant { volatile } else { name })
        }
    }
}

pub(super) fn is_dictionary(name: &TableName) -> bool {
    is_reserved(&name.database)
        && !name.database.eq_ignore_ascii_case(STATE_SCHEMA)
        && !name.is_volatile()
}

/// Pintail has only a part of Teradata's dictionary, so a name that it lacks may well be right.
pub(super) fn lacking_in_dictionary(feature: &str, span: Span) -> Diagnostic {
    Diagnostic::unsupported(feature)
        .label(span, "read here")
        .help("docs/tables.md lists the views and columns that Pintail has")
}

pub(super) fn table_fields(table: &Table) -> impl Iterator<Item = Field> {
    let columns = table.columns.iter();
    columns.map(|column| Field { name: column.name.clone(), value_type: column.value_type.clone() })
}

/// Gives `columns` the names of a column list, if there is one.
pub(super) fn rename<'a>(
    columns: impl ExactSizeIterator<Item = &'a mut String>,
    names: &[ast::Name],
) -> Result<()> {
    if let Some(first) = names.first()
        && names.len() != columns.len()
    {
        let (names, columns) = (counted(names.len(), "name"), counted(columns.len(), "column"));
        return Err(list_length(
            format!("the list gives {names} to {columns}"),
            number::DUPLICATE_COLUMN,
        )
        .label(first.span, "this list")
        .help("give one name to each column"));
    }
    columns.zip(names).for_each(|(column, name)| column.clone_from(&name.text));
    Ok(())
}

impl Binder<'_> {
    pub fn source(&mut self, source: &ast::FromItem) -> Result<FromItem> {
        match source {
            ast::FromItem::Table { name, alias } => self.table_source(name, alias.as_ref()),
            ast::FromItem::Derived { query: written, alias } => self.derived(alias, |binder| {
                let query = binder.query(written)?;
                binder.note_column_names(alias, written, &query);
                Ok(query)
            }),
            ast::FromItem::Produced { producer, alias } => self.derived(alias, |binder| {
                let query = binder.nested(alias.name.span, |binder| match &**producer {
                    ast::Producer::Pivot(pivot) => binder.pivot(pivot, alias.name.span),
                    ast::Producer::Unpivot(unpivot) => binder.unpivot(unpivot),
                    ast::Producer::Function(function) => binder.table_function(function),
                });
                Ok(binder.recover(query)?.unwrap_or_else(Query::open))
            }),
            ast::FromItem::Joined { first, joins } => {
                let start = self.scope.tables.len();
                let first = Box::new(self.source(first)?);
                let joins = joins.iter().map(|join| self.join(join, start));
                Ok(FromItem::Joined { first, joins: joins.collect::<Result<_>>()? })
            }
        }
    }

    /// A table that `work` computes, which cannot see the tables beside it.
    fn derived(
        &mut self,
        alias: &ast::Alias,
        work: impl FnOnce(&mut Self) -> Result<Query>,
    ) -> Result<FromItem> {
        let before = mem::replace(&mut self.scope.first_visible, usize::MAX);
        let query = work(self)?;
        self.scope.first_visible = before;
        let relation = self.relation();
        let table = NamedTable::new("", relation, query.columns.iter().cloned())
            .with_unknowns(&query.unknowns());
        self.add_table(table, relation, Some(alias), alias.name.span)?;
        Ok(FromItem::Query { query, relation })
    }

    fn join(&mut self, join: &ast::Join, first_table: usize) -> Result<Join> {
        let source = self.source(&join.source)?;
        let before = mem::replace(&mut self.scope.first_visible, first_table);
        let implied = self.scope.implied.len();
        let condition = self.row_condition(join.condition.as_ref(), "ON")?;
        self.scope.first_visible = before;
        if let Some(written) = &join.condition
            && self.scope.implied.len() > implied
        {
            return Err(misplaced(
                "ON names a table that is not part of the join",
                number::IMPROPER_JOIN_REFERENCE,
            )
            .label(written.span, "in this condition")
            .help("a table that has an alias goes by the alias alone"));
        }
        Ok(Join { kind: join.kind, source, condition })
    }

    pub fn table_source(
        &mut self,
        name: &ast::TableName,
        alias: Option<&ast::Alias>,
    ) -> Result<FromItem> {
        let relation = self.relation();
        if let Some((common, table)) = self.common_table(name, relation)? {
            self.add_table(table, relation, alias, name.span())?;
            return Ok(FromItem::Common { name: common, relation });
        }
        let checked_views = self.checked_views;
        let found = self.object(name).and_then(|object| match object {
            Object::Table(table) => {
                Ok((table_fields(&table).collect(), FromItem::Table { table, relation }))
            }
            Object::View(view) => {
                let query = self.without_sink(|binder| binder.view_query(&view))?;
                Ok((query.columns.clone(), FromItem::Query { query, relation }))
            }
        });
        let found = self.recover(found)?;
        let is_open = found.is_none();
        let (fields, source) = found
            .unwrap_or_else(|| (Vec::new(), FromItem::Query { query: Query::open(), relation }));
        let object = self.full_name(name).unwrap_or_else(|_| name.resolve(&self.default_database));
        let mut table = NamedTable::new(&name.name.text, relation, fields);
        let mut sources = self.view.iter().flat_map(|view| &view.sources);
        if let Some(source) = sources.find(|source| source.name == object) {
            // A view sees the columns that were there when it was made.
            let key = |column: (String, _)| (column.0.to_ascii_lowercase(), column);
            let mut present: HashMap<_, _> = table.columns.drain(..).map(key).collect();
            let known = source.columns.iter().map(|name| name.to_ascii_lowercase());
            table.columns = known.filter_map(|name| present.remove(&name)).collect();
        }
        table.object = Some(object);
        table.is_checked = self.checked_views > checked_views;
        table.columns.extend(is_open.then(unknown_columns));
        self.add_table(table, relation, alias, name.span())?;
        Ok(source)
    }

    fn common_table(
        &mut self,
        name: &ast::TableName,
        relation: Relation,
    ) -> Result<Option<(Relation, NamedTable)>> {
        let mut reachable = self.common_tables.iter_mut().rev();
        let found = reachable.find(|common| name.database.is_none() && name.name.is(&common.name));
        let Some(common) = found else { return Ok(None) };
        common.uses += 1;
        match &common.columns {
            Some(columns) => {
                let table = NamedTable::new(&name.name.text, relation, columns.clone());
                Ok(Some((common.relation, table.with_unknowns(&common.unknowns))))
            }
            None => Err(misplaced(
                "a recursive table must start from rows of other tables",
                number::INVALID_RECURSION,
            )
            .label(name.span(), "read before it has any row")
            .help("write a SELECT that does not read it, then UNION ALL, then one that does")),
        }
    }

    /// Brings `table` into the scope, under its alias if it has one.
    fn add_table(
        &mut self,
        mut table: NamedTable,
        relation: Relation,
        alias: Option<&ast::Alias>,
        span: Span,
    ) -> Result<()> {
        if let Some(alias) = alias {
            (table.is_alias, table.name) = (true, alias.name.text.clone());
            if alias.columns.iter().chain([&alias.name]).any(|name| self.is_hidden(name)) {
                table.columns = vec![unknown_columns()];
            } else if table.is_open() && !alias.columns.is_empty() {
                let unknown = |name: &ast::Name| (name.text.clone(), Expression::unknown());
                table.columns = alias.columns.iter().map(unknown).collect();
            } else {
                rename(table.columns.iter_mut().map(|(name, _)| name), &alias.columns)?;
            }
        }
        let is_same = |other: &NamedTable| {
            other.name.eq_ignore_ascii_case(&table.name)
                && match (other.database(), table.database()) {
                    (Some(left), Some(right)) => left.eq_ignore_ascii_case(right),
                    _ => true,
                }
        };
        if self.scope.tables.iter().any(is_same) {
            let message = format!("two tables of this statement are called `{}`", table.name);
            return Err(Diagnostic::error(&codes::AMBIGUOUS_NAME, message)
                .database_code(number::TABLE_NAMED_TWICE)
                .label(span, "the second")
                .help("give each an alias of its own"));
        }
        self.spend(table.columns.len().max(self.scope.tables.len()), 0)?;
        self.scope.tables.push(table);
        self.scope.relations.push(relation);
        Ok(())
    }

    fn object(&self, written: &ast::TableName) -> Result<Object> {
        let mut name = self.full_name(written)?;
        if self.view.is_none() {
            name = locate(written, self.catalog, &name.database)?;
        }
        let reference = written.span();
        match self.catalog.find(&name)? {
            Lookup::Table(table) => Ok(Object::Table(table)),
            Lookup::Missing | Lookup::Unknown if is_dictionary(&name) && !name.is_unknown() => {
                let feature = format!("the view {}", name.to_string().to_uppercase());
                Err(lacking_in_dictionary(&feature, reference))
            }
            Lookup::Missing => Err(missing_table(&name, reference)),
            Lookup::Unknown => Err(unseen_table(&name, reference)),
            Lookup::View(declared) => {
                let mut text = MappedText::default();
                text.push(&declared.definition, reference);
                if let Some(ast::StatementKind::Definition(statement)) =
                    syntax::parse(&text)?.pop().map(|statement| statement.kind)
                    && let ast::Definition::CreateView(definition) = *statement
                {
                    if definition.kind == ast::ViewKind::Index {
                        let message = format!("`{name}` is an index, which no statement can read");
                        return Err(misplaced(message, number::NOT_A_TABLE)
                            .label(reference, "name its table instead"));
                    }
                    return Ok(Object::View(View { definition, declared, reference }));
                }
                Err(Diagnostic::internal(format!("the stored text of `{name}` makes no view")))
            }
        }
    }

    /// Types the definition with names meaning what they meant when the view was made.
    fn view_query(&mut self, view: &View) -> Result<Query> {
        let database =
            mem::replace(&mut self.default_database, view.declared.default_database.clone());
        self.checked_views += usize::from(view.definition.kind == ast::ViewKind::Checked);
        let around = self.view.replace(Arc::clone(&view.declared));
        let common_tables = mem::take(&mut self.common_tables);
        let result = self.in_new_scope(|binder| {
            let outer = mem::take(&mut binder.outer);
            let result = binder.query(&view.definition.query);
            binder.outer = outer;
            result
        });
        (self.default_database, self.common_tables, self.view) = (database, common_tables, around);
        let named = result.and_then(|mut query| {
            if query.columns.len() < view.declared.columns.len() {
                let message = "a column that the view's `*` stood for is gone";
                return Err(Diagnostic::error(&codes::UNKNOWN_COLUMN, message)
                    .database_code(number::NO_SUCH_QUALIFIED_COLUMN)
                    .help("make the view again, with REPLACE VIEW"));
            }
            let names = query.columns.iter_mut().map(|column| &mut column.name);
            rename(names, &view.definition.columns).map(|()| query)
        });
        named.map_err(|mut error| {
            error.labels.clear();
            error.label(view.reference, "in the definition of this view")
        })
    }
}
