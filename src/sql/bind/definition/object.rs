//! Whether a name is free, and what it stands for: DROP, RENAME and COMMENT.

use super::{Definer, Definition, invalid};
use crate::diagnostic::{Diagnostic, Result, Span, number};
use crate::sql::bind::from::locate;
use crate::sql::bind::{codes, missing_table};
use crate::sql::catalog::{
    Declaration, Lookup, Origin, RoutineLookup, Table, TableName, is_reserved,
};
use crate::sql::syntax::ast;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Table,
    View,
}

impl Kind {
    pub(super) fn of(found: &Lookup) -> Option<Self> {
        match found {
            Lookup::Table(table) if table.origin != Origin::ForeignView => Some(Kind::Table),
            Lookup::Table(_) | Lookup::View(_) => Some(Kind::View),
            Lookup::Missing | Lookup::Unknown => None,
        }
    }
}

pub(super) fn changeable(database: &str, span: Span) -> Result<()> {
    if !is_reserved(database) {
        return Ok(());
    }
    let message = format!("database `{database}` belongs to the system and cannot be changed");
    Err(invalid(message, number::NO_ACCESS, span, "use a database of your own"))
}

impl Definer<'_> {
    pub(super) fn resolve(&self, written: &ast::TableName) -> TableName {
        written.resolve(&self.session.default_database)
    }

    pub(super) fn locate(&self, written: &ast::TableName) -> Result<TableName> {
        locate(written, self.catalog, &self.session.default_database)
    }

    /// Anything but `Lookup::Missing`.
    pub(super) fn existing(&self, written: &ast::TableName) -> Result<(TableName, Lookup)> {
        let name = self.locate(written)?;
        match self.catalog.find(&name)? {
            Lookup::Missing => Err(missing_table(&name, written.span())),
            found => Ok((name, found)),
        }
    }

    /// An object that the statement may change, and that is of this kind as far as anyone can tell.
    pub(super) fn subject(
        &self,
        written: &ast::TableName,
        kind: Kind,
    ) -> Result<(TableName, Lookup)> {
        let (name, found) = self.existing(written)?;
        changeable(&self.resolve(written).database, written.span())?;
        let (message, code, help) = match (kind, Kind::of(&found)) {
            (Kind::Table, Some(Kind::View)) => {
                ("is not a table", number::NOT_A_TABLE, "it is a view")
            }
            (Kind::View, Some(Kind::Table)) => {
                ("is not a view", number::NOT_A_VIEW, "it is a table")
            }
            _ => return Ok((name, found)),
        };
        Err(invalid(format!("'{name}' {message}"), code, written.span(), help))
    }

    pub(super) fn check_free(&self, name: &TableName, span: Span) -> Result<()> {
        changeable(&name.database, span)?;
        if let RoutineLookup::Found(all) = self.catalog.routine(name)? {
            return Err(super::routine::routine_exists(all[0].kind, name, span));
        }
        let volatile = TableName::volatile(&name.name);
        let temporary = self.catalog.declaration(&volatile)?.and_then(|it| it.temporary);
        if temporary.is_some_and(|it| it.database.eq_ignore_ascii_case(&name.database)) {
            self.check_unused(&volatile, span)?;
        }
        self.check_unused(name, span)
    }

    pub(super) fn check_unused(&self, name: &TableName, span: Span) -> Result<()> {
        let (noun, code) = match Kind::of(&self.catalog.find(name)?) {
            Some(Kind::Table) => ("Table", number::TABLE_EXISTS),
            Some(Kind::View) => ("View", number::VIEW_EXISTS),
            None => return Ok(()),
        };
        Err(Diagnostic::error(&codes::OBJECT_EXISTS, format!("{noun} '{name}' already exists"))
            .database_code(code)
            .label(span, "this name is taken")
            .help(format!("drop it first, or put '{code}' in ErrorList to keep it")))
    }

    pub(super) fn declaration(&self, table: &Table) -> Result<Declaration> {
        Ok(self.catalog.declaration(&table.name)?.unwrap_or_else(|| Declaration::of(table)))
    }

    pub(super) fn drop(&self, written: &ast::TableName, kind: Kind) -> Result<Definition> {
        let (name, found) = self.subject(written, kind)?;
        if let Lookup::Table(table) = found
            && let Some(key) = table.foreign_keys.iter().find(|key| key.child != name)
        {
            let message = format!("`{}` has a foreign key that refers to `{name}`", key.child);
            return Err(invalid(
                message,
                number::TABLE_IS_REFERENCED,
                written.span(),
                "drop that table first",
            ));
        }
        Ok(Definition::Drop(name))
    }

    pub(super) fn drop_temporary(&self, written: &ast::TableName) -> Result<Definition> {
        let (name, found) = self.subject(written, Kind::Table)?;
        let temporary = self.catalog.declaration(&name)?.and_then(|it| it.temporary);
        if matches!(found, Lookup::Table(_)) && temporary.is_none_or(|it| it.volatile) {
            let message = format!("`{name}` is no global temporary table");
            return Err(invalid(
                message,
                number::NOT_A_TABLE,
                written.span(),
                "leave out TEMPORARY",
            ));
        }
        Ok(Definition::Empty(name))
    }

    pub(super) fn rename(
        &self,
        old: &ast::TableName,
        new: &ast::TableName,
        kind: Kind,
    ) -> Result<Definition> {
        let (from, _) = self.subject(old, kind)?;
        let to = new.resolve(&from.database);
        if !to.database.eq_ignore_ascii_case(&from.database) {
            let help = "copy it with CREATE TABLE .. AS .. WITH DATA, and drop the old one";
            let message = "RENAME cannot move an object to another database";
            return Err(invalid(message, number::SYNTAX_ERROR, new.span(), help));
        }
        if to.is_volatile() {
            self.check_unused(&to, new.span())?
        } else {
            self.check_free(&to, new.span())?
        }
        Ok(Definition::Rename { from, to })
    }

    pub(super) fn comment(&self, target: &ast::CommentTarget, text: &str) -> Result<Definition> {
        let (written, column) = match target {
            ast::CommentTarget::Database(name) => {
                changeable(&name.text, name.span)?;
                return Ok(Definition::DatabaseComment {
                    name: name.text.clone(),
                    text: text.to_owned(),
                });
            }
            ast::CommentTarget::Table(table) => (table, None),
            ast::CommentTarget::Column { table, column } => (table, Some(column)),
        };
        let (object, found) = self.existing(written)?;
        changeable(&self.resolve(written).database, written.span())?;
        if let (Lookup::Table(table), Some(column)) = (found, column) {
            Declaration::of(&table).position_of(column)?;
        }
        let column = column.map(|column| column.text.clone());
        Ok(Definition::Comment { object, column, text: text.to_owned() })
    }
}
