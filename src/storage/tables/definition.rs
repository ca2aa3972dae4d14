//! A declaration as DuckDB DDL.
//!
//! DuckDB gets the types, NOT NULL, defaults, PRIMARY KEY and UNIQUE. It compares keys exactly, so
//! it refuses no row that Teradata's looser equality accepts. Everything else is ours to enforce.

use crate::sql::catalog::{
    Declaration, DeclaredColumn, KeyConstraint, Sequence, TableName, quoted_list,
};
use crate::storage::CATALOG;
use crate::storage::emit::{data_type, identifier, table, text_literal};
use crate::value::DataType;

pub fn schema(database: &str) -> String {
    format!("{}.{}", identifier(CATALOG), identifier(database))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blobs {
    Compressed,
    /// For refused records, which are seldom kept long. Compressing them costs more than a load.
    Uncompressed,
}

pub fn create_table(name: &TableName, declaration: &Declaration, blobs: Blobs) -> String {
    let columns = declaration.columns.iter().map(|declared| {
        let not_null = if declared.not_null { " NOT NULL" } else { "" };
        let is_blob = matches!(declared.value_type.data, DataType::Blob { .. });
        let is_plain = is_blob && blobs == Blobs::Uncompressed;
        let compression = if is_plain { " USING COMPRESSION uncompressed" } else { "" };
        format!("{}{not_null}{compression}", column(declared))
    });
    let indexable = |name: &String| {
        let position = declaration.column_named(name);
        position.is_some_and(|at| {
            let data = &declaration.columns[at].value_type.data;
            !matches!(data, DataType::Interval(_) | DataType::Timestamp { zoned: true, .. })
        })
    };
    let keys = declaration.indexes.iter().filter(|index| index.columns.iter().all(indexable));
    let keys = keys.filter_map(|index| {
        let keyword = match index.constraint? {
            KeyConstraint::PrimaryKey => "PRIMARY KEY",
            KeyConstraint::Unique => "UNIQUE",
        };
        Some(format!("{keyword} ({})", quoted_list(&index.columns)))
    });
    format!("CREATE TABLE {} ({})", table(name), columns.chain(keys).collect::<Vec<_>>().join(", "))
}

/// A column's name, type and default.
pub fn column(declared: &DeclaredColumn) -> String {
    let default = declared
        .duckdb_default
        .as_ref()
        .map_or(String::new(), |value| format!(" DEFAULT ({value})"));
    format!("{} {}{default}", identifier(&declared.name), column_type(declared))
}

pub fn column_type(declared: &DeclaredColumn) -> String {
    declared.foreign_type.clone().unwrap_or_else(|| data_type(&declared.value_type.data))
}

pub fn create_sequence(sequence: &Sequence) -> String {
    let Sequence { start, increment, minimum, maximum, cycle, .. } = sequence;
    format!(
        "CREATE SEQUENCE {} INCREMENT BY {increment} MINVALUE {minimum} MAXVALUE {maximum} START WITH {start} {}",
        sequence_name(sequence),
        if *cycle { "CYCLE" } else { "NO CYCLE" }
    )
}

pub fn sequence_name(sequence: &Sequence) -> String {
    table(&TableName::new(TableName::DEFAULT_DATABASE, &sequence.name))
}

/// Names no catalog, since other clients attach the file under their own name for it.
pub fn next_value(sequence: &Sequence) -> String {
    format!(
        "nextval({})",
        text_literal(&format!("{}.{}", TableName::DEFAULT_DATABASE, sequence.name))
    )
}
