//! CREATE ERROR TABLE and DROP ERROR TABLE.

use std::sync::Arc;

use super::column::check_names;
use super::object::Kind;
use super::{Definer, Definition, TableChange, invalid};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::bind::{codes, unseen_table};
use crate::sql::catalog::{
    Catalog, Declaration, DeclaredColumn, LOGGED_REQUEST, Lookup, Table, TableKind, TableName,
    error_log_columns,
};
use crate::sql::syntax::ast;

/// The error table of `table`.
pub(in crate::sql::bind) fn error_table(
    table: &TableName,
    catalog: &dyn Catalog,
) -> Result<Arc<Table>> {
    let name = catalog.declaration(table)?.and_then(|it| it.error_table);
    match name.map(|name| catalog.find(&name)).transpose()? {
        Some(Lookup::Table(found)) if found.column_named(LOGGED_REQUEST).is_some() => Ok(found),
        _ => Err(Diagnostic::error(&codes::MISSING_TABLE, format!("`{table}` has no error table"))
            .database_code(number::NO_SUCH_OBJECT)
            .help(format!("make one with CREATE ERROR TABLE FOR {table}"))),
    }
}

impl Definer<'_> {
    pub(super) fn create_error_table(
        &self,
        name: Option<&ast::TableName>,
        written: &ast::TableName,
    ) -> Result<Definition> {
        let (table, found) = self.subject(written, Kind::Table)?;
        let Lookup::Table(found) = found else { return Err(unseen_table(&table, written.span())) };
        let old = self.declaration(&found)?;
        if old.temporary.is_some() {
            let help = "log the errors of a permanent table";
            return Err(invalid(
                "a temporary table has no error table",
                number::SYNTAX_ERROR,
                written.span(),
                help,
            ));
        }
        let usual = || TableName::new(&table.database, format!("ET_{}", table.name));
        let (span, name) =
            (name.unwrap_or(written).span(), name.map_or_else(usual, |name| self.resolve(name)));
        if let Ok(other) = error_table(&table, self.catalog) {
            self.check_unused(&other.name, span)?;
        }
        self.check_free(&name, span)?;
        let copied = old
            .columns
            .iter()
            .map(|column| DeclaredColumn::new(&column.name, column.value_type.clone()));
        let declaration =
            Declaration::new(TableKind::Multiset, copied.chain(error_log_columns()).collect());
        check_names(declaration.columns.iter().map(|column| (column.name.as_str(), span)))?;
        let new = Declaration { error_table: Some(name.clone()), ..old.clone() };
        let link = TableChange { name: table, old, new, columns: Vec::new(), outside_rows: None };
        Ok(Definition::Several(vec![
            Definition::CreateTable { name, declaration: Box::new(declaration), fill: None },
            Definition::AlterTable(Box::new(link)),
        ]))
    }

    pub(super) fn drop_error_table(&self, written: &ast::TableName) -> Result<Definition> {
        match self.subject(written, Kind::Table)? {
            (table, Lookup::Table(_)) => {
                Ok(Definition::Drop(error_table(&table, self.catalog)?.name.clone()))
            }
            (table, _) => Err(unseen_table(&table, written.span())),
        }
    }
}
