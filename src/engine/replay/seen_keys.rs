//! The shortcut for filling an empty table.
//!
//! A record none of whose keys was seen before collides with no earlier record, whatever became of
//! those, and any later record that shares a key with it is replayed after it. So it can go
//! straight into the table. A hash seen by chance only sends a record the long way.

use std::sync::Arc;

use super::slots::{LOOK_AHEAD, Slots};
use super::{AlteredValue, Program, Visit, Work};
use crate::value::Column;

/// A hash picks a shard, which keeps 32 more of its bits: half the memory, and small rehashes.
const SHARDS: usize = 1 << 12;

pub struct SeenKeys {
    /// Each unique index's key, and the hashes seen so far.
    keys: Vec<(usize, Vec<Slots<u32, ()>>)>,
    /// The inputs of the table's stored columns.
    slots: Vec<(usize, usize)>,
}

pub struct Split<'a> {
    /// The stored columns of the rows that can be appended.
    pub columns: Vec<Arc<Column>>,
    pub appended: usize,
    /// In the appended rows.
    pub altered: Vec<(Visit, AlteredValue<'a>)>,
    pub to_replay: Vec<Visit>,
}

impl SeenKeys {
    /// None unless the program only fills an empty table.
    pub fn of(program: &Program) -> Option<Self> {
        let insert = program.appending_insert()?;
        let shape = &program.tables[0];
        let unique =
            shape.indexes.iter().zip(&insert.keys).filter(|(index, _)| index.unique.is_some());
        Some(Self {
            keys: unique.map(|(_, key)| (*key, vec![Slots::with_capacity(0); SHARDS])).collect(),
            slots: shape
                .stored_columns()
                .into_iter()
                .map(|column| (column, insert.slots[column]))
                .collect(),
        })
    }

    pub fn split<'a>(&mut self, work: Work<'a>) -> Split<'a> {
        let Work { acquired, visits, .. } = work;
        let mut seen = vec![false; visits.len()];
        for (key, shards) in &mut self.keys {
            let place = |visit: &Visit| {
                let hash = acquired.hashes[*key][visit.record as usize];
                ((hash >> 32) as usize % SHARDS, hash as u32)
            };
            for (visits, seen) in visits.chunks(LOOK_AHEAD).zip(seen.chunks_mut(LOOK_AHEAD)) {
                visits.iter().map(place).for_each(|(shard, tag)| shards[shard].warm(tag));
                for ((shard, tag), seen) in visits.iter().map(place).zip(seen) {
                    *seen |= shards[shard].insert(tag, ()).is_some();
                }
            }
        }
        let (mut new, mut to_replay) = (Vec::with_capacity(visits.len()), Vec::new());
        for (visit, seen) in visits.iter().zip(seen) {
            if seen { to_replay.push(*visit) } else { new.push(*visit) }
        }
        let records: Vec<u32> = new.iter().map(|visit| visit.record).collect();
        let (mut columns, mut altered) = (Vec::with_capacity(self.slots.len()), Vec::new());
        for (column, slot) in &self.slots {
            let is_appended = |(visit, _): &(Visit, _)| to_replay.binary_search(visit).is_err();
            altered.extend(work.altered(*slot, *column).filter(is_appended));
            let input = &acquired.inputs[*slot];
            let whole = records.len() == input.column.len();
            columns.push(if whole {
                Arc::clone(&input.column)
            } else {
                Arc::new(input.column.take(&records))
            });
        }
        Split { columns, appended: records.len(), altered, to_replay }
    }
}
