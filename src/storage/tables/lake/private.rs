//! The rows of a global temporary table, which no other session may see.
//!
//! The table in the lake stays empty, and tells what the table is. A connection that uses it keeps
//! its rows in a temporary table.

use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostic::Result;
use crate::sql::catalog::{Declaration, TableName};
use crate::storage::tables::definition;
use crate::storage::tables::listing::Listing;
use crate::storage::tables::object::Object;
use crate::storage::{Database, emit};

/// The table's name with the place of its rows, which is made if it is not there.
pub fn open_rows(
    database: &Database,
    object: &Object,
    declaration: &Declaration,
) -> Result<TableName> {
    let rows = place(object, declaration);
    if !Listing::of(database)?.has_temporary(&rows) {
        let columns: Vec<_> = declaration.columns.iter().map(definition::column).collect();
        database.execute(&format!(
            "CREATE TEMP TABLE {} ({})",
            emit::table(&rows),
            columns.join(", ")
        ))?;
        Listing::changing(database)?.put_temporary(&rows);
        database.has_private_tables.set(true);
    }
    Ok(TableName { rows_in: Some(rows.name.into()), ..object.name.clone() })
}

/// Where the rows of a temporary table are, if it can have any.
pub fn rows_of(database: &Database, object: &Object) -> Result<Option<TableName>> {
    if !object.temporary || !object.in_lake {
        return Ok(Some(object.name.clone()));
    }
    let Some(declaration) = object.declaration()? else { return Ok(None) };
    let rows = place(object, &declaration);
    Ok(Listing::of(database)?.has_temporary(&rows).then_some(rows))
}

pub fn drop_rows(database: &Database, object: &Object) -> Result<()> {
    if let Some(rows) = rows_of(database, object)?.filter(|rows| *rows != object.name) {
        database.execute(&format!("DROP TABLE {}", emit::table(&rows)))?;
        Listing::changing(database)?.remove_temporary(&rows);
    }
    Ok(())
}

/// It outlasts a RENAME, but no change to the columns.
fn place(object: &Object, declaration: &Declaration) -> TableName {
    let id = object.entry.as_ref().map_or("", |entry| &entry.id);
    let columns =
        declaration.columns.iter().map(|it| format!("{} {}", it.name, it.value_type.data));
    let layout = xxh3_64(columns.collect::<String>().as_bytes());
    TableName::volatile(format!("pintail_rows_{id}_{layout:016x}"))
}
