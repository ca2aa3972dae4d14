//! A lake keeps each entry as a view of its own in `_pintail`.
//!
//! Rows of one table would make every job that drops a table conflict with every other, and would
//! cost a Parquet file each. A view lies in the catalog, which DuckLake reads whole anyway.

use xxhash_rust::xxh3::xxh3_64;

use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::{STATE_SCHEMA, TableName};
use crate::storage::tables::codes::UNREADABLE_METADATA;
use crate::storage::tables::entry::{Entry, Kind};
use crate::storage::tables::listing::Listing;
use crate::storage::tables::object::Object;
use crate::storage::{Database, emit};
use crate::value::reserved_word;

const PREFIX: &str = "definition_";

pub fn insert_entry(database: &Database, entry: &Entry) -> Result<()> {
    let json = serde_json::to_string(entry).map_err(Diagnostic::internal)?;
    let mut json = json.replace('\'', r"\u0027");
    while let Some(word) = reserved_word(&json) {
        json = json.replace(word, &word.replace('{', r"\u007b"));
    }
    let view = view(entry);
    database
        .execute(&format!("CREATE OR REPLACE VIEW {view} AS SELECT '{json}' AS entry"))
        .map(drop)
}

pub fn delete_entry(database: &Database, entry: &Entry) -> Result<()> {
    database.execute(&format!("DROP VIEW IF EXISTS {}", view(entry))).map(drop)
}

/// DuckLake takes no such comment, so it goes into the view's entry.
pub fn comment_on_view_column(
    database: &Database,
    view: &Object,
    column: &str,
    text: &str,
) -> Result<()> {
    let (Some(entry), Some(declared)) = (&view.entry, view.view()?) else {
        return Err(Diagnostic::unsupported(
            "a comment on a column of another client's view in a lake",
        )
        .help("comment on the view itself"));
    };
    let mut entry = Entry::clone(entry);
    entry.column_comments.resize(declared.columns.len(), None);
    for (name, comment) in declared.columns.iter().zip(&mut entry.column_comments) {
        if name.eq_ignore_ascii_case(column) {
            *comment = Some(text.to_owned());
        }
    }
    insert_entry(database, &entry)?;
    let (mut view, mut listing) = (view.clone(), Listing::changing(database)?);
    view.define(listing.put_entry(entry));
    listing.put(view);
    Ok(())
}

/// The entry that a view holds, if it is one of these.
pub fn read_entry(name: &TableName, sql: &str) -> Option<Result<Entry>> {
    let json = sql.split('\'').nth(1).unwrap_or_default();
    (name.database == STATE_SCHEMA && name.name.starts_with(PREFIX)).then(|| {
        serde_json::from_str(json).map_err(|error| {
            let message = format!("the definition in view `{name}` cannot be read: {error}");
            Diagnostic::error(&UNREADABLE_METADATA, message)
                .help("`pintail explain unreadable-metadata` says how to mend it")
        })
    })
}

/// What has no marks is named after itself, so that two jobs cannot both create it.
fn view(entry: &Entry) -> String {
    let key = match entry.kind {
        Kind::Table | Kind::View => entry.id.clone(),
        Kind::Database | Kind::Routine => {
            format!("{:016x}", xxh3_64(entry.name.quoted().to_ascii_lowercase().as_bytes()))
        }
    };
    emit::table(&TableName::new(STATE_SCHEMA, format!("{PREFIX}{key}")))
}
