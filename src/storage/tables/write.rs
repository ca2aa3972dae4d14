//! Creates, renames and drops tables and views.

use std::sync::Arc;

use super::codes::CHANGE_REFUSED;
use super::columns::StoredColumn;
use super::constraints::StoredConstraint;
use super::definition::{self, Blobs, Key};
use super::entry::{Entry, Kind};
use super::lake;
use super::listing::Listing;
use super::mark::{self, ColumnMark};
use super::object::{Object, StoredIndex};
use super::read::LiveCatalog;
use super::upgrade::STAMP;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::Query;
use crate::sql::catalog::{
    Catalog, Declaration, DeclaredDefault, DeclaredView, Reference, Table, TableName, quoted_list,
};
use crate::storage::Database;
use crate::storage::emit::{self, identifier, text_literal};
use crate::storage::lake::Need;
use crate::storage::state::{paused, rejects};

/// Creates tables of the engine's own, such as error tables.
pub fn create_tables(database: &Database, tables: &[Table]) -> Result<()> {
    let create = |table: &Table| {
        create(database, &table.name, Declaration::of(table), Blobs::Uncompressed, None)
    };
    Entry::insert_all(database, &tables.iter().map(create).collect::<Result<Vec<_>>>()?)
}

/// Tables that the open transaction has made, and whose definitions it must still save.
#[derive(Default)]
#[must_use]
pub struct NewTables(Vec<Arc<Entry>>);

impl NewTables {
    /// Creates the table's schema too, and a new sequence for an identity column.
    pub fn create(
        &mut self,
        database: &Database,
        name: &TableName,
        declaration: Declaration,
        now: i64,
    ) -> Result<()> {
        self.0.push(create(database, name, declaration, Blobs::Compressed, Some(now))?);
        Ok(())
    }

    pub fn save(self, database: &Database) -> Result<()> {
        Entry::insert_all(database, &self.0)
    }
}

/// The caller inserts the entry.
pub(super) fn create(
    database: &Database,
    name: &TableName,
    mut declaration: Declaration,
    blobs: Blobs,
    now: Option<i64>,
) -> Result<Arc<Entry>> {
    ensure_schema(database, name)?;
    let in_lake = lake::has(database, name);
    for column in &mut declaration.columns {
        column.collation.take_if(|_| database.is_lake());
        if let Some(DeclaredDefault::Identity(sequence)) = &mut column.default {
            sequence.name = format!("pintail_identity_{}", mark::new_id());
            definition::create_sequence(database, name, sequence)?;
            column.duckdb_default = (!in_lake).then(|| definition::next_value(sequence));
        }
    }
    let entry = Entry::new(Kind::Table, name, &declaration, now)?;
    let keys = definition::keys(database, &declaration);
    let mut object = Object { indexed: !keys.is_empty(), ..Object::new(name.clone(), false) };
    if in_lake {
        lake::create_table(database, name, &entry.id, &declaration.columns)?;
    } else {
        let sql = definition::create_table(name, &entry.id, &declaration.columns, &keys, blobs);
        database.execute(&sql)?;
        database.has_private_tables.update(|has| has || name.is_volatile());
        if declaration.columns.iter().any(|column| column.collation.is_some()) {
            object.unusual_sql = sql;
        }
    }
    let entry = Listing::changing(database)?.put_entry(entry);
    object.define(Arc::clone(&entry));
    restore_comment(database, &object)?;
    let mut listing = Listing::changing(database)?;
    listing.put(object);
    let keys =
        keys.into_iter().map(|Key { primary, columns }| StoredConstraint::Key { primary, columns });
    listing.constraints.insert(name.clone(), keys.collect());
    Ok(entry)
}

pub(super) fn ensure_schema(database: &Database, name: &TableName) -> Result<()> {
    if !Listing::of(database)?.has_schema(&name.database) && !name.is_volatile() {
        let schema = definition::schema(&name.database);
        lake::define(database, name, &format!("CREATE SCHEMA IF NOT EXISTS {schema}"))?;
    }
    Ok(())
}

/// Creates or replaces a view. Pintail reads its definition. Other clients run `query`, provided
/// that DuckDB has its functions.
pub fn create_view(
    database: &Database,
    name: &TableName,
    view: &DeclaredView,
    query: &Query,
    now: Option<i64>,
) -> Result<()> {
    let old = Object::find(database, name)?;
    ensure_schema(database, name)?;
    let entry = save(database, old.as_deref(), Entry::new(Kind::View, name, view, now)?)?;
    let sql = emit::portable_query(query).unwrap_or_else(|| {
        let types = query.columns.iter().map(|column| emit::data_type(&column.value_type.data));
        let columns: Vec<_> = types.map(|name| format!("CAST(NULL AS {name})")).collect();
        let refusal = text_literal("this view needs Teradata's functions; read it with Pintail");
        format!("SELECT {} WHERE error({refusal})", columns.join(", "))
    });
    let sql = if database.is_lake() { emit::without_reserved_words(&sql) } else { sql };
    lake::define(
        database,
        name,
        &format!(
            "CREATE OR REPLACE VIEW {} ({}) AS {}",
            emit::table(name),
            quoted_list(&view.columns),
            mark::marked_query(&entry.id, &sql)
        ),
    )?;
    let comment = old.and_then(|old| old.comment.clone());
    let mut object = Object { comment, ..Object::new(name.clone(), true) };
    restore_comment(database, &object)?;
    object.define(entry);
    Listing::changing(database)?.put(object);
    Ok(())
}

pub(super) fn restore_comment(database: &Database, object: &Object) -> Result<()> {
    let has_rules = object.entry.is_some() && !object.is_view && !object.name.is_volatile();
    let is_stamped = has_rules && !database.is_lake();
    let comment = object.comment.as_deref().or(is_stamped.then_some(STAMP));
    if comment.is_some() || object.unmarked {
        let text = comment.map_or("NULL".to_owned(), text_literal);
        lake::alter(database, &object.name, &format!("COMMENT ON {} IS {text}", object.sql()))?;
    }
    Ok(())
}

/// The object's entry, unless another client has copied its marks to a second object.
fn own_entry(database: &Database, object: &Object) -> Result<Option<Arc<Entry>>> {
    let Some(entry) = object.entry.clone().filter(|_| !object.unmarked) else { return Ok(None) };
    let shares = |other: &Object| other.entry.as_ref().is_some_and(|it| Arc::ptr_eq(it, &entry));
    let is_shared = Listing::of(database)?.those(shares).iter().any(|it| it.name != object.name);
    Ok((!is_shared).then_some(entry))
}

pub(super) fn save(database: &Database, old: Option<&Object>, entry: Entry) -> Result<Arc<Entry>> {
    let old = old.map(|old| own_entry(database, old)).transpose()?.flatten();
    let entry = entry.replace(database, old.as_deref())?;
    Ok(Listing::changing(database)?.put_entry(entry))
}

/// Records the declaration of a table that now has these columns, and marks each as declared.
pub(super) fn save_declaration(
    database: &Database,
    object: &Object,
    declaration: &Declaration,
    now: Option<i64>,
) -> Result<()> {
    let name = &object.name;
    let entry = save(database, Some(object), Entry::new(Kind::Table, name, declaration, now)?)?;
    for column in StoredColumn::all(database, object)?.iter().filter(|it| !it.generated) {
        let mark = ColumnMark { id: entry.id.clone(), name: column.name.clone() };
        if column.mark != Some(mark) && !column.refuses_marks(object) {
            lake::alter(
                database,
                name,
                &format!(
                    "ALTER TABLE {} ALTER {} SET DEFAULT ({})",
                    emit::table(name),
                    identifier(&column.name),
                    mark::marked_default(&entry.id, &column.name, column.default.as_deref())
                ),
            )?;
        }
    }
    if object.unmarked {
        restore_comment(database, object)?;
    }
    let mut object = Object { unmarked: false, ..object.clone() };
    object.define(entry);
    Listing::changing(database)?.put(object);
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

pub(super) fn drop_objects(database: &Database, objects: &[Arc<Object>]) -> Result<()> {
    let mut entries = Vec::new();
    for object in objects {
        let entry = own_entry(database, object)?;
        database.execute(&format!("DROP {}", object.sql()))?;
        lake::drop_rows(database, object)?;
        Listing::changing(database)?.remove(&object.name);
        let Some(entry) = entry else { continue };
        let columns = object.declaration()?.map_or(Vec::new(), |table| table.columns);
        for sequence in columns.iter().filter_map(|column| column.sequence()) {
            definition::drop_sequence(database, &object.name, sequence)?;
        }
        Listing::changing(database)?.remove_entry(&entry);
        entries.push(entry);
    }
    Entry::delete_all(database, &entries)?;
    let names = objects.iter().map(|object| object.name.clone());
    let lasting: Vec<TableName> = names.filter(|name| !name.is_volatile()).collect();
    if lasting.is_empty() {
        return Ok(());
    }
    paused::release(database, &lasting)?;
    rejects::tables_dropped(database, &lasting)
}

/// Renames a table or a view within its database.
pub fn rename(database: &Database, old: &TableName, new: &TableName) -> Result<()> {
    change_references(database, old, |_| ())?;
    let object = Object::existing(database, old)?;
    let indexes = drop_indexes(database, &object)?;
    lake::rename(database, &object, new)?;
    create_indexes(database, new, &indexes)?;
    let mut renamed = Object { name: new.clone(), ..Object::clone(&object) };
    if let Some(entry) = own_entry(database, &object)? {
        let entry = Entry { name: new.clone(), ..Entry::clone(&entry) };
        renamed.define(save(database, Some(&object), entry)?);
    }
    Listing::changing(database)?.remove(old);
    Listing::changing(database)?.put(renamed);
    change_references(database, old, |reference| reference.parent = new.clone())?;
    paused::table_renamed(database, old, new)?;
    rejects::table_renamed(database, old, new)
}

/// Changes each REFERENCES whose parent is `parent`, and saves the names that another client has
/// given to parents, since the next change to one forgets its old names.
pub(super) fn change_references(
    database: &Database,
    parent: &TableName,
    change: impl Fn(&mut Reference),
) -> Result<()> {
    let children = Listing::of(database)?.those(|object| object.refers);
    for child in children {
        let Some(mut new) = LiveCatalog::new(database).declaration(&child.name)? else { continue };
        new.references.iter_mut().filter(|it| it.parent == *parent).for_each(&change);
        if child.declaration()?.is_some_and(|saved| saved.references != new.references) {
            database.lock(&[Need::write(&child.name)])?;
            let altered = child.entry.as_ref().and_then(|entry| entry.altered);
            save_declaration(database, &child, &new, altered)?;
        }
    }
    Ok(())
}

/// An index of another client's blocks most changes to a table, so it is made again afterwards.
pub(super) fn drop_indexes(database: &Database, object: &Object) -> Result<Vec<StoredIndex>> {
    let indexes = object.indexes(database)?;
    if crate::storage::is_version_1() && !indexes.is_empty() {
        // It crashes if an index that it has not loaded is dropped and made again. This loads them.
        database.execute(&format!("DELETE FROM {} WHERE false", emit::table(&object.name)))?;
    }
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

pub(super) fn refused(code: u16, message: String, help: &str) -> Diagnostic {
    Diagnostic::error(&CHANGE_REFUSED, message).database_code(code).help(help)
}
