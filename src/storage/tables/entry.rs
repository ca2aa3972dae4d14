//! The rows of `_pintail.definitions`, which hold what DuckDB's own catalog cannot.
//!
//! A table or a view finds its entry by the id in its marks. Anything else is found by its name.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::codes::UNREADABLE_METADATA;
use super::mark;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::emit::text_literal;
use crate::storage::state;

/// The entries of volatile tables end with the connection, as the tables do.
pub const VOLATILE_ENTRIES: &str = "pintail_definitions";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Table,
    View,
    Database,
    /// A macro, a procedure, or the functions of one name.
    Routine,
}

impl Kind {
    const ALL: [Self; 4] = [Self::Table, Self::View, Self::Database, Self::Routine];

    fn name(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::View => "view",
            Self::Database => "database",
            Self::Routine => "routine",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub id: String,
    /// As it was when the entry was saved. A database has an empty `name`.
    pub name: TableName,
    /// In local microseconds since 1970.
    pub created: Option<i64>,
    pub altered: Option<i64>,
    pub json: String,
}

impl Entry {
    pub fn new(
        kind: Kind,
        name: &TableName,
        definition: &impl Serialize,
        now: Option<i64>,
    ) -> Result<Self> {
        let json = serde_json::to_string(definition).map_err(Diagnostic::internal)?;
        Ok(Self { kind, id: mark::new_id(), name: name.clone(), created: now, altered: now, json })
    }

    /// Takes the place of `old`, if there is one.
    fn succeeding(self, old: Option<&Entry>) -> Self {
        match old {
            Some(old) => Self { id: old.id.clone(), created: old.created, ..self },
            None => self,
        }
    }

    pub fn definition<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.json).map_err(|error| {
            let message = format!("the definition of `{}` cannot be read: {error}", self.name);
            Diagnostic::error(&UNREADABLE_METADATA, message)
                .help("`pintail explain unreadable-metadata` says how to mend it")
        })
    }

    pub fn list(database: &Database, with_volatile: bool) -> Result<Vec<Self>> {
        let sources = [(state::exists(database)?, false), (with_volatile, true)];
        let mut entries = Vec::new();
        for (_, volatile) in sources.into_iter().filter(|(exists, _)| *exists) {
            let rows = database.query(&format!(
                "SELECT kind, id, database, name, epoch_us(created), epoch_us(altered), definition FROM {}",
                table(volatile)
            ))?;
            entries.extend((0..rows.len()).filter_map(|row| {
                Some(Self {
                    kind: Kind::ALL.into_iter().find(|kind| kind.name() == rows.text(row, 0))?,
                    id: rows.text(row, 1),
                    name: TableName::new(rows.text(row, 2), rows.text(row, 3)),
                    created: rows.get(row, 4).as_integer(),
                    altered: rows.get(row, 5).as_integer(),
                    json: rows.text(row, 6),
                })
            }));
        }
        Ok(entries)
    }

    pub fn insert(&self, database: &Database) -> Result<()> {
        let table = table(self.name.is_volatile());
        if self.name.is_volatile() {
            database.execute(&format!(
                "CREATE TEMP TABLE IF NOT EXISTS {VOLATILE_ENTRIES} ({})",
                state::DEFINITIONS
            ))?;
        } else {
            state::ensure(database)?;
        }
        let time = |time: Option<i64>| {
            time.map_or("NULL".to_owned(), |time| format!("make_timestamp({time})"))
        };
        let texts = [self.kind.name(), &self.id, &self.name.database, &self.name.name];
        database.execute(&format!(
            "INSERT INTO {table} VALUES ({}, {}, {}, {})",
            texts.map(text_literal).join(", "),
            time(self.created),
            time(self.altered),
            text_literal(&self.json)
        ))?;
        Ok(())
    }

    pub fn delete(&self, database: &Database) -> Result<()> {
        let (table, id) = (table(self.name.is_volatile()), text_literal(&self.id));
        database.execute(&format!("DELETE FROM {table} WHERE id = {id}")).map(drop)
    }

    /// Saves this entry in the place of `old`, if there is one.
    pub fn replace(self, database: &Database, old: Option<&Entry>) -> Result<Self> {
        old.map(|old| old.delete(database)).transpose()?;
        let entry = self.succeeding(old);
        entry.insert(database)?;
        Ok(entry)
    }
}

fn table(volatile: bool) -> String {
    if volatile { format!("temp.main.{VOLATILE_ENTRIES}") } else { state::table("definitions") }
}
