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
/// For each key it has the highest version, and whether the row is `live`, `deleted` in this run or
/// `gone` since an earlier one. Only in the same run may an equal version bring the row back. A
/// subquery would cost a query for each record, so each is noted here first, under StopAtDuplicate.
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
        let own = [("_version", compared_type(self.newer)), ("_state", "VARCHAR(7)".into())];
        self.rows.created(&self.table, key.chain(own).collect())
    }

    /// Brings the table up to date before a run: with the deletes of the last one, and with rows
    /// that came another way.
    pub fn prepare(&self) -> [String; 2] {
        let (rows, versions, newer) = (&self.rows.table, &self.table, &self.newer.name);
        let same = self.rows.key().map(|Column { name, .. }| format!("v.{name} = r.{name}"));
        [
            format!("UPDATE {versions} SET _state = 'gone' WHERE _state = 'deleted';"),
            format!(
                "INSERT INTO {versions} ({}, _version, _state)\n\
                 SELECT {}, r.{newer}, 'live' FROM {rows} r\n\
                 WHERE NOT EXISTS (SELECT 1 FROM {versions} v WHERE {});",
                self.rows.key_names(""),
                self.rows.key_names("r."),
                same.collect::<Vec<_>>().join(" AND ")
            ),
        ]
    }

    /// For a record that is older than the delete of its row, it ends as a duplicate.
    pub fn note_write(&self) -> String {
        let newer = &self.newer.name;
        let is_fresh = format!(
            "(_state = 'live' OR :{newer} IS NULL OR _version IS NULL OR _version < :{newer}\n    \
             OR (_version = :{newer} AND _state = 'deleted'))"
        );
        self.note("'live'", Some(is_fresh), "live")
    }

    pub fn note_delete(&self) -> String {
        let newer = &self.newer.name;
        let state = format!("CASE WHEN :{newer} < _version THEN _state ELSE 'deleted' END");
        self.note(&state, None, "deleted")
    }

    /// Many feeds give nothing but the key of a deleted row, which then keeps its version.
    fn note(&self, state: &str, condition: Option<String>, first_state: &str) -> String {
        let (table, newer) = (&self.table, &self.newer.name);
        format!(
            "UPDATE {table} SET\n  \
             _version = CASE WHEN _version IS NULL OR _version < :{newer} THEN :{newer} ELSE _version END,\n  \
             _state = {state}\n{}\n\
             ELSE INSERT INTO {table} ({}, _version, _state)\n\
             VALUES ({}, :{newer}, '{first_state}');",
            self.rows.by_key(condition),
            self.rows.key_names(""),
            self.rows.key_names(":")
        )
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
