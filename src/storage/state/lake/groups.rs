//! The groups of rejects, in a lake's log.
//!
//! A group knows its error table by that table's id. Dropping or renaming a table therefore reads
//! and changes nothing here, and the group is history once no table has the id.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Key, Kind, Log, key_of};
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::state::rejects::RejectGroup;
use crate::storage::tables;

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    group: RejectGroup,
    /// Empty if another client made the table.
    table_id: String,
    /// It only makes its table known as an error table.
    is_empty: bool,
}

#[derive(Serialize, Deserialize)]
struct Replay {
    content: u64,
    time: i64,
}

/// A group as it stands now.
pub struct Standing {
    pub group: RejectGroup,
    pub is_empty: bool,
    pub is_history: bool,
    /// When it was replayed or first known to be history, in microseconds since 1970 in UTC.
    pub retired: Option<i64>,
}

pub fn add(log: Log<'_>, groups: &[RejectGroup], is_empty: bool) -> Result<()> {
    groups.iter().try_for_each(|group| {
        let table_id = group.error_table.as_ref().map(|name| tables::id_of(log.database, name));
        let table_id = table_id.transpose()?.flatten().unwrap_or_default();
        let stored = StoredGroup { group: group.clone(), table_id, is_empty };
        log.put(Kind::RejectGroup, "", key_of(group.id), &stored)
    })
}

/// Oldest first.
pub fn list(log: Log<'_>) -> Result<Vec<Standing>> {
    let cleared: HashMap<Key, i64> = log.list(Kind::Cleared, "")?.into_iter().collect();
    let replays: HashMap<Key, Replay> = log.list(Kind::Replayed, "")?.into_iter().collect();
    let names = tables::names_by_id(log.database)?;
    let mut groups = Vec::new();
    for (key, StoredGroup { mut group, table_id, is_empty }) in log.list(Kind::RejectGroup, "")? {
        let (cleared, replay) = (cleared.get(&key).copied(), replays.get(&key));
        let is_gone = match (&mut group.error_table, names.get(&table_id)) {
            (None, _) => false,
            (Some(name), Some(present)) => {
                name.clone_from(present);
                false
            }
            (Some(name), None) => tables::id_of(log.database, name)? != Some(table_id),
        };
        group.replayed = replay.map(|replay| replay.content);
        let retired = cleared.max(replay.map(|replay| replay.time));
        groups.push(Standing {
            group,
            is_empty,
            is_history: is_gone || cleared.is_some(),
            retired,
        });
    }
    groups.sort_by_key(|standing| (standing.group.started, standing.group.id));
    Ok(groups)
}

pub fn keep_as_history(log: Log<'_>, mut ids: impl Iterator<Item = i64>) -> Result<()> {
    let now = jiff::Timestamp::now().as_microsecond();
    ids.try_for_each(|id| log.put(Kind::Cleared, "", key_of(id), &now))
}

pub fn mark_replayed(log: Log<'_>, ids: &[i64], content: u64) -> Result<()> {
    let replay = Replay { content, time: jiff::Timestamp::now().as_microsecond() };
    ids.iter().try_for_each(|id| log.put(Kind::Replayed, "", key_of(*id), &replay))
}

pub fn forget(log: Log<'_>, error_table: &TableName) -> Result<()> {
    let is_in_it = |it: &Standing| it.group.error_table.as_ref() == Some(error_table);
    let current = list(log)?.into_iter().filter(|it| !it.is_history && is_in_it(it));
    remove(log, current.map(|standing| standing.group.id))
}

/// No query finds their rejects any more.
pub fn remove(log: Log<'_>, ids: impl Iterator<Item = i64>) -> Result<()> {
    let keys: HashSet<Key> = ids.map(key_of).collect();
    [Kind::RejectGroup, Kind::Cleared, Kind::Replayed]
        .into_iter()
        .try_for_each(|kind| log.remove(kind, "", |key| keys.contains(&key)))
}
