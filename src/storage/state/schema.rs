//! The tables of `_pintail`, and their format version.

use super::codes;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::TableName;
use crate::storage::emit;
use crate::storage::{CATALOG, Database};

pub const SCHEMA: &str = crate::sql::catalog::STATE_SCHEMA;
const FORMAT_VERSION: u64 = 1;

const TABLES: [(&str, &str); 7] = [
    ("format", "version INTEGER"),
    ("steps", "job VARCHAR, position INTEGER, updated TIMESTAMP, state VARCHAR"),
    ("paused", "id INTEGER, state VARCHAR"),
    ("appends", "job VARCHAR, position INTEGER, path VARCHAR, length BIGINT"),
    ("files", "job VARCHAR, position INTEGER, ordinal BIGINT, state VARCHAR"),
    (
        "reject_groups",
        "id BIGINT, error_database VARCHAR, error_table VARCHAR, target_database VARCHAR, \
         target_table VARCHAR, job VARCHAR, started TIMESTAMP, branch INTEGER, file VARCHAR, \
         framing VARCHAR, heading VARCHAR, cleared BOOLEAN",
    ),
    // Compressing the records would take a third of a load with many rejects.
    (
        "rejects",
        "group_id BIGINT, sequence BIGINT, line BIGINT, column_name VARCHAR, value VARCHAR, \
         code INTEGER, reason VARCHAR, applied BOOLEAN, record BLOB USING COMPRESSION uncompressed",
    ),
];

/// The SQL name of one of the schema's tables.
pub fn table(name: &str) -> String {
    emit::table(&TableName::new(SCHEMA, name))
}

/// Whether the schema is there. One of a newer format is refused.
pub fn exists(database: &Database) -> Result<bool> {
    if database.has_state.get() {
        return Ok(true);
    }
    let found = database.query(&format!(
        "SELECT 1 FROM duckdb_schemas() WHERE database_name = '{CATALOG}' AND schema_name = '{SCHEMA}'"
    ))?;
    if found.is_empty() {
        return Ok(false);
    }
    let version =
        database.query(&format!("SELECT max(version) FROM {}", table("format")))?.count(0, 0);
    if version > FORMAT_VERSION {
        let message = format!(
            "schema `{SCHEMA}` has format version {version}, and this Pintail reads up to {FORMAT_VERSION}"
        );
        return Err(Diagnostic::error(&codes::UNREADABLE_STATE, message)
            .help("a newer Pintail wrote this database; upgrade Pintail"));
    }
    database.has_state.set(true);
    Ok(true)
}

pub fn ensure(database: &Database) -> Result<()> {
    if exists(database)? {
        return Ok(());
    }
    let tables: String = TABLES
        .iter()
        .map(|(name, columns)| format!("CREATE TABLE {} ({columns}); ", table(name)))
        .collect();
    database.execute(&format!(
        "CREATE SCHEMA {CATALOG}.{SCHEMA}; {tables} INSERT INTO {} VALUES ({FORMAT_VERSION})",
        table("format")
    ))?;
    Ok(())
}

pub(super) fn to_sql(state: &impl serde::Serialize) -> Result<String> {
    Ok(emit::text_literal(&serde_json::to_string(state).map_err(Diagnostic::internal)?))
}

pub(super) fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Diagnostic::error(
            &codes::UNREADABLE_STATE,
            format!("schema `{SCHEMA}` holds a row that cannot be read: {error}"),
        )
        .help("`pintail explain unreadable-state` says how to start again")
    })
}
