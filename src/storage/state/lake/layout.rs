//! Makes `_pintail` in a lake, which several processes may try at once.

use super::{Log, board, split};
use crate::diagnostic::Result;
use crate::storage::state::schema::{FORMAT_VERSION, SCHEMA, stored_version, table};
use crate::storage::{CATALOG, Database};

/// Each but the last can lose only to a process that has made the schema, or all of it.
const ATTEMPTS: usize = 3;

/// When a lake is opened. One that is only read may have no state, and stays so.
pub fn prepare(log: Log<'_>, read_only: bool) -> Result<()> {
    let mut attempts = 0;
    while !is_there(log.database)? {
        if read_only {
            return Ok(());
        }
        attempts += 1;
        match create(log.database) {
            Ok(()) => break,
            Err(failure) if attempts == ATTEMPTS => return Err(failure),
            Err(_) => log.database.rollback(),
        }
    }
    log.set_exists();
    Ok(())
}

/// A newer format is refused. Listing the catalog is slow, so that only explains a failure.
fn is_there(database: &Database) -> Result<bool> {
    if stored_version(database).is_ok() {
        return Ok(true);
    }
    let views = database.query(&format!(
        "SELECT 1 FROM duckdb_views()
         WHERE database_name = '{CATALOG}' AND schema_name = '{SCHEMA}' AND view_name = 'format'"
    ))?;
    if views.is_empty() { Ok(false) } else { stored_version(database).map(|_| true) }
}

fn create(database: &Database) -> Result<()> {
    let shared: String = split::NAMES.map(split::create).concat();
    // DuckLake reads all statistics again for each scan of a table that has never had a row.
    let first_rows = [0, 1]
        .map(|turn| format!("INSERT INTO {} (version) VALUES (0);", split::half("log", turn)))
        .concat();
    board::create(database)?;
    database.begin()?;
    database.execute(&format!(
        "CREATE SCHEMA IF NOT EXISTS {CATALOG}.{SCHEMA}; {shared} {first_rows}
         CREATE VIEW {} AS SELECT {FORMAT_VERSION} AS version",
        table("format")
    ))?;
    database.commit()
}
