//! Turns typed statements into a program.

mod batched;
mod filter;
mod inputs;
mod join;
mod merge;
mod probes;
mod queried;
mod screen;
mod statement;

use std::ops::Range;
use std::sync::Arc;

pub use merge::merge_as_upsert;
pub use screen::Screening;

use super::program::{CompiledStatement, Link, LinkEnd, Route, Term};
use super::{Program, Shape, Strictness};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::{self, Expression, RecordStatement, RowChange, SessionState};
use crate::sql::catalog::{Catalog, Lookup, Table, TableName};

pub struct Request<'a> {
    pub targets: Vec<(Arc<Table>, Strictness)>,
    /// Each with its target and its screening.
    pub statements: Vec<(usize, &'a RecordStatement, Screening)>,
    /// A record takes the first route whose condition holds.
    pub routes: Vec<RouteRequest<'a>>,
    pub session: &'a SessionState,
    /// The targets start empty, and take no row twice unless they have no primary index.
    pub initial_load: bool,
}

pub struct RouteRequest<'a> {
    pub condition: Option<&'a Expression>,
    pub statements: Range<usize>,
}

impl Program {
    pub fn compile(request: &Request<'_>, catalog: &dyn Catalog) -> Result<Self> {
        let mut program = Self { starts_empty: request.initial_load, ..Self::default() };
        for (target, strictness) in &request.targets {
            let shape = Shape::target(target, request.session, request.initial_load)?;
            program.tables.push(Shape { strictness: *strictness, ..shape });
        }
        program.link_tables(catalog)?;
        let upserts: Vec<_> =
            request.statements.iter().map(|it| merge_as_upsert(&it.1.change)).collect();
        let changes = request.statements.iter().zip(&upserts);
        let changes =
            changes.map(|(it, upsert)| (it.0, upsert.as_ref().unwrap_or(&it.1.change), it.2));
        // Every statement must keep every key up to date, so all are known before any is compiled.
        let (mut queried, mut for_rows) = (Vec::new(), Vec::new());
        for (target, change, screening) in changes.clone() {
            change.condition().iter().for_each(|it| program.tables[target].add_computed_keys(it));
            queried.push(match change {
                RowChange::General(bind::Statement::Change(change)) => Some(
                    program.queried_statement((target, change, screening), request, &mut for_rows),
                ),
                _ => None,
            });
        }
        for rows in &for_rows {
            let conditions = rows.condition.iter().flatten();
            conditions.for_each(|it| program.tables[rows.table].add_computed_keys(it));
        }
        for ((target, change, screening), queried) in changes.zip(queried) {
            let compiled = queried.unwrap_or_else(|| {
                let mut compiled = program.statement(target, change);
                program.screen(&mut compiled, change, screening);
                compiled
            });
            program.statements.push(compiled);
        }
        for route in &request.routes {
            let condition = route.condition.map(|condition| program.record_input(None, condition));
            program.routes.push(Route { condition, statements: route.statements.clone() });
        }
        for rows in &for_rows {
            program.owner = Some(program.statements.len());
            let compiled = program.row_statement(rows);
            program.statements.push(compiled);
        }
        // Only now are all the indexes known.
        let mut statements = std::mem::take(&mut program.statements);
        statements.iter_mut().for_each(|statement| program.plan_fetch(statement));
        program.statements = statements;
        let spans =
            request.statements.iter().map(|it| it.1.span).chain(for_rows.iter().map(|it| it.span));
        for (compiled, span) in program.statements.iter().zip(spans) {
            program.check_exact(compiled).map_err(|it| it.label(span, "in this statement"))?;
        }
        Ok(program)
    }

    /// Refuses to match rows by, or to compute from, a value that is finer than Pintail can hold.
    fn check_exact(&self, statement: &CompiledStatement) -> Result<()> {
        let shape = &self.tables[statement.table];
        let mut relied_on: Vec<usize> = Vec::new();
        if let Some(filter) = &statement.filter {
            relied_on.extend(filter.equalities.iter().map(|equality| equality.column));
            relied_on.extend(filter.rest.iter().flat_map(Expression::columns_read));
        }
        for (_, term) in statement.update.iter().flat_map(|update| &update.settings) {
            if let Term::Computed(value) = term {
                relied_on.extend(value.columns_read());
            }
        }
        let mut columns =
            shape.sources(&relied_on).into_iter().map(|column| &shape.table.columns[column]);
        // An integer too large to hold fails loudly, and any other is exact.
        match columns.find(|column| {
            column.foreign_type.is_some()
                && column.changes_when_read()
                && !column.value_type.data.is_exact()
        }) {
            Some(column) => Err(Diagnostic::unsupported(
                "a WHERE or a SET that reads a nanosecond or UNION column",
            )
            .help(format!(
                "give column `{}` a type that Teradata has, or make this change in a DDL step",
                column.name
            ))),
            None => Ok(()),
        }
    }

    fn link_tables(&mut self, catalog: &dyn Catalog) -> Result<()> {
        let mut keys = Vec::new();
        for key in self.tables.iter().flat_map(|shape| &shape.table.foreign_keys) {
            if !keys.contains(key) {
                keys.push(key.clone());
            }
        }
        for key in keys {
            let (Some(child), Some(parent)) =
                (self.related(&key.child, catalog)?, self.related(&key.parent, catalog)?)
            else {
                continue;
            };
            let child_columns = self.positions(child, &key.child_columns)?;
            let parent_columns = self.positions(parent, &key.parent_columns)?;
            let link = Link {
                child: self.link_end(child, &child_columns, &parent_columns),
                parent: self.link_end(parent, &parent_columns, &child_columns),
            };
            self.links.push(link);
        }
        Ok(())
    }

    /// None where the catalog cannot tell, as in a plan made without a database.
    fn related(&mut self, name: &TableName, catalog: &dyn Catalog) -> Result<Option<usize>> {
        if let Some(known) = self.tables.iter().position(|shape| shape.table.name == *name) {
            return Ok(Some(known));
        }
        let Lookup::Table(table) = catalog.find(name)? else { return Ok(None) };
        self.tables.push(Shape::bare(&table));
        Ok(Some(self.tables.len() - 1))
    }

    fn positions(&self, table: usize, names: &[String]) -> Result<Vec<usize>> {
        let table = &self.tables[table].table;
        let missing = || {
            Diagnostic::internal(format!("a foreign key names a column that {} lacks", table.name))
        };
        names.iter().map(|name| table.column_named(name).ok_or_else(missing)).collect()
    }

    fn link_end(&mut self, table: usize, own: &[usize], other: &[usize]) -> LinkEnd {
        let index = self.tables[table].index_on(own);
        let partner = |column: &usize| own.iter().position(|own| own == column).map(|at| other[at]);
        let other_columns =
            self.tables[table].indexes[index].columns.iter().filter_map(partner).collect();
        LinkEnd { table, index, other_columns }
    }
}
