//! The SQL of the job.

use super::feed::Feed;
use super::profile::Column;
use crate::value::DataType;

/// Teradata's most for Unicode text that is compared, which a CLOB is not.
const LONGEST_KEY: u32 = 32_000;

pub(super) struct Statements<'a> {
    pub table: String,
    pub columns: &'a [Column],
    pub feed: &'a Feed,
}

/// The table that remembers deleted rows, so that a stale record does not bring one back.
///
/// For each key it has the highest version that a record wrote, the highest that deleted it, and
/// the last that its row had when a run left it deleted. Asking it about each record would cost a
/// query each, so the job looks once, after the load.
pub(super) struct Versions<'a> {
    pub table: String,
    pub rows: &'a Statements<'a>,
    pub newer: &'a Column,
}

impl Statements<'_> {
    pub fn create(&self) -> String {
        let Feed { key, newer, .. } = self.feed;
        let definitions = self.stored().map(|(position, column)| {
            let data = match column.data {
                _ if key.contains(&position) => compared_type(column) + " NOT NULL",
                _ if *newer == Some(position) => compared_type(column),
                DataType::TEXT => "CLOB".into(),
                ref data => data.to_string(),
            };
            (column.name.as_str(), data)
        });
        self.created(&self.table, definitions.collect())
    }

    pub fn insert(&self) -> String {
        let names = listed(self.stored().map(|(_, column)| column.name.clone()));
        let values = listed(self.stored().map(|(_, column)| format!(":{}", column.name)));
        format!("INSERT INTO {} (\n{names}\n) VALUES (\n{values}\n);", self.table)
    }

    /// None if the row has nothing but its key.
    pub fn update(&self) -> Option<String> {
        let others = self.stored().filter(|(position, _)| !self.feed.key.contains(position));
        let assignments =
            listed(others.map(|(position, Column { name, .. })| {
                match self.feed.newer == Some(position) {
                    true => format!("{name} = COALESCE(:{name}, {name})"),
                    false => format!("{name} = :{name}"),
                }
            }));
        (!assignments.is_empty())
            .then(|| format!("UPDATE {} SET\n{assignments}\n{};", self.table, self.unless_stale()))
    }

    pub fn delete(&self) -> String {
        format!("DELETE FROM {}\n{};", self.table, self.unless_stale())
    }

    /// Where a version is missing, nothing shows that the record is stale.
    fn unless_stale(&self) -> String {
        let newer = self.feed.newer.map(|position| &self.columns[position].name);
        self.by_key(newer.map(|it| format!("(:{it} IS NULL OR {it} IS NULL OR {it} <= :{it})")))
    }

    fn by_key(&self, condition: Option<String>) -> String {
        let key = self.key().map(|Column { name, .. }| format!("{name} = :{name}"));
        format!("WHERE {}", key.chain(condition).collect::<Vec<_>>().join("\n  AND "))
    }

    fn created(&self, table: &str, columns: Vec<(&str, String)>) -> String {
        let width = columns.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let definitions =
            listed(columns.iter().map(|(name, data)| format!("{name:width$} {data}")));
        let index = match self.feed.key.is_empty() {
            true => "NO PRIMARY INDEX".into(),
            false => format!("UNIQUE PRIMARY INDEX ({})", self.key_names("")),
        };
        format!("CREATE MULTISET TABLE {table} (\n{definitions}\n) {index};")
    }

    fn key(&self) -> impl Iterator<Item = &Column> {
        self.feed.key.iter().map(|&position| &self.columns[position])
    }

    fn key_names(&self, prefix: &str) -> String {
        self.key().map(|column| format!("{prefix}{}", column.name)).collect::<Vec<_>>().join(", ")
    }

    fn stored(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.iter().enumerate().filter(|(position, _)| self.feed.stores(*position))
    }
}

impl Versions<'_> {
    pub fn create(&self) -> String {
        let key = self.rows.key().map(|column| (column.name.as_str(), compared_type(column)));
        let versions =
            ["_written", "_deleted", "_gone"].map(|name| (name, compared_type(self.newer)));
        self.rows.created(&self.table, key.chain(versions).collect())
    }

    pub fn note_write(&self) -> [String; 2] {
        self.raise("_written", &format!(":{}", self.newer.name))
    }

    /// Many feeds give nothing but the key of a deleted row.
    pub fn note_delete(&self) -> [String; 2] {
        self.raise("_deleted", &format!("COALESCE(:{}, _written)", self.newer.name))
    }

    /// Removes the rows that stale records brought back.
    pub fn remove_stale(&self) -> [String; 2] {
        let (rows, versions, newer) = (&self.rows.table, &self.table, &self.newer.name);
        let same =
            self.rows.key().map(|Column { name, .. }| format!("{versions}.{name} = {rows}.{name}"));
        let same = same.collect::<Vec<_>>().join("\n    AND ");
        [
            format!(
                "DELETE FROM {rows} WHERE EXISTS (\n  SELECT 1 FROM {versions}\n  WHERE {same}\n    \
                 AND ({rows}.{newer} < _deleted OR {rows}.{newer} <= _gone)\n);"
            ),
            format!(
                "UPDATE {versions} SET _gone = _written\n\
                 WHERE _written = _deleted AND NOT EXISTS (\n  SELECT 1 FROM {rows}\n  WHERE {same}\n);"
            ),
        ]
    }

    fn raise(&self, column: &str, value: &str) -> [String; 2] {
        let (table, newer) = (&self.table, &self.newer.name);
        let condition = self.rows.by_key(Some(format!("({column} IS NULL OR {column} < {value})")));
        let (names, values) = (self.rows.key_names(""), self.rows.key_names(":"));
        [
            format!("UPDATE {table} SET {column} = {value}\n{condition};"),
            format!("INSERT INTO {table} ({names}, {column}) VALUES ({values}, :{newer});"),
        ]
    }
}

/// Without CASESPECIFIC, the keys `ab` and `AB` would be one.
fn compared_type(column: &Column) -> String {
    match &column.data {
        &DataType::TEXT => format!("VARCHAR({LONGEST_KEY}) CASESPECIFIC"),
        data if data.is_text() => format!("{data} CASESPECIFIC"),
        data => data.to_string(),
    }
}

fn listed(items: impl Iterator<Item = String>) -> String {
    items.map(|item| format!("  {item}")).collect::<Vec<_>>().join(",\n")
}
