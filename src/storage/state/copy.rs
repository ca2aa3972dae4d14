//! Copies state between a file and a lake, in a transaction of the one that gets it.

use std::collections::HashSet;

use serde_json::Value as Json;

use super::rejects::{self, Detail};
use super::schema::{ensure, exists, insert_rows, table};
use super::{inquiry, loaded, originals, paused, runs, scripts};
use crate::diagnostic::Result;
use crate::storage::{Chunks, Database, ROW_GROUP_ROWS, RowSource};
use crate::value::{Column, DataType};

/// What decides how later jobs run: the files that tables hold, and paused loads.
pub fn copy_progress(from: &Database, to: &Database) -> Result<()> {
    if !exists(from)? {
        return Ok(());
    }
    ensure(to)?;
    for targets in loaded::targets(from)? {
        loaded::add(to, &targets, &loaded::list(from, &targets)?)?;
    }
    paused::list(from)?.iter().try_for_each(|load| {
        let read = |take: Take<'_>| paused::read(from, load, take);
        in_batches(load.types(), read, |records| paused::save(to, load, records))
    })
}

/// Runs, rejects with their scripts, and the originals of altered values. The error tables must be
/// there already. The days for which each is kept start again.
pub fn copy_history(from: &Database, to: &Database) -> Result<()> {
    if !exists(from)? {
        return Ok(());
    }
    ensure(to)?;
    copy_reject_groups(from, to)?;
    originals::add_groups(to, &originals::list_groups(from)?)?;
    let details = Detail::ALL.map(|(_, data)| data).to_vec();
    for (name, types) in [("rejects", details), ("originals", originals::COLUMNS.to_vec())] {
        let query = format!("SELECT COLUMNS(lambda name: name <> 'rowid') FROM {}", table(name));
        in_batches(types, |take| from.stream(&query, take), |rows| insert_rows(to, name, rows))?;
    }
    runs::list::<Json>(from, None)?.iter().try_for_each(|run| {
        let names = ["id", "job", "script"].map(|it| run[it].as_str().unwrap_or_default().into());
        runs::add(to, names.each_ref(), run)
    })
}

fn copy_reject_groups(from: &Database, to: &Database) -> Result<()> {
    let rows = from.query(&format!("SELECT DISTINCT group_id FROM {}", table("rejects")))?;
    let used: HashSet<i64> = (0..rows.len()).map(|row| rows.count(row, 0).cast_signed()).collect();
    let (history, current) = (inquiry::groups(from, true)?, inquiry::groups(from, false)?);
    let (groups, empty): (Vec<_>, Vec<_>) =
        history.iter().chain(&current).cloned().partition(|group| used.contains(&group.id));
    rejects::register(to, &empty)?;
    rejects::add_groups(to, &groups)?;
    for group in &groups {
        group
            .replayed
            .map_or(Ok(()), |content| rejects::mark_replayed(to, &[group.id], content))?;
    }
    for id in HashSet::<i64>::from_iter(groups.iter().filter_map(|group| group.sender.script)) {
        scripts::find::<Json>(from, id)?.map_or(Ok(()), |script| scripts::save(to, id, &script))?;
    }
    rejects::keep_as_history(to, history.iter().map(|group| group.id))
}

type Take<'a> = &'a mut dyn FnMut(Vec<Column>) -> Result<()>;

/// Gathers small chunks, since a lake makes a file of each batch. The last may be empty.
fn in_batches(
    types: Vec<DataType>,
    read: impl FnOnce(Take<'_>) -> Result<()>,
    mut write: impl FnMut(Chunks) -> Result<()>,
) -> Result<()> {
    let mut batch = Chunks::new(types.clone());
    read(&mut |chunk| {
        batch.push(chunk.into_iter().zip(&types).map(|(column, data)| column.into_type(data)));
        match batch.row_count() {
            rows @ ROW_GROUP_ROWS.. => write(batch.take_first(rows)),
            _ => Ok(()),
        }
    })?;
    write(batch)
}
