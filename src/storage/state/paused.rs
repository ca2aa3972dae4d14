//! The records that PauseAcq keeps until a later job applies them.

use serde::{Deserialize, Serialize};

use super::schema::{exists, from_json, table, to_json};
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::emit::data_type;
use crate::value::{DataType, Type};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PausedLoad {
    /// Names the table that holds the records.
    pub id: u32,
    pub targets: Vec<TableName>,
    pub fields: Vec<(String, Type)>,
    /// Its error, log and work tables, which the later job takes over.
    pub tables: Vec<TableName>,
    pub records: u64,
    /// The text of its statement, if it has just one. FastLoad may end a load without repeating it.
    #[serde(default)]
    pub statement: Option<String>,
}

impl PausedLoad {
    /// The SQL name of the table that holds the records, in the columns `c0`, `c1` and so on.
    pub fn records_table(&self) -> String {
        table(&format!("paused_{}", self.id))
    }
}

pub fn list(database: &Database) -> Result<Vec<PausedLoad>> {
    if !exists(database)? {
        return Ok(Vec::new());
    }
    let rows = database.query(&format!("SELECT state FROM {} ORDER BY id", table("paused")))?;
    (0..rows.len()).map(|row| from_json(&rows.text(row, 0))).collect()
}

/// Makes the table for the records too, with columns of these types, unless it is there.
pub fn save(database: &Database, load: &PausedLoad, types: &[DataType]) -> Result<()> {
    let columns: Vec<String> = types
        .iter()
        .enumerate()
        .map(|(index, data)| format!("c{index} {}", data_type(data)))
        .collect();
    let create =
        format!("CREATE TABLE IF NOT EXISTS {} ({})", load.records_table(), columns.join(", "));
    database.execute(&create)?;
    describe(database, load)
}

fn describe(database: &Database, load: &PausedLoad) -> Result<()> {
    forget(database, load)?;
    database.insert(&table("paused"), &[[i64::from(load.id).into(), (&to_json(load)?).into()]])
}

fn forget(database: &Database, load: &PausedLoad) -> Result<()> {
    let delete = format!("DELETE FROM {} WHERE id = ?", table("paused"));
    database.execute_with(&delete, &[i64::from(load.id).into()])
}

/// To be called when any table is renamed. The records follow their target.
pub fn table_renamed(database: &Database, old: &TableName, new: &TableName) -> Result<()> {
    for mut load in list(database)?.into_iter().filter(|load| load.targets.contains(old)) {
        load.targets.iter_mut().filter(|target| *target == old).for_each(|it| *it = new.clone());
        describe(database, &load)?;
    }
    Ok(())
}

/// Drops the records that wait for any of `targets`.
pub fn release(database: &Database, targets: &[TableName]) -> Result<()> {
    for load in list(database)?
        .iter()
        .filter(|load| load.targets.iter().any(|target| targets.contains(target)))
    {
        database.execute(&format!("DROP TABLE {}", load.records_table()))?;
        forget(database, load)?;
    }
    Ok(())
}
