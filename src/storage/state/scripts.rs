//! The scripts whose steps have refused records, so that mended ones can go the same way.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::lake::{Kind, Log, key_of};
use super::schema::{from_json, table, to_json};
use crate::diagnostic::Result;
use crate::storage::Database;

pub fn save(database: &Database, id: i64, script: &impl Serialize) -> Result<()> {
    if let Some(log) = Log::of(database) {
        return log.put(Kind::Script, "", key_of(id), script);
    }
    let scripts = table("scripts");
    database.execute_with(&format!("DELETE FROM {scripts} WHERE id = ?"), &[id.into()])?;
    database.insert(&scripts, &[[id.into(), (&to_json(script)?).into()]])
}

pub fn find<T: DeserializeOwned>(database: &Database, id: i64) -> Result<Option<T>> {
    if let Some(log) = Log::of(database) {
        let mut scripts = log.list(Kind::Script, "")?.into_iter();
        return Ok(scripts.find(|(key, _)| *key == key_of(id)).map(|it| it.1));
    }
    let query = format!("SELECT script FROM {} WHERE id = ?", table("scripts"));
    let rows = database.query_with(&query, &[id.into()])?;
    (!rows.is_empty()).then(|| from_json(&rows.text(0, 0))).transpose()
}
