//! Checks DDL against a catalog, and says what it would change there.

mod alter;
mod column;
mod constraint;
mod create;
mod database;
mod error_table;
mod object;
mod partitioning;
mod routine;
mod simulated;
mod simulated_routines;
mod view;

pub(super) use error_table::error_table;
pub use routine::describe_routine;
pub use simulated::SimulatedCatalog;
pub use view::fix_view;

use super::{Query, SessionState, codes};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::catalog::{
    Catalog, ColumnChange, Declaration, DeclaredColumn, DeclaredDatabase, DeclaredRoutine,
    DeclaredView, Lookup, Origin, TableKind, TableName,
};
use crate::sql::syntax::ast;
use object::Kind;

/// A change to the catalog that nothing in the catalog stands against.
#[derive(Debug)]
pub enum Definition {
    CreateTable {
        name: TableName,
        declaration: Box<Declaration>,
        /// The INSERT that WITH DATA stands for.
        fill: Option<ast::Statement>,
    },
    AlterTable(Box<TableChange>),
    CreateView {
        name: TableName,
        view: DeclaredView,
        query: Query,
    },
    /// Of a table or a view.
    Drop(TableName),
    Rename {
        from: TableName,
        to: TableName,
    },
    CreateDatabase(String, DeclaredDatabase),
    DatabaseComment {
        name: String,
        text: String,
    },
    DropDatabase(String),
    EmptyDatabase(String),
    Comment {
        object: TableName,
        column: Option<String>,
        text: String,
    },
    /// What each name stands for from now on, which may be nothing.
    Routines(Vec<(TableName, Vec<DeclaredRoutine>)>),
    /// RELEASE MLOAD.
    ReleaseLoad(TableName),
    /// DROP TEMPORARY TABLE.
    Empty(TableName),
    /// In order.
    Several(Vec<Definition>),
    Nothing,
}

/// What ALTER TABLE, CREATE INDEX or DROP INDEX makes of a table.
#[derive(Debug)]
pub struct TableChange {
    pub name: TableName,
    pub old: Declaration,
    pub new: Declaration,
    pub columns: Vec<ColumnChange>,
    pub outside_rows: Option<OutsideRows>,
}

/// What becomes of the rows that a change leaves without a partition.
#[derive(Debug)]
pub enum OutsideRows {
    Delete,
    MoveTo(TableName),
}

/// A table or a view, as HELP tells it.
pub struct Described {
    pub name: TableName,
    pub is_view: bool,
    pub declaration: Declaration,
}

/// `text` is the whole statement, which a view keeps.
pub fn definition(
    written: &ast::Definition,
    text: &str,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Definition> {
    Definer { catalog, session }.definition(written, text)
}

/// What SHOW TABLE or SHOW VIEW returns.
pub fn show(
    written: &ast::TableName,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<String> {
    let definer = Definer { catalog, session };
    match definer.existing(written)? {
        (name, Lookup::Table(table)) => Ok(definer.declaration(&table)?.show(&name)),
        (_, Lookup::View(view)) => Ok(format!("{};", view.definition)),
        (name, _) => Err(super::unseen_table(&name, written.span())),
    }
}

pub fn describe(
    written: &ast::TableName,
    catalog: &dyn Catalog,
    session: &SessionState,
) -> Result<Described> {
    let definer = Definer { catalog, session };
    let (name, found) = definer.existing(written)?;
    if let Lookup::Table(table) = found {
        let is_view = table.origin == Origin::ForeignView;
        return Ok(Described { name, is_view, declaration: definer.declaration(&table)? });
    }
    let fields = super::query(&ast::Query::all_of(written.clone()), catalog, session)?.columns;
    let columns = fields.into_iter().map(|field| DeclaredColumn::new(field.name, field.value_type));
    let declaration = Declaration::new(TableKind::Multiset, columns.collect());
    Ok(Described { name, is_view: true, declaration })
}

struct Definer<'a> {
    catalog: &'a dyn Catalog,
    session: &'a SessionState,
}

impl Definer<'_> {
    fn definition(&self, written: &ast::Definition, text: &str) -> Result<Definition> {
        use ast::Definition as Written;

        match written {
            Written::CreateTable(table) => self.create_table(table),
            Written::CreateView(view) => self.create_view(view, text),
            Written::AlterTable { table, alterations } => self.alter_table(table, alterations),
            Written::CreateIndex { table, indexes } => self.create_indexes(table, indexes),
            Written::DropIndex { table, name, columns } => {
                self.drop_index(table, name.as_ref(), columns)
            }
            Written::DropTable(name) => self.drop(name, Kind::Table),
            Written::DropTemporary(name) => self.drop_temporary(name),
            Written::CreateErrorTable { name, table } => {
                self.create_error_table(name.as_ref(), table)
            }
            Written::DropErrorTable(table) => self.drop_error_table(table),
            Written::DropView(name) => self.drop(name, Kind::View),
            Written::RenameTable { from, to } => self.rename(from, to, Kind::Table),
            Written::RenameView { from, to } => self.rename(from, to, Kind::View),
            Written::CreateDatabase(name, declared) => self.create_database(name, declared),
            Written::DropDatabase(name) if name.is(TableName::DEFAULT_DATABASE) => {
                let message = format!("DuckDB needs database `{}`", name.text);
                Err(invalid(
                    message,
                    number::NO_ACCESS,
                    name.span,
                    "empty it with DELETE DATABASE instead",
                ))
            }
            Written::DropDatabase(name) => self.drop_database(name),
            Written::EmptyDatabase(name) => self.empty_database(name),
            Written::Comment { target, text } => self.comment(target, text),
            Written::Routine(change) => self.change_routine(change),
            Written::ReleaseLoad(table) => {
                self.existing(table).map(|(name, _)| Definition::ReleaseLoad(name))
            }
            Written::NoEffect { table: Some(table) } => {
                self.existing(table).map(|_| Definition::Nothing)
            }
            Written::NoEffect { table: None } => Ok(Definition::Nothing),
        }
    }
}

/// A definition that contradicts itself or the table that it changes.
fn invalid(message: impl Into<String>, code: u16, span: Span, help: &str) -> Diagnostic {
    let error = Diagnostic::error(&codes::INVALID_DEFINITION, message);
    error.database_code(code).label(span, "here").help(help)
}
