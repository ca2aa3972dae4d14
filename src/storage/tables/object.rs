//! The entries of DuckDB's catalog, as DuckDB lists them.

use super::metadata::Metadata;
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::emit::{self, text_literal};
use crate::storage::{CATALOG, Database, Rows};

/// A table or a view.
pub struct Object {
    /// Spelt as it is stored.
    pub name: TableName,
    pub is_view: bool,
    pub comment: String,
    /// Whether DuckDB keeps an index for it, as it does for every key.
    pub indexed: bool,
    pub checked: bool,
}

pub struct StoredIndex {
    pub name: String,
    pub unique: bool,
    pub expressions: Vec<String>,
}

impl Object {
    /// The objects for which a condition on `schema_name`, `table_name` and `comment` holds.
    pub fn list(database: &Database, condition: &str) -> Result<Vec<Self>> {
        let mut objects = Self::tables(database, condition)?;
        objects.extend(Self::views(database, condition)?);
        Ok(objects)
    }

    pub fn tables(database: &Database, condition: &str) -> Result<Vec<Self>> {
        let columns = "table_name, 0, comment, index_count, check_constraint_count";
        Self::select(database, columns, "duckdb_tables", condition)
    }

    /// Slow the first time, when DuckDB makes all its own views, so a load avoids it.
    pub fn views(database: &Database, condition: &str) -> Result<Vec<Self>> {
        Self::select(
            database,
            "view_name AS table_name, 1, comment, 0, 0",
            "duckdb_views",
            condition,
        )
    }

    fn select(
        database: &Database,
        columns: &str,
        function: &str,
        condition: &str,
    ) -> Result<Vec<Self>> {
        let rows = database.query(&format!(
            "SELECT schema_name, {columns} FROM {function}() WHERE database_name = '{CATALOG}' AND ({condition})"
        ))?;
        let object = |row| Self {
            name: TableName::new(rows.text(row, 0), rows.text(row, 1)),
            is_view: rows.count(row, 2) > 0,
            comment: rows.text(row, 3),
            indexed: rows.count(row, 4) > 0,
            checked: rows.count(row, 5) > 0,
        };
        Ok((0..rows.len()).map(object).collect())
    }

    pub fn find(database: &Database, name: &TableName) -> Result<Option<Self>> {
        Self::tables_among(database, [name])?
            .pop()
            .map_or_else(|| Self::view(database, name), |table| Ok(Some(table)))
    }

    pub fn tables_among<'a>(
        database: &Database,
        names: impl IntoIterator<Item = &'a TableName>,
    ) -> Result<Vec<Self>> {
        let names: Vec<&TableName> = names.into_iter().collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let conditions: Vec<String> = names.iter().map(|name| named(name)).collect();
        let mut tables = Self::tables(database, &conditions.join(" OR "))?;
        tables.retain(|table| names.contains(&&table.name));
        Ok(tables)
    }

    pub fn view(database: &Database, name: &TableName) -> Result<Option<Self>> {
        Ok(Self::views(database, &named(name))?.into_iter().find(|object| object.name == *name))
    }

    pub fn metadata(&self) -> Result<Metadata> {
        Metadata::read(&self.name, &self.comment)
    }

    /// `TABLE name` or `VIEW name`, as DDL wants it.
    pub fn sql(&self) -> String {
        format!("{} {}", if self.is_view { "VIEW" } else { "TABLE" }, emit::table(&self.name))
    }

    /// This object's rows of one of DuckDB's catalog functions.
    pub fn rows(
        &self,
        database: &Database,
        function: &str,
        columns: &str,
        order: &str,
    ) -> Result<Rows> {
        database.query(&format!(
            "SELECT {columns} FROM {function}() WHERE database_name = '{CATALOG}' AND schema_name = {} AND table_name = {} ORDER BY {order}",
            text_literal(&self.name.database),
            text_literal(&self.name.name)
        ))
    }

    /// Those made by CREATE INDEX, which only other clients use.
    pub fn indexes(&self, database: &Database) -> Result<Vec<StoredIndex>> {
        if !self.indexed {
            return Ok(Vec::new());
        }
        let columns = "index_name, CAST(is_unique AS INTEGER), CAST(to_json(CAST(expressions AS VARCHAR[])) AS VARCHAR)";
        let rows = self.rows(database, "duckdb_indexes", columns, "index_name")?;
        let index = |row| StoredIndex {
            name: rows.text(row, 0),
            unique: rows.count(row, 1) > 0,
            expressions: texts(&rows, row, 2),
        };
        Ok((0..rows.len()).map(index).collect())
    }
}

/// A condition for `Object::list` that holds for this name, and perhaps for others.
pub fn named(name: &TableName) -> String {
    format!("lower(table_name) = lower({})", text_literal(&name.name))
}

/// A list that a query gave as JSON.
pub fn texts(rows: &Rows, row: usize, column: usize) -> Vec<String> {
    serde_json::from_str(&rows.text(row, column)).unwrap_or_default()
}

/// Those of `names` that are tables. Every listing costs as much as there are tables, so ask once.
pub fn tables_among<'a>(
    database: &Database,
    names: impl IntoIterator<Item = &'a TableName>,
) -> Result<Vec<TableName>> {
    Ok(Object::tables_among(database, names)?.into_iter().map(|object| object.name).collect())
}

/// The share of a table's stored rows that are deleted and still take room. 0 if it is gone.
pub fn dead_share(database: &Database, name: &TableName) -> Result<f64> {
    let Some(table) = Object::tables_among(database, [name])?.pop() else { return Ok(0.0) };
    let stored = table.rows(database, "duckdb_tables", "estimated_size", "1")?.count(0, 0);
    let live = database.query(&format!("SELECT count(*) FROM {}", emit::table(name)))?.count(0, 0);
    Ok(stored.saturating_sub(live) as f64 / stored.max(1) as f64)
}
