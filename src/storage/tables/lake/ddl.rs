//! Runs DDL so that a lake changes no text in it. On a file it just runs.

use super::{TEXT, has, is_kept_as_text, rebuild, takes_default};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::{DeclaredColumn, TableName};
use crate::storage::Database;
use crate::storage::emit::{self, identifier};
use crate::storage::tables::codes::RESERVED_TEXT;
use crate::storage::tables::definition::{self, column_type};
use crate::storage::tables::mark::marked_default;
use crate::storage::tables::object::Object;
use crate::value::{Fault, reserved_word};

/// Runs DDL for the object `name`, unless a lake would change some text in it.
pub fn define(database: &Database, name: &TableName, sql: &str) -> Result<()> {
    if let Some(word) = has(database, name).then(|| reserved_word(sql)).flatten() {
        return Err(reserved(format!("store `{word}` in a name, a comment or a default")));
    }
    database.execute(sql).map(drop)
}

/// Without an `id`, nothing is marked.
pub fn create_table(
    database: &Database,
    name: &TableName,
    id: &str,
    columns: &[DeclaredColumn],
) -> Result<()> {
    // DuckLake adds columns of such names to the files that it rewrites.
    let is_taken =
        |it: &&DeclaredColumn| it.name.to_ascii_lowercase().starts_with("_ducklake_internal_");
    if let Some(column) = columns.iter().find(is_taken) {
        return Err(reserved(format!("have a column named `{}`", column.name)));
    }
    let columns = columns.iter().map(as_stored).map(|declared| {
        let (value, stored) = (declared.duckdb_default.as_deref(), column_type(&declared));
        let duckdb_default = match id {
            _ if !takes_default(&stored) => None,
            // DuckLake would take a bare 'NULL' for NULL.
            "" => value.map(|value| format!("CAST({value} AS {stored})")),
            _ => Some(marked_default(id, &declared.name, value)),
        };
        let not_null = if declared.not_null { " NOT NULL" } else { "" };
        definition::column(&DeclaredColumn { duckdb_default, ..declared }) + not_null
    });
    let columns = columns.collect::<Vec<_>>().join(", ");
    define(database, name, &format!("CREATE TABLE {} ({columns})", emit::table(name)))
}

fn reserved(act: String) -> Diagnostic {
    Diagnostic::error(&RESERVED_TEXT, format!("a lake cannot {act}"))
        .database_code(Fault::Reserved.code())
        .help("DuckLake keeps that word for itself; spell it in another way")
}

/// Like `define`, for a COMMENT or an ALTER.
pub fn alter(database: &Database, name: &TableName, sql: &str) -> Result<()> {
    if has(database, name) {
        database.altered().insert(name.clone());
    }
    define(database, name, sql)
}

/// DuckLake lists a table or a view twice if one transaction alters and then renames it, and with such a table no
/// client can read the catalog.
pub fn rename(database: &Database, object: &Object, new: &TableName) -> Result<()> {
    if database.altered().contains(&object.name) {
        return rebuild::rename_by_copy(database, object, new);
    }
    define(database, new, &format!("ALTER {} RENAME TO {}", object.sql(), identifier(&new.name)))
}

/// The column with the type that a lake gives it.
fn as_stored(column: &DeclaredColumn) -> DeclaredColumn {
    let text = is_kept_as_text(&column.value_type.data).then(|| TEXT.to_owned());
    DeclaredColumn { foreign_type: column.foreign_type.clone().or(text), ..column.clone() }
}
