//! Creates, renames and drops tables, views and databases.

use super::codes::CHANGE_REFUSED;
use super::definition::{self, Blobs};
use super::metadata::Metadata;
use super::object::{Object, StoredIndex};
use super::read::REFERRING;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::{
    Declaration, DeclaredDefault, DeclaredView, Reference, Table, TableName, quoted_list,
};
use crate::storage::emit::{self, identifier, text_literal};
use crate::storage::state::{paused, rejects};
use crate::storage::{CATALOG, Database};

/// Creates a table of the engine's own, such as an error table.
pub fn create_table(database: &Database, table: &Table) -> Result<()> {
    create(database, &table.name, Declaration::of(table), Blobs::Uncompressed)
}

/// Creates the table's schema too, and a new sequence for an identity column.
pub fn create_declared(
    database: &Database,
    name: &TableName,
    declaration: Declaration,
) -> Result<()> {
    create(database, name, declaration, Blobs::Compressed)
}

fn create(
    database: &Database,
    name: &TableName,
    mut declaration: Declaration,
    blobs: Blobs,
) -> Result<()> {
    for column in &mut declaration.columns {
        if let Some(DeclaredDefault::Identity(sequence)) = &mut column.default {
            sequence.name = format!("pintail_identity_{:016x}", fastrand::u64(..));
            database.execute(&definition::create_sequence(sequence))?;
            column.duckdb_default = Some(definition::next_value(sequence));
        }
    }
    let create = definition::create_table(name, &declaration, blobs);
    let comment = Metadata { table: Some(declaration), ..Metadata::default() }.write()?;
    database.execute(&format!(
        "CREATE SCHEMA IF NOT EXISTS {}; {create}; COMMENT ON TABLE {} IS {}",
        definition::schema(&name.database),
        emit::table(name),
        text_literal(&comment)
    ))?;
    Ok(())
}

/// Creates or replaces a view. `query` is what other clients run; Pintail reads the definition.
pub fn create_view(
    database: &Database,
    name: &TableName,
    view: DeclaredView,
    columns: &[String],
    query: &str,
) -> Result<()> {
    let replaced = Object::find(database, name)?.map(|old| old.metadata()).transpose()?;
    let comment = Metadata { view: Some(view), ..replaced.unwrap_or_default() }.write()?;
    database.execute(&format!(
        "CREATE SCHEMA IF NOT EXISTS {schema}; CREATE OR REPLACE VIEW {view} ({}) AS {query}; COMMENT ON VIEW {view} IS {}",
        quoted_list(columns),
        text_literal(&comment),
        schema = definition::schema(&name.database),
        view = emit::table(name),
    ))?;
    Ok(())
}

/// Drops a table or a view, if it is there.
pub fn drop_table(database: &Database, name: &TableName) -> Result<()> {
    drop_objects(database, Object::find(database, name)?.as_slice())
}

/// Drops those of `names` that are tables with no rows.
pub fn drop_empty_tables<'a>(
    database: &Database,
    names: impl IntoIterator<Item = &'a TableName>,
) -> Result<()> {
    let mut empty = Vec::new();
    for table in Object::tables_among(database, names)? {
        if !has_rows(database, &table.name)? {
            empty.push(table);
        }
    }
    drop_objects(database, &empty)
}

pub fn has_rows(database: &Database, name: &TableName) -> Result<bool> {
    Ok(!database.query(&format!("SELECT 1 FROM {} LIMIT 1", emit::table(name)))?.is_empty())
}

fn drop_objects(database: &Database, objects: &[Object]) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    for object in objects {
        database.execute(&format!("DROP {}", object.sql()))?;
        let columns = object.metadata()?.table.map_or(Vec::new(), |table| table.columns);
        for sequence in columns.iter().filter_map(|column| column.sequence()) {
            database.execute(&format!(
                "DROP SEQUENCE IF EXISTS {}",
                definition::sequence_name(sequence)
            ))?;
        }
    }
    let names: Vec<TableName> = objects.iter().map(|object| object.name.clone()).collect();
    paused::release(database, &names)?;
    rejects::tables_dropped(database, &names)
}

/// Renames a table or a view within its database.
pub fn rename(database: &Database, old: &TableName, new: &TableName) -> Result<()> {
    let object = existing(database, old)?;
    let indexes = drop_indexes(database, &object)?;
    database.execute(&format!("ALTER {} RENAME TO {}", object.sql(), identifier(&new.name)))?;
    create_indexes(database, new, &indexes)?;
    change_references(database, old, |reference| reference.parent = new.clone())?;
    paused::table_renamed(database, old, new)?;
    rejects::table_renamed(database, old, new)
}

/// Changes each REFERENCES whose parent is `parent`.
pub(super) fn change_references(
    database: &Database,
    parent: &TableName,
    change: impl Fn(&mut Reference),
) -> Result<()> {
    for child in Object::tables(database, REFERRING)? {
        let mut metadata = child.metadata()?;
        let references = metadata.table.iter_mut().flat_map(|table| &mut table.references);
        references.filter(|reference| reference.parent == *parent).for_each(&change);
        write_metadata(database, &child, &metadata)?;
    }
    Ok(())
}

/// An index of another client's blocks most changes to a table, so it is made again afterwards.
pub(super) fn drop_indexes(database: &Database, object: &Object) -> Result<Vec<StoredIndex>> {
    let indexes = object.indexes(database)?;
    for index in &indexes {
        database.execute(&format!(
            "DROP INDEX {}",
            emit::table(&TableName::new(&object.name.database, &index.name))
        ))?;
    }
    Ok(indexes)
}

pub(super) fn create_indexes(
    database: &Database,
    table: &TableName,
    indexes: &[StoredIndex],
) -> Result<()> {
    for StoredIndex { name, unique, expressions } in indexes {
        let unique = if *unique { "UNIQUE" } else { "" };
        database.execute(&format!(
            "CREATE {unique} INDEX {} ON {} ({})",
            identifier(name),
            emit::table(table),
            expressions.join(", ")
        ))?;
    }
    Ok(())
}

pub(super) fn write_metadata(
    database: &Database,
    object: &Object,
    metadata: &Metadata,
) -> Result<()> {
    let comment = metadata.write()?;
    if comment != object.comment {
        database.execute(&format!("COMMENT ON {} IS {}", object.sql(), text_literal(&comment)))?;
    }
    Ok(())
}

pub(super) fn existing(database: &Database, name: &TableName) -> Result<Object> {
    Object::find(database, name)?
        .ok_or_else(|| Diagnostic::internal(format!("`{name}` has vanished")))
}

pub fn create_database(database: &Database, name: &str) -> Result<()> {
    database.execute(&format!("CREATE SCHEMA {}", definition::schema(name))).map(drop)
}

pub fn drop_database(database: &Database, name: &str) -> Result<()> {
    database.execute(&format!("DROP SCHEMA {}", definition::schema(name))).map(drop)
}

pub fn empty_database(database: &Database, name: &str) -> Result<()> {
    drop_objects(database, &contents(database, name)?)
}

pub(super) fn contents(database: &Database, name: &str) -> Result<Vec<Object>> {
    let mut objects = Object::list(database, "true")?;
    objects.retain(|object| object.name.database.eq_ignore_ascii_case(name));
    Ok(objects)
}

pub(super) fn database_exists(database: &Database, name: &str) -> Result<bool> {
    let schemas = database.query(&format!(
        "SELECT schema_name FROM duckdb_schemas() WHERE database_name = '{CATALOG}'"
    ))?;
    Ok((0..schemas.len()).any(|row| schemas.text(row, 0).eq_ignore_ascii_case(name)))
}

pub(super) fn refused(code: u16, message: String, help: &str) -> Diagnostic {
    Diagnostic::error(&CHANGE_REFUSED, message).database_code(code).help(help)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Transaction,
    Session,
}

/// Empties or drops the volatile and global temporary tables whose time is up.
///
/// They are ordinary tables in the file, which is sound because one process at a time can write it.
pub fn expire(database: &Database, ending: Ending) -> Result<()> {
    for object in Object::tables(database, r#"contains(comment, '"temporary":{')"#)? {
        let Some(temporary) = object.metadata()?.table.and_then(|table| table.temporary) else {
            continue;
        };
        if ending == Ending::Session && temporary.volatile {
            drop_objects(database, &[object])?;
        } else if ending == Ending::Session || !temporary.preserve_rows {
            database.execute(&format!("DELETE FROM {}", emit::table(&object.name)))?;
        }
    }
    Ok(())
}
