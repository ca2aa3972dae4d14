//! CREATE TABLE.

use super::column::check_names;
use super::{Definer, Definition, invalid};
use crate::diagnostic::{Result, number};
use crate::sql::bind::from::rename;
use crate::sql::bind::statement::query_for;
use crate::sql::bind::unseen_table;
use crate::sql::catalog::{
    Declaration, DeclaredColumn, DeclaredIndex, KeyConstraint, Lookup, Origin, Table, TableKind,
    TableName, Temporary,
};
use crate::sql::syntax::ast;

impl Definer<'_> {
    pub(super) fn create_table(&self, written: &ast::CreateTable) -> Result<Definition> {
        let mut name = self.resolve(&written.name);
        self.check_free(&name, written.name.span())?;
        let temporary = temporary(written.lifetime, name.database.clone());
        if temporary.as_ref().is_some_and(|temporary| temporary.volatile) {
            name = TableName::volatile(name.name);
            self.check_unused(&name, written.name.span())?;
        }
        let names = written.columns.iter().map(|column| &column.name);
        check_names(names.map(|name| (name.text.as_str(), name.span)))?;
        let (mut declaration, copies_indexes) = match &written.source {
            Some(source) => self.copied(source, written)?,
            None => {
                let columns = written.columns.iter().map(|column| self.new_column(column));
                (Declaration::new(self.usual_kind(), columns.collect::<Result<_>>()?), false)
            }
        };
        if let Some(ast::PrimaryIndex::On(index)) = &written.primary_index {
            declaration.indexes.push(declaration.index(index, true)?);
        }
        for index in &written.indexes {
            declaration.indexes.push(declaration.index(index, false)?);
        }
        self.add_constraints(&name, &mut declaration, &written.constraints)?;
        if written.primary_index.is_none() && !copies_indexes {
            choose_primary_index(&mut declaration);
        }
        declaration.kind = kind(written, &declaration)?;
        declaration.temporary = temporary;
        if let Some(partitioning) = &written.partitioning {
            self.partition(&name, &mut declaration, partitioning)?;
        }
        let fill = written.source.as_ref().filter(|_| written.with_data);
        let fill = fill.map(|source| insert_into(&written.name, source));
        Ok(Definition::CreateTable { name, declaration: Box::new(declaration), fill })
    }

    fn usual_kind(&self) -> TableKind {
        if self.session.settings.ansi { TableKind::Multiset } else { TableKind::Set }
    }

    /// What AS gives the new table, and whether that includes the indexes.
    fn copied(
        &self,
        source: &ast::TableSource,
        written: &ast::CreateTable,
    ) -> Result<(Declaration, bool)> {
        let table = match source {
            ast::TableSource::Table(name) => match self.existing(name)? {
                (_, Lookup::Table(table)) if table.origin != Origin::ForeignView => Some(table),
                (unseen, Lookup::Unknown) => return Err(unseen_table(&unseen, name.span())),
                _ => None,
            },
            ast::TableSource::Query(_) => None,
        };
        let mut declaration = match &table {
            Some(table) => self.copy_of(table)?,
            None => {
                let fields =
                    query_for(&written.name, &rows_of(source), self.catalog, self.session)?.columns;
                let columns = fields
                    .into_iter()
                    .map(|field| DeclaredColumn::new(field.name, field.value_type));
                Declaration::new(self.usual_kind(), columns.collect())
            }
        };
        let mut names: Vec<_> = declaration.columns.iter().map(|old| old.name.clone()).collect();
        let listed: Vec<_> = written.columns.iter().map(|column| column.name.clone()).collect();
        rename(names.iter_mut(), &listed)?;
        check_names(names.iter().map(|name| (name.as_str(), written.name.span())))?;
        declaration.rename_columns(&names);
        for (column, stated) in declaration.columns.iter_mut().zip(&written.columns) {
            let foreign_type = column.foreign_type.take().filter(|_| stated.phrase.data.is_none());
            column.collation.take_if(|_| stated.phrase.data.is_some());
            *column = self.column(stated, DeclaredColumn { foreign_type, ..column.clone() })?;
        }
        let copies_indexes =
            table.is_some() && written.primary_index.is_none() && written.indexes.is_empty();
        if !copies_indexes {
            declaration.indexes.clear();
            declaration.partitioning = None;
        }
        Ok((declaration, copies_indexes))
    }

    /// Teradata copies neither references nor an identity.
    fn copy_of(&self, table: &Table) -> Result<Declaration> {
        let mut declaration = self.declaration(table)?;
        declaration.references.clear();
        declaration.error_table = None;
        for column in declaration.columns.iter_mut().filter(|column| column.sequence().is_some()) {
            (column.default, column.duckdb_default) = (None, None);
        }
        Ok(declaration)
    }
}

/// The PRIMARY KEY, else the first UNIQUE, else the first column.
fn choose_primary_index(declaration: &mut Declaration) {
    let key = [KeyConstraint::PrimaryKey, KeyConstraint::Unique].into_iter().find_map(|wanted| {
        declaration.indexes.iter().position(|index| index.constraint == Some(wanted))
    });
    match key {
        Some(position) => declaration.indexes[position].primary = true,
        None => declaration.indexes.push(DeclaredIndex {
            name: None,
            columns: declaration.columns.iter().take(1).map(|first| first.name.clone()).collect(),
            primary: true,
            unique: false,
            constraint: None,
        }),
    }
}

fn kind(written: &ast::CreateTable, declaration: &Declaration) -> Result<TableKind> {
    match (written.kind, declaration.primary_index()) {
        (Some(TableKind::Set), None) => Err(invalid(
            "a table with no primary index cannot be SET",
            number::SYNTAX_ERROR,
            written.name.span(),
            "write MULTISET, or give it a PRIMARY INDEX",
        )),
        (_, None) => Ok(TableKind::Multiset),
        (stated, Some(_)) => Ok(stated.unwrap_or(declaration.kind)),
    }
}

fn temporary(lifetime: ast::Lifetime, database: String) -> Option<Temporary> {
    match lifetime {
        ast::Lifetime::Permanent => None,
        ast::Lifetime::Volatile { preserve_rows } => {
            Some(Temporary { volatile: true, preserve_rows, database })
        }
        ast::Lifetime::GlobalTemporary { preserve_rows } => {
            Some(Temporary { volatile: false, preserve_rows, database })
        }
    }
}

fn rows_of(source: &ast::TableSource) -> Box<ast::Query> {
    match source {
        ast::TableSource::Query(query) => query.clone(),
        ast::TableSource::Table(name) => Box::new(ast::Query::all_of(name.clone())),
    }
}

fn insert_into(table: &ast::TableName, source: &ast::TableSource) -> ast::Statement {
    let (source, span) = (ast::InsertSource::Query(rows_of(source)), table.span());
    let insert =
        ast::Insert { table: table.clone(), columns: Vec::new(), source, error_limit: None, span };
    ast::Statement { kind: ast::StatementKind::Insert(Box::new(insert)), text: String::new(), span }
}
