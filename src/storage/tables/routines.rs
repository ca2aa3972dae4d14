//! Macros, procedures and functions, of which DuckDB knows nothing.

use std::sync::Arc;

use super::entry::{Entry, Kind};
use super::listing::Listing;
use super::write::ensure_schema;
use crate::diagnostic::Result;
use crate::sql::catalog::{DeclaredRoutine, RoutineLookup, TableName};
use crate::storage::Database;

/// Makes `all` the routines of this name. With none, the name is free again.
pub fn save_routines(
    database: &Database,
    name: &TableName,
    all: &[DeclaredRoutine],
    now: Option<i64>,
) -> Result<()> {
    let old = Listing::of(database)?.entry(Kind::Routine, name);
    if !all.is_empty() {
        ensure_schema(database, name)?;
        let new = Entry::new(Kind::Routine, name, &all, now)?.replace(database, old.as_deref())?;
        Listing::changing(database)?.put_entry(new);
    } else if let Some(old) = old {
        old.delete(database)?;
        Listing::changing(database)?.remove_entry(&old);
    }
    Ok(())
}

pub(super) fn find(database: &Database, name: &TableName) -> Result<RoutineLookup> {
    let entry = Listing::of(database)?.entry(Kind::Routine, name);
    let all: Vec<DeclaredRoutine> = entry.map_or(Ok(Vec::new()), |entry| entry.definition())?;
    Ok(if all.is_empty() { RoutineLookup::Missing } else { RoutineLookup::Found(all.into()) })
}

pub fn routine_names(database: &Database, within: Option<&str>) -> Result<Vec<TableName>> {
    Ok(entries(database, within)?.iter().map(|entry| entry.name.clone()).collect())
}

/// Those of one database or of all, in the order of their names.
pub(super) fn entries(database: &Database, within: Option<&str>) -> Result<Vec<Arc<Entry>>> {
    let mut entries = Listing::of(database)?.entries_of(Kind::Routine);
    entries
        .retain(|entry| within.is_none_or(|name| name.eq_ignore_ascii_case(&entry.name.database)));
    entries.sort_by_cached_key(|entry| entry.name.quoted().to_ascii_lowercase());
    Ok(entries)
}
