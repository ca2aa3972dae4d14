//! Turns typed statements into a program.

mod inputs;
mod probes;
mod queried;
mod screen;
mod statement;

use std::ops::Range;
use std::sync::Arc;

pub use screen::Screening;

use super::program::{Link, LinkEnd, Route, Statement, Term};
use super::shape::columns_read;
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
        Self::assemble(request, catalog, false)
    }

    fn assemble(request: &Request<'_>, catalog: &dyn Catalog, by_row_id: bool) -> Result<Self> {
        let mut program = Self { starts_empty: request.initial_load, ..Self::default() };
        for (target, strictness) in &request.targets {
            let shape = Shape::target(target, request.session, request.initial_load)?;
            program.tables.push(Shape { strictness: *strictness, ..shape });
        }
        program.link_tables(catalog)?;
        // Every statement must keep every key up to date.
        for (target, statement, _) in &request.statements {
            if let Some(condition) = statement.change.condition() {
                program.tables[*target].add_computed_keys(condition);
            }
        }
        for (target, statement, screening) in &request.statements {
            if let RowChange::General(bind::Statement::Change(change)) = &statement.change {
                let queried =
                    program.queried_statement((*target, change, *screening), request, catalog)?;
                program.statements.push(queried);
                continue;
            }
            let mut compiled = program.statement(*target, &statement.change);
            compiled.filter.iter_mut().for_each(|filter| filter.by_row_id = by_row_id);
            program.screen(&mut compiled, &statement.change, *screening);
            program.statements.push(compiled);
        }
        for route in &request.routes {
            let condition = route.condition.map(|condition| program.record_input(None, condition));
            program.routes.push(Route { condition, statements: route.statements.clone() });
        }
        // Only now are all the indexes known.
        let mut statements = std::mem::take(&mut program.statements);
        statements.iter_mut().for_each(|statement| program.plan_fetch(statement));
        program.statements = statements;
        for (compiled, (_, written, _)) in program.statements.iter().zip(&request.statements) {
            program
                .check_exact(compiled)
                .map_err(|refusal| refusal.label(written.span, "in this statement"))?;
        }
        Ok(program)
    }

    /// Refuses to match rows by, or to compute from, a value that is finer than Pintail can hold.
    fn check_exact(&self, statement: &Statement) -> Result<()> {
        let shape = &self.tables[statement.table];
        let mut relied_on: Vec<usize> = Vec::new();
        if let Some(filter) = &statement.filter {
            relied_on.extend(filter.equalities.iter().map(|equality| equality.column));
            relied_on.extend(filter.rest.iter().flat_map(columns_read));
        }
        for (_, term) in statement.update.iter().flat_map(|update| &update.settings) {
            if let Term::Computed(value) = term {
                relied_on.extend(columns_read(value));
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
