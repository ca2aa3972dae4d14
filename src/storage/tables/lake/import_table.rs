//! Copies one table of a file into a lake, and proves that its rows are the same there.

use super::{counter, create_table, is_kept_as_text};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::{Catalog, DeclaredColumn, Lookup, SqlText, Table};
use crate::storage::emit::{self, identifier, text_literal};
use crate::storage::lake::IMPORTED;
use crate::storage::tables::codes::CANNOT_IMPORT;
use crate::storage::tables::columns::{StoredColumn, reconciled};
use crate::storage::tables::definition::Blobs;
use crate::storage::tables::entry::Entry;
use crate::storage::tables::listing::Listing;
use crate::storage::tables::object::Object;
use crate::storage::tables::{LiveCatalog, write};
use crate::storage::{CATALOG, Database};
use crate::value::reserved_pattern;

/// Equal for two tables with the same rows, in whatever order.
#[derive(Default, PartialEq)]
pub(super) struct Fingerprint {
    pub rows: u64,
    sum_of_hashes: String,
}

/// The table's fingerprint, and what it has that a lake cannot.
pub(super) fn survey(file: &Database, object: &Object) -> Result<(Fingerprint, Vec<String>)> {
    let Lookup::Table(table) = LiveCatalog::new(file).find(&object.name)? else {
        return Err(Diagnostic::internal("a table has vanished"));
    };
    let stored = StoredColumn::all(file, object)?;
    let declaration = reconciled(object, &stored)?;
    let mut lacks = foreign_rules(object, &table, &declaration.table(&object.name));
    for (column, stored) in declaration.columns.iter().zip(&stored) {
        let is_enum = stored.data_type.contains("ENUM(");
        let kinds = [
            (stored.generated, "generated"),
            (is_enum, "ENUM"),
            (column.collation.is_some(), "collated"),
        ];
        let kinds = kinds.into_iter().filter(|(is_so, _)| *is_so);
        lacks.extend(kinds.map(|(_, kind)| format!("the {kind} column `{}`", column.name)));
    }
    // Its rows are those of a session that was killed.
    if object.temporary {
        return Ok((Fingerprint::default(), lacks));
    }
    let name = emit::table(&object.name);
    for column in declaration.columns.iter().filter(|it| it.value_type.data.is_text()) {
        let (text, pattern) = (as_text(column), text_literal(&reserved_pattern()));
        let found = file.query(&format!(
            "SELECT regexp_extract({text}, {pattern}) FROM {name}
             WHERE contains({text}, '{{') AND regexp_matches({text}, {pattern}) LIMIT 1"
        ))?;
        if !found.is_empty() {
            lacks.push(format!("the text `{}` in column `{}`", found.text(0, 0), column.name));
        }
    }
    Ok((fingerprint(file, &name, &declaration.columns)?, lacks))
}

/// Those that another client has made and only DuckDB enforces. `declared` has Pintail's own.
fn foreign_rules(object: &Object, table: &Table, declared: &Table) -> Vec<String> {
    let links =
        |table: &Table| table.foreign_keys.iter().filter(|it| it.child == table.name).count();
    let has_key = table.unique_keys.len() > declared.unique_keys.len()
        || !table.unique_expressions.is_empty();
    let rules = [
        (has_key, "unique key"),
        (table.checks.iter().any(|it| matches!(it.condition, SqlText::DuckDb(_))), "CHECK"),
        (links(table) > links(declared), "foreign key"),
        (object.triggered, "trigger"),
    ];
    let found = rules.into_iter().filter(|(has, _)| *has);
    found.map(|(_, rule)| format!("a {rule} of DuckDB's, which a lake would not keep")).collect()
}

pub(super) fn copy(
    file: &Database,
    lake: &Database,
    object: &Object,
    expected: &Fingerprint,
) -> Result<()> {
    let name = &object.name;
    let columns = create(file, lake, object)?;
    if object.temporary {
        return Ok(());
    }
    let table = emit::table(name);
    let source = format!("{IMPORTED}.{}.{}", identifier(&name.database), identifier(&name.name));
    lake.execute(&format!("INSERT INTO {table} FROM {source}"))?;
    if fingerprint(lake, &table, &columns)? != *expected {
        let message = "a lake would change some of its values, as it does a negative INTERVAL's";
        return Err(Diagnostic::error(&CANNOT_IMPORT, message));
    }
    Ok(())
}

/// Gives the columns as the file has them.
fn create(file: &Database, lake: &Database, object: &Object) -> Result<Vec<DeclaredColumn>> {
    let name = &object.name;
    let Some((declaration, old)) =
        LiveCatalog::new(file).declaration(name)?.zip(object.entry.as_ref())
    else {
        let stored = StoredColumn::all(file, object)?;
        let columns = reconciled(object, &stored)?.columns;
        let keeps_type = |(column, stored): (&DeclaredColumn, StoredColumn)| DeclaredColumn {
            foreign_type: Some(stored.data_type),
            ..column.clone()
        };
        let typed: Vec<_> = columns.iter().zip(stored).map(keeps_type).collect();
        create_table(lake, name, "", &typed)?;
        Listing::changing(lake)?.put(Object::new(name.clone(), false));
        return Ok(columns);
    };
    let entry = write::create(lake, name, declaration.clone(), Blobs::Compressed, old.created)?;
    Entry { altered: old.altered, ..Entry::clone(&entry) }.insert(lake)?;
    let made = Object::existing(lake, name)?.declaration()?.map_or(Vec::new(), |it| it.columns);
    for (old, new) in declaration.columns.iter().zip(&made) {
        if let Some((old, new)) = old.sequence().zip(new.sequence()) {
            counter::set_counter(lake, new, old.drawn_before(next_number(file, &old.name)?))?;
        }
    }
    Ok(declaration.columns)
}

/// Only the SQL of a sequence has it in every version of DuckDB.
fn next_number(file: &Database, sequence: &str) -> Result<i64> {
    let found = file.query(&format!(
        r"SELECT CAST(regexp_extract(sql, ' START (-?\d+)', 1) AS BIGINT) FROM duckdb_sequences()
          WHERE database_name = '{CATALOG}' AND sequence_name = {}",
        text_literal(sequence)
    ))?;
    let next = found.get(0, 0).as_integer();
    next.ok_or_else(|| Diagnostic::error(&CANNOT_IMPORT, "its identity's sequence is gone"))
}

fn fingerprint(
    database: &Database,
    table: &str,
    columns: &[DeclaredColumn],
) -> Result<Fingerprint> {
    let value = |column: &DeclaredColumn| {
        let is_unusual = column.foreign_type.is_some() || is_kept_as_text(&column.value_type.data);
        if is_unusual { as_text(column) } else { identifier(&column.name) }
    };
    let values = columns.iter().map(value).collect::<Vec<_>>().join(", ");
    let found = database
        .query(&format!("SELECT count(*), CAST(sum(hash({values})) AS VARCHAR) FROM {table}"))?;
    Ok(Fingerprint { rows: found.count(0, 0), sum_of_hashes: found.text(0, 1) })
}

fn as_text(column: &DeclaredColumn) -> String {
    format!("CAST({} AS VARCHAR)", identifier(&column.name))
}
