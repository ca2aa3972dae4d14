//! Keeps a REFERENCES pointed at its parent when another client renames that or its columns.

use super::columns::StoredColumn;
use super::listing::Listing;
use super::object::Object;
use crate::diagnostic::Result;
use crate::sql::catalog::{Declaration, TableName};
use crate::storage::Database;

/// Whether the table has this name, or had it when Pintail last changed it.
pub fn answers_to(table: &Object, name: &TableName) -> bool {
    !table.is_view
        && (table.name == *name || table.entry.as_ref().is_some_and(|it| it.name == *name))
}

/// Replaces each name that is gone with the one that its table or column has now.
pub fn follow_renames(database: &Database, declaration: &mut Declaration) -> Result<()> {
    for reference in &mut declaration.references {
        let present = Listing::of(database)?.get(&reference.parent);
        let parent = match present {
            None => Listing::of(database)?.those(|it| answers_to(it, &reference.parent)).pop(),
            present => present,
        };
        let Some(parent) = parent else { continue };
        let stored = StoredColumn::all(database, &parent)?;
        reference.parent = parent.name.clone();
        for name in &mut reference.parent_columns {
            let is_it = |other: &str| other.eq_ignore_ascii_case(name);
            let was_it =
                |it: &&StoredColumn| it.mark.as_ref().is_some_and(|mark| is_it(&mark.name));
            let is_gone = !stored.iter().any(|column| is_it(&column.name));
            if let Some(column) = stored.iter().find(was_it).filter(|_| is_gone) {
                name.clone_from(&column.name);
            }
        }
    }
    Ok(())
}
