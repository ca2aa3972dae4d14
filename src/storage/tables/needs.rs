//! The locks that a change to a table, or to its definition, needs on a lake.

use super::databases;
use super::listing::Listing;
use super::read::LiveCatalog;
use crate::diagnostic::Result;
use crate::sql::bind::{Change, Definition, FromItem, OutsideRows, Verb};
use crate::sql::catalog::{Catalog, DatabaseLookup, Declaration, Lookup, Table, TableName};
use crate::storage::Database;
use crate::storage::lake::{Need, conflict};

pub fn needs_of_change(change: &Change) -> Vec<Need> {
    let is_target = |source: &FromItem| matches!(source, FromItem::Table { table, .. } if table.name == change.table.name);
    let reads_target = change.insert.iter().any(|it| it.rows.sources().into_iter().any(is_target));
    let only_inserts = matches!(change.verb, Verb::Insert | Verb::InsertSelect) && !reads_target;
    let mut needs = Need::table(&change.table, only_inserts);
    needs.extend(change.log.iter().map(|log| Need::write(&log.table.name)));
    needs.extend(change.otherwise.iter().flat_map(|insert| needs_of_change(insert)));
    needs
}

pub fn needs_of_definition(database: &Database, definition: &Definition) -> Result<Vec<Need>> {
    let catalog = LiveCatalog::new(database);
    let parents = |declaration: &Declaration| {
        let enforced = declaration.references.iter().filter(|reference| reference.enforced);
        enforced.map(|reference| Need::read(&reference.parent)).collect::<Vec<_>>()
    };
    Ok(match definition {
        Definition::CreateTable { name, declaration, .. } => {
            [needs_to_create(database, name)?, parents(declaration)].concat()
        }
        Definition::CreateView { name, .. } => needs_to_create(database, name)?,
        Definition::AlterTable(change) => {
            let mut needs = [with_children(&catalog, &change.name)?, parents(&change.new)].concat();
            if let Some(OutsideRows::MoveTo(table)) = &change.outside_rows {
                needs.push(Need::write(table));
            }
            needs
        }
        Definition::Rename { from, to } => {
            [with_children(&catalog, from)?, vec![Need::write(to)]].concat()
        }
        Definition::Drop(name)
        | Definition::ReleaseLoad(name)
        | Definition::Comment { object: name, .. } => vec![Need::write(name)],
        Definition::CreateDatabase(name, _)
        | Definition::DropDatabase(name)
        | Definition::DatabaseComment { name, .. } => vec![Need::database(name)],
        Definition::EmptyDatabase(name) => {
            let DatabaseLookup::Found(tables) = catalog.find_database(name)? else {
                return Ok(Vec::new());
            };
            let routines = catalog.routine_names(name)?;
            tables.iter().map(Need::write).chain(routines.iter().map(Need::routine)).collect()
        }
        Definition::Routines(changes) => {
            let names = || changes.iter().map(|(name, _)| name);
            names().map(Need::routine).chain(new_databases(database, names())?).collect()
        }
        Definition::Several(definitions) => {
            let needs = definitions.iter().map(|it| needs_of_definition(database, it));
            needs.collect::<Result<Vec<_>>>()?.concat()
        }
        Definition::Empty(_) | Definition::Nothing => Vec::new(),
    })
}

pub fn needs_to_create(database: &Database, name: &TableName) -> Result<Vec<Need>> {
    Ok([new_databases(database, [name])?, vec![Need::write(name)]].concat())
}

/// A database comes with its first table, and two jobs may each bring one.
pub fn new_databases<'a>(
    database: &Database,
    tables: impl IntoIterator<Item = &'a TableName>,
) -> Result<Vec<Need>> {
    let mut needs = Vec::new();
    for name in tables.into_iter().filter(|name| database.is_lake() && !name.is_volatile()) {
        let is_listed = Listing::of(database)?.has_schema(&name.database);
        if !is_listed && !databases::exists(database, &name.database)? {
            needs.push(Need::database(&name.database));
        }
    }
    Ok(needs)
}

/// A child's definition names its parent, and the parent's columns.
fn with_children(catalog: &LiveCatalog<'_>, name: &TableName) -> Result<Vec<Need>> {
    let mut needs = vec![Need::write(name)];
    if let Lookup::Table(table) = catalog.find(name)? {
        needs.extend(table.foreign_keys.iter().map(|key| Need::write(&key.child)));
    }
    Ok(needs)
}

/// For a statement that is kept from one transaction to the next.
pub fn check_still_bound(database: &Database, bound: &Table) -> Result<()> {
    if !database.is_lake() || bound.name.is_volatile() {
        return Ok(());
    }
    match LiveCatalog::new(database).find(&bound.name)? {
        Lookup::Table(found) if std::ptr::eq(&*found, bound) || *found == *bound => Ok(()),
        _ => Err(conflict(format!("another process has altered or dropped `{}`", bound.name))),
    }
}
