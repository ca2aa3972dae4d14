//! What a writer must lock.

use std::fmt;

use crate::sql::catalog::{Column, ColumnDefault, STATE_SCHEMA, Table, TableKind, TableName};

/// One lock. Those of a request are taken in their sorted order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Need {
    /// As `fence.sql` spells it.
    pub(super) name: String,
    pub(super) mode: Mode,
    /// For messages.
    subject: String,
    /// Whether a change to it shows only among the stored definitions, and not under its name.
    is_definition: bool,
}

/// The strictest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Mode {
    Write,
    /// For the other end of a foreign key, whose rows must stay as they are.
    Read,
    /// For rows that are added whatever the table holds.
    Append,
}

/// A lock that another process holds.
#[derive(Debug)]
pub struct Wait {
    /// Such as "table `orders`".
    pub subject: String,
    /// Such as "job `nightly`".
    pub holder: String,
}

impl Need {
    /// For any change to a table or a view, or to what its name stands for.
    pub fn write(table: &TableName) -> Self {
        Self::on_table(table, Mode::Write)
    }

    pub fn read(table: &TableName) -> Self {
        Self::on_table(table, Mode::Read)
    }

    /// For a change to the rows of `table`. `only_inserts` says that it adds rows and reads none.
    pub fn table(table: &Table, only_inserts: bool) -> Vec<Self> {
        let is_identity = |it: &Column| matches!(it.default, Some(ColumnDefault::Identity(_)));
        let has_identity = table.columns.iter().any(is_identity);
        // Of a global temporary table, sessions share only the counter.
        if table.name.rows_in.is_some() && !has_identity {
            return Vec::new();
        }
        let is_free = table.kind == TableKind::Multiset
            && table.unique_keys.is_empty()
            && table.unique_expressions.is_empty()
            && !has_identity;
        let mode = if only_inserts && is_free { Mode::Append } else { Mode::Write };
        let related = table.foreign_keys.iter().flat_map(|key| [&key.parent, &key.child]);
        let others = related.filter(|name| **name != table.name).map(Self::read);
        others.chain([Self::on_table(&table.name, mode)]).collect()
    }

    /// For making or dropping a database, and not for what is in it.
    pub fn database(name: &str) -> Self {
        Self::new(format!("database {}", name.to_ascii_lowercase()), format!("database `{name}`"))
    }

    pub fn routine(name: &TableName) -> Self {
        Self { subject: format!("`{name}`"), is_definition: true, ..Self::write(name) }
    }

    /// For anything else that one process at a time may do.
    pub fn named(subject: &str) -> Self {
        Self::new(subject.to_owned(), subject.to_owned())
    }

    pub(super) fn job(name: &str) -> Self {
        Self::new(format!("job {name}"), format!("job `{name}`"))
    }

    fn new(name: String, subject: String) -> Self {
        Self { name, mode: Mode::Write, subject, is_definition: false }
    }

    fn on_table(table: &TableName, mode: Mode) -> Self {
        let name = format!("table {}.{}", table.database, table.name).to_ascii_lowercase();
        Self { mode, ..Self::new(name, format!("table `{table}`")) }
    }

    /// A volatile table is its session's own.
    pub(super) fn is_private(&self) -> bool {
        self.is_in(TableName::VOLATILE_DATABASE)
    }

    pub(super) fn is_shared(&self) -> bool {
        self.mode != Mode::Write
    }

    /// Whether work under this lock is wrong if it has not seen a change to `name`.
    pub(super) fn is_upset_by(&self, name: &str, only_appends: bool) -> bool {
        let is_harmless = only_appends && self.mode == Mode::Append;
        name == self.name && !is_harmless
            || self.is_definition && name.starts_with(&format!("table {STATE_SCHEMA}.definition"))
    }

    fn is_in(&self, database: &str) -> bool {
        let rest = self.name.strip_prefix("table ").and_then(|name| name.strip_prefix(database));
        rest.is_some_and(|rest| rest.starts_with('.'))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.subject)
    }
}

impl Wait {
    /// In words that can stand for the holder of a whole database.
    pub fn as_holder(&self) -> String {
        format!("{}, on {}", self.holder, self.subject)
    }
}
