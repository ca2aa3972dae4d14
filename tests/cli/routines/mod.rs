//! Macros, stored procedures and SQL functions.

mod macros;
mod procedures;
mod stored;

use serde_json::Value;

use crate::site::{Ran, Site};

const TABLE: &str = "CREATE TABLE t (k INTEGER, v VARCHAR(20)) UNIQUE PRIMARY INDEX (k);";

/// Runs SQL that must succeed, and gives the rows of all its results, with `~` for NULL.
#[track_caller]
fn answers(site: &Site, sql: &str) -> Vec<String> {
    let ran = site.pintail(&["sql", "--format", "json", sql]).exits(0);
    let results = ran.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let rows = results.flat_map(|result| result["rows"].as_array().cloned().unwrap_or_default());
    let cell = |cell: &Value| cell.as_str().unwrap_or("~").to_owned();
    rows.map(|row| row.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join("|")).collect()
}

#[track_caller]
fn fails(site: &Site, sql: &str, words: &str) -> Ran {
    site.pintail(&["sql", sql]).exits(12).says(words)
}
