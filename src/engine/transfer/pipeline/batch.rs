//! The commits of a step that commits batch by batch.

use std::mem;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{Commits, Pipeline};
use crate::diagnostic::Result;
use crate::engine::commit::commit;
use crate::engine::knobs;
use crate::engine::load::{Connections, Load};
use crate::engine::record_set::RecordSlice;

/// Each commit on a lake adds files, and takes a turn among all its writers.
const LAKE_INTERVAL: Duration = Duration::from_secs(3);

pub(super) struct Batch {
    /// Each with the place of its input.
    items: Vec<(usize, Item)>,
    memory: usize,
    memory_limit: usize,
    began: Instant,
}

pub(super) enum Item {
    Records(RecordSlice),
    /// `file` names a plain file that was read to its end.
    End {
        complete: bool,
        file: Option<PathBuf>,
    },
}

impl Batch {
    pub fn new(memory_limit: usize) -> Self {
        Self { items: Vec::new(), memory: 0, memory_limit, began: Instant::now() }
    }

    pub fn push(&mut self, input: usize, item: Item) {
        if let Item::Records(slice) = &item {
            self.memory += slice.record_set.prepared.memory;
        }
        self.items.push((input, item));
    }

    pub fn is_full(&self) -> bool {
        self.memory >= self.memory_limit || knobs::batch_records().is_some()
    }

    fn parts(&self) -> impl Iterator<Item = &RecordSlice> {
        self.items.iter().filter_map(|(_, item)| {
            if let Item::Records(slice) = item { Some(slice) } else { None }
        })
    }

    /// Drops all that follows the record at `position`, and tells whether a record went.
    fn end_at(&mut self, position: u64) -> bool {
        let had_more = self
            .parts()
            .any(|slice| !slice.records.is_empty() && slice.taken + slice.len() > position + 1);
        let holds = |(_, item): &(usize, Item)| match item {
            Item::Records(slice) => (slice.taken..slice.taken + slice.len()).contains(&position),
            Item::End { .. } => false,
        };
        self.items
            .truncate(self.items.iter().position(holds).map_or(usize::MAX, |index| index + 1));
        if let Some((_, Item::Records(slice))) = self.items.last_mut() {
            slice.split_off(position + 1 - slice.taken);
        }
        had_more
    }
}

impl Pipeline<'_, '_> {
    /// Called again and again while a pipe has no more records.
    pub fn commit_in_silence(&mut self) -> Result<()> {
        let is_lake = self.context.settings().database().file().is_none();
        match &self.commits {
            Commits::EachBatch(batch) if is_lake && batch.began.elapsed() < LAKE_INTERVAL => Ok(()),
            _ => self.commit_waiting(),
        }
    }

    /// Nothing waits in a step that is one transaction.
    pub fn commit_waiting(&mut self) -> Result<()> {
        let batch = match &mut self.commits {
            Commits::EachBatch(batch) if !batch.items.is_empty() => {
                mem::replace(batch, Batch::new(batch.memory_limit))
            }
            _ => return Ok(()),
        };
        let connections = self.start()?;
        let snapshots: Vec<_> = self.loads.iter().map(Load::snapshot).collect();
        let reports = self.branches.reports.clone();
        if let Err(failure) = self.commit_batch(&connections, batch) {
            connections.main.rollback();
            self.loads.iter_mut().zip(snapshots).for_each(|(load, it)| load.restore(it));
            self.branches.reports = reports;
            return Err(failure);
        }
        self.loads.iter_mut().for_each(Load::transaction_ended);
        self.archive_whole_files()?;
        self.check_limits(false)
    }

    /// Where ErrorLimit is reached shows only after the replay, so then the batch is cut and done again.
    fn commit_batch(&mut self, connections: &Connections, mut batch: Batch) -> Result<()> {
        let turn = self.turn.unwrap_or(u32::MAX);
        loop {
            let snapshots: Vec<_> = self.loads.iter().map(Load::snapshot).collect();
            connections.main.begin()?;
            for piece in batch.parts().flat_map(|slice| slice.clone().pieces(turn)) {
                self.apply(connections, &piece)?;
            }
            self.loads.iter_mut().try_for_each(|load| load.drain(connections))?;
            let last = self.loads.iter().filter_map(Load::limit_position).min();
            if !last.is_some_and(|last| batch.end_at(last)) {
                break;
            }
            connections.main.rollback();
            self.loads.iter_mut().zip(snapshots).for_each(|(load, it)| load.restore(it));
        }
        batch.items.into_iter().try_for_each(|(input, item)| self.book(input, item))?;
        self.check_max_rejects()?;
        self.check_whole_files()?;
        self.save(&connections.main)?;
        commit(&connections.main)
    }
}
