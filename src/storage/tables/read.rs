//! Looks tables and views up.

use std::sync::Arc;

use super::columns::{StoredColumn, reconciled};
use super::constraints::add_constraints;
use super::listing::Listing;
use super::object::Object;
use super::parents::{answers_to, follow_renames};
use super::{databases, dictionary, lake, routines};
use crate::diagnostic::Result;
use crate::sql::catalog::{
    Catalog, Column, ColumnDefault, DatabaseLookup, Declaration, Lookup, Origin, RoutineLookup,
    STATE_SCHEMA, SystemView, Table, TableName,
};
use crate::storage::Database;

/// The database as it is at each lookup.
pub struct LiveCatalog<'a> {
    database: &'a Database,
}

impl Catalog for LiveCatalog<'_> {
    fn find_database(&self, name: &str) -> Result<DatabaseLookup> {
        if !databases::exists(self.database, name)? {
            return Ok(DatabaseLookup::Missing);
        }
        let objects = databases::contents(self.database, name)?;
        Ok(DatabaseLookup::Found(objects.iter().map(|object| object.name.clone()).collect()))
    }

    fn find(&self, name: &TableName) -> Result<Lookup> {
        if let Some(view) = SystemView::named(name) {
            return dictionary::find(self.database, view, name);
        }
        if let Some(found) = self.database.listing().found.get(name) {
            return Ok(found.clone());
        }
        let Some(object) = Object::find(self.database, name)? else { return Ok(Lookup::Missing) };
        let found = match object.view()? {
            Some(view) => Lookup::View(Arc::new(view)),
            None => Lookup::Table(Arc::new(self.table(&object)?)),
        };
        if !name.database.eq_ignore_ascii_case(STATE_SCHEMA) {
            self.database.listing().found.insert(name.clone(), found.clone());
        }
        Ok(found)
    }

    fn routine(&self, name: &TableName) -> Result<RoutineLookup> {
        routines::find(self.database, name)
    }

    fn routine_names(&self, database: &str) -> Result<Vec<TableName>> {
        routines::routine_names(self.database, Some(database))
    }

    fn declaration(&self, name: &TableName) -> Result<Option<Declaration>> {
        let object = Object::find(self.database, name)?;
        let declared = object.filter(|object| object.entry.is_some() && !object.is_view);
        declared.map(|it| self.declared(&it, &StoredColumn::all(self.database, &it)?)).transpose()
    }
}

impl<'a> LiveCatalog<'a> {
    pub fn new(database: &'a Database) -> Self {
        Self { database }
    }

    fn declared(&self, object: &Object, stored: &[StoredColumn]) -> Result<Declaration> {
        let mut declaration = reconciled(object, stored)?;
        follow_renames(self.database, &mut declaration)?;
        Ok(declaration)
    }

    fn table(&self, object: &Object) -> Result<Table> {
        let stored = StoredColumn::all(self.database, object)?;
        let declaration = self.declared(object, &stored)?;
        let mut table = declaration.table(&object.name);
        if object.in_lake {
            lake::place(self.database, object, &declaration, &stored, &mut table)?;
        }
        table.origin = match object.entry {
            Some(_) => Origin::Teradata,
            None if object.is_view => Origin::ForeignView,
            None => Origin::Foreign,
        };
        for (column, stored) in
            table.columns.iter_mut().zip(stored).filter(|(_, stored)| stored.generated)
        {
            column.default = stored.default.map(ColumnDefault::Generated);
        }
        add_constraints(self.database, object, &mut table)?;
        table.updated_in_place = object.indexed
            || object.triggered
            || table.origin == Origin::Foreign
                && !object.in_lake
                && table.columns.iter().any(Column::changes_when_read);

        let children = Listing::of(self.database)?.children_of(object);
        for child in children {
            let saved = child.declaration()?.map_or(Vec::new(), |saved| saved.references);
            if saved.iter().any(|reference| answers_to(object, &reference.parent)) {
                let references =
                    self.declaration(&child.name)?.into_iter().flat_map(|it| it.references);
                let inbound = references.filter(|reference| reference.parent == object.name);
                table.foreign_keys.extend(inbound.filter_map(|it| it.foreign_key(&child.name)));
            }
        }
        Ok(table)
    }
}
