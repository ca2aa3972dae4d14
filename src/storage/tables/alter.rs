//! Changes a table that exists.

use super::definition;
use super::metadata::Metadata;
use super::object::Object;
use super::write::{
    change_references, create_indexes, drop_indexes, existing, refused, write_metadata,
};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::catalog::{ColumnChange, Declaration, DeclaredColumn, TableName};
use crate::storage::Database;
use crate::storage::emit::{self, identifier, text_literal};

/// Makes the changes to the columns, and records `new` in place of `old`.
pub fn alter_table(
    database: &Database,
    name: &TableName,
    old: &Declaration,
    new: &Declaration,
    changes: &[ColumnChange],
) -> Result<()> {
    let object = existing(database, name)?;
    let keys = |declaration: &Declaration| {
        declaration.indexes.iter().filter(|index| index.constraint.is_some()).count()
    };
    // DuckDB can neither drop a key, nor drop or retype a column of a table that has one.
    let blocked = |change: &ColumnChange| {
        !matches!(change, ColumnChange::Add(_) | ColumnChange::Rename { .. })
    };
    let rebuilds = keys(new) != keys(old) || keys(old) > 0 && changes.iter().any(blocked);
    let indexes =
        if rebuilds || !changes.is_empty() { drop_indexes(database, &object)? } else { Vec::new() };
    if rebuilds {
        rebuild(database, &object, &Declaration { indexes: Vec::new(), ..old.clone() })?;
    }
    for change in changes {
        change_column(database, name, change)?;
    }
    if rebuilds && keys(new) > 0 {
        rebuild(database, &object, new)?;
    }
    create_indexes(database, name, &indexes)?;
    for sequence in old.columns.iter().filter_map(DeclaredColumn::sequence) {
        if !new.columns.iter().any(|column| column.sequence() == Some(sequence)) {
            database.execute(&format!("DROP SEQUENCE {}", definition::sequence_name(sequence)))?;
        }
    }
    let metadata = Metadata { table: Some(new.clone()), ..object.metadata()? };
    write_metadata(database, &existing(database, name)?, &metadata)?;
    for change in changes {
        if let ColumnChange::Rename { from, to } = change {
            change_references(database, name, |reference| {
                let renamed = reference
                    .parent_columns
                    .iter_mut()
                    .filter(|column| column.eq_ignore_ascii_case(from));
                renamed.for_each(|column| column.clone_from(to));
            })?;
        }
    }
    Ok(())
}

fn change_column(database: &Database, name: &TableName, change: &ColumnChange) -> Result<()> {
    let table = emit::table(name);
    let alter =
        |action: String| database.execute(&format!("ALTER TABLE {table} {action}")).map(drop);
    let column = match change {
        ColumnChange::Drop(column) => return alter(format!("DROP COLUMN {}", identifier(column))),
        ColumnChange::Rename { from, to } => {
            return alter(format!("RENAME COLUMN {} TO {}", identifier(from), identifier(to)));
        }
        ColumnChange::Add(column) => {
            alter(format!("ADD COLUMN {}", definition::column(column)))?;
            column
        }
        ColumnChange::Modify { old, new } => {
            let (column, data_type) = (identifier(&new.name), definition::column_type(new));
            if data_type != definition::column_type(old) {
                alter(format!("ALTER {column} TYPE {data_type}"))?;
            }
            if new.duckdb_default != old.duckdb_default {
                alter(format!(
                    "ALTER {column} SET DEFAULT ({})",
                    new.duckdb_default.as_deref().unwrap_or("NULL")
                ))?;
            }
            if old.not_null && !new.not_null {
                alter(format!("ALTER {column} DROP NOT NULL"))?;
            }
            new
        }
    };
    if column.not_null {
        let quoted = identifier(&column.name);
        if !database
            .query(&format!("SELECT 1 FROM {table} WHERE {quoted} IS NULL LIMIT 1"))?
            .is_empty()
        {
            let message =
                format!("column `{}` would be NULL in rows that `{name}` already has", column.name);
            return Err(refused(
                number::CANNOT_ADD_NOT_NULL,
                message,
                "give it a DEFAULT, or fill it in before making it NOT NULL",
            ));
        }
        alter(format!("ALTER {quoted} SET NOT NULL"))?;
    }
    Ok(())
}

/// Copies the rows into a table made afresh from `declaration`, which has the same columns.
fn rebuild(database: &Database, object: &Object, declaration: &Declaration) -> Result<()> {
    let wanted = "column_name, comment, CAST(is_generated AS INTEGER)";
    let columns = object.rows(database, "duckdb_columns", wanted, "column_index")?;
    let generated = (0..columns.len()).any(|row| columns.count(row, 2) > 0);
    let triggered = !object.rows(database, "duckdb_triggers", "1", "1")?.is_empty();
    let foreign_keys = object.indexed && object.metadata()?.table.is_none();
    if object.checked || generated || triggered || foreign_keys {
        return Err(Diagnostic::unsupported(
            "changing the keys of a table that has another client's constraints",
        )
        .help("add a UNIQUE INDEX instead, or make the change with that client"));
    }
    let copy =
        TableName::new(&object.name.database, format!("pintail_copy_{:016x}", fastrand::u64(..)));
    database.execute(&format!(
        "{}; INSERT INTO {copy} SELECT * FROM {table}; DROP TABLE {table}; ALTER TABLE {copy} RENAME TO {}",
        definition::create_table(&copy, declaration, definition::Blobs::Compressed),
        identifier(&object.name.name),
        copy = emit::table(&copy),
        table = emit::table(&object.name),
    ))?;
    for row in (0..columns.len()).filter(|row| !columns.get(*row, 1).is_null()) {
        comment_on_column(database, &object.name, &columns.text(row, 0), &columns.text(row, 1))?;
    }
    Ok(())
}

pub fn comment_on_object(database: &Database, name: &TableName, text: &str) -> Result<()> {
    let object = existing(database, name)?;
    write_metadata(
        database,
        &object,
        &Metadata { comment: Some(text.to_owned()), ..object.metadata()? },
    )
}

pub fn comment_on_column(
    database: &Database,
    table: &TableName,
    column: &str,
    text: &str,
) -> Result<()> {
    let column = format!("{}.{}", emit::table(table), identifier(column));
    database.execute(&format!("COMMENT ON COLUMN {column} IS {}", text_literal(text))).map(drop)
}
