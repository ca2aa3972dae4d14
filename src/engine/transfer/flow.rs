//! Hands records to the consumers in order, and decides when to commit.
//!
//! A step whose consumers are all Stream commits batch by batch, each with its place in the input.
//! Any other step is one transaction.

use std::mem;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::archive::{Stamp, archive};
use super::held::{self, Held};
use super::ledger::{Cursor, Ledger};
use super::outputs::Outputs;
use super::producers::{Producers, Stop};
use super::stage::Stage;
use crate::diagnostic::Result;
use crate::engine::commit::commit;
use crate::engine::context::Context;
use crate::engine::journal::Journal;
use crate::engine::knobs;
use crate::engine::load::{Connections, Load};
use crate::engine::parcel::Part;
use crate::plan::Source;

pub(super) struct Flow<'a, 'job> {
    pub context: &'a mut Context<'job>,
    pub journal: &'a mut Journal,
    pub stage: Stage<'a>,
    pub ledger: Ledger,
    pub producers: Producers<'a>,
    pub loads: Vec<Load<'a>>,
    pub outputs: Outputs<'a>,
    pub held: Option<Held>,
    /// The outputs and the error files.
    pub written_files: Vec<PathBuf>,
    pub commits_as_it_goes: bool,
    /// Two loads touch one table, so each record must pass both before the next comes.
    pub takes_turns: bool,
    pub batch_memory: usize,
    /// Whether the step's tables and state are in the database.
    pub has_started: bool,
    /// Whether the one transaction of the step is committed.
    pub is_applied: bool,
    /// Whether another process may have had the database since the step last looked.
    pub has_let_go: bool,
    /// Scanned files whose records are all taken, to be archived after the next commit.
    pub loaded: Vec<Loaded>,
    pub connections: Option<Rc<Connections>>,
    pub waiting: Batch,
    pub last_checkpoint: Instant,
}

pub(super) struct Loaded {
    pub branch: usize,
    pub path: PathBuf,
    pub stamp: Stamp,
}

#[derive(Default)]
pub(super) struct Batch {
    /// Each with its input's place in the ledger.
    items: Vec<(usize, Item)>,
    memory: usize,
}

enum Item {
    Records(Part),
    End { complete: bool, loaded: Option<Loaded> },
}

impl Batch {
    fn parts(&self) -> impl Iterator<Item = &Part> {
        self.items
            .iter()
            .filter_map(|(_, item)| if let Item::Records(part) = item { Some(part) } else { None })
    }

    /// Drops all that follows the record at `position`, and tells whether a record went.
    fn end_at(&mut self, position: u64) -> bool {
        let had_more = self
            .parts()
            .any(|part| !part.records.is_empty() && part.taken + part.len() > position + 1);
        let holds = |(_, item): &(usize, Item)| matches!(item, Item::Records(part) if (part.taken..part.taken + part.len()).contains(&position));
        self.items
            .truncate(self.items.iter().position(holds).map_or(usize::MAX, |index| index + 1));
        if let Some((_, Item::Records(part))) = self.items.last_mut() {
            part.split_off(position + 1 - part.taken);
        }
        had_more
    }
}

impl Flow<'_, '_> {
    pub fn connections(&mut self) -> Result<Rc<Connections>> {
        if let Some(connections) = &self.connections {
            return Ok(Rc::clone(connections));
        }
        let connections = Rc::new(Connections::new(self.context.database()?)?);
        if mem::take(&mut self.has_let_go) {
            self.check_again(&connections.main)?;
        }
        Ok(Rc::clone(self.connections.insert(connections)))
    }

    /// Waits, and lets others have the database meanwhile unless a transaction is open.
    pub fn idle(&mut self, duration: Duration) -> Result<()> {
        if self.commits_as_it_goes {
            self.connections = None;
            self.has_let_go = true;
            self.context.release_database();
        }
        self.context.sleep(duration)
    }

    /// Takes the next records of an input, and tells whether more are wanted.
    pub fn deliver(&mut self, cursor: &mut Cursor, mut part: Part) -> Result<bool> {
        self.context.check_signal()?;
        self.ledger.skip_committed(cursor, &mut part)?;
        let stop = self.producers.admit(&mut part);
        if !part.is_empty() {
            for piece in part.clone().pieces(knobs::batch_records().unwrap_or(u32::MAX)) {
                self.accept(cursor.input, Item::Records(piece))?;
            }
        }
        match stop {
            Some(Stop::Enough) => return Ok(false),
            Some(Stop::Failed(failure)) => return Err(failure),
            Some(Stop::BadRecord(index)) => {
                self.commit_waiting()?;
                self.producers.refuse(&part, index)?;
            }
            None => {}
        }
        if self
            .context
            .options
            .checkpoint_interval
            .is_some_and(|interval| self.last_checkpoint.elapsed() >= interval)
        {
            self.checkpoint()?;
        }
        Ok(true)
    }

    pub fn end_input(
        &mut self,
        cursor: &Cursor,
        complete: bool,
        loaded: Option<Loaded>,
    ) -> Result<()> {
        if complete {
            self.ledger.check_end(cursor)?;
        }
        self.accept(cursor.input, Item::End { complete, loaded })
    }

    fn accept(&mut self, input: usize, mut item: Item) -> Result<()> {
        if self.commits_as_it_goes {
            self.waiting.memory +=
                if let Item::Records(part) = &item { part.parcel.prepared.memory } else { 0 };
            self.waiting.items.push((input, item));
            let is_full =
                self.waiting.memory >= self.batch_memory || knobs::batch_records().is_some();
            return if is_full { self.commit_waiting() } else { Ok(()) };
        }
        if let Item::Records(part) = &mut item {
            self.acquire(part)?;
            if let Some(held) = self.held.as_mut().filter(|held| held.pauses) {
                held.keep(&*self.context.database()?, part)?;
            }
        }
        self.book(input, item)?;
        self.check_limits(false)
    }

    /// Takes the records that earlier jobs kept for this one.
    pub fn take_held(&mut self) -> Result<()> {
        let Some(load) =
            self.held.as_ref().filter(|held| held.exists).map(|held| held.load.clone())
        else {
            return Ok(());
        };
        let connections = self.connections()?;
        held::read(&connections.main, &load, self.stage, &connections.oracle, |mut part| {
            part.taken = self.producers.taken;
            self.producers.taken += part.len();
            self.acquire(&mut part)?;
            self.check_limits(false)
        })
    }

    /// Gives a part to the consumers of a step that is one transaction, cut where ErrorLimit is reached.
    fn acquire(&mut self, part: &mut Part) -> Result<()> {
        let connections = self.start()?;
        if let Some(last) = self.loads.iter().filter_map(|load| load.foresee_limit(part)).min() {
            part.split_off(last + 1 - part.taken);
        }
        self.outputs.write(part)?;
        self.apply(&connections, part)
    }

    fn apply(&mut self, connections: &Connections, part: &Part) -> Result<()> {
        let drains = self.takes_turns || knobs::batch_records().is_some();
        for piece in part.clone().pieces(if self.takes_turns { 1 } else { u32::MAX }) {
            for load in &mut self.loads {
                load.take(connections, &piece)?;
                if drains {
                    load.drain(connections)?;
                }
            }
        }
        Ok(())
    }

    fn book(&mut self, input: usize, item: Item) -> Result<()> {
        match item {
            Item::Records(part) => {
                self.ledger.advance(input, &part, self.commits_as_it_goes);
                self.count_written_alterations(&part);
                self.producers.book(&part)?;
            }
            Item::End { complete, loaded } => {
                self.ledger.end(input, complete);
                self.loaded.extend(loaded);
            }
        }
        Ok(())
    }

    /// A load counts what is altered by its target's column, and a file has only the field.
    fn count_written_alterations(&mut self, part: &Part) {
        let fields = self.stage.transfer.fields.iter().zip(&part.parcel.prepared.fields);
        for (field, values) in fields.filter(|_| !self.outputs.is_empty()) {
            for (_, alteration) in values
                .alterations
                .iter()
                .filter(|(record, _)| part.selected().binary_search(record).is_ok())
            {
                self.producers.count_altered(
                    part.parcel.origin.branch,
                    &field.name,
                    *alteration,
                    1,
                );
            }
        }
    }

    pub fn checkpoint(&mut self) -> Result<()> {
        self.commit_waiting()?;
        self.last_checkpoint = Instant::now();
        self.check_limits(true)
    }

    pub fn check_limits(&self, at_checkpoint: bool) -> Result<()> {
        self.loads.iter().try_for_each(|load| load.check_limit(at_checkpoint))
    }

    /// Only a step that commits as it goes has anything waiting.
    pub fn commit_waiting(&mut self) -> Result<()> {
        let batch = mem::take(&mut self.waiting);
        if batch.items.is_empty() {
            return Ok(());
        }
        let connections = self.start()?;
        let snapshots: Vec<_> = self.loads.iter().map(Load::snapshot).collect();
        let reports = self.producers.reports.clone();
        if let Err(failure) = self.commit_batch(&connections, batch) {
            connections.main.rollback();
            self.loads
                .iter_mut()
                .zip(snapshots)
                .for_each(|(load, snapshot)| load.restore(snapshot));
            self.producers.reports = reports;
            return Err(failure);
        }
        self.loads.iter_mut().for_each(Load::transaction_ended);
        self.archive_loaded()?;
        self.check_limits(false)
    }

    /// Where ErrorLimit is reached shows only after the replay, so then the batch is cut and done again.
    fn commit_batch(&mut self, connections: &Connections, mut batch: Batch) -> Result<()> {
        loop {
            let snapshots: Vec<_> = self.loads.iter().map(Load::snapshot).collect();
            connections.main.begin()?;
            batch.parts().try_for_each(|part| self.apply(connections, part))?;
            self.loads.iter_mut().try_for_each(|load| load.drain(connections))?;
            if !self
                .loads
                .iter()
                .filter_map(Load::limit_position)
                .min()
                .is_some_and(|last| batch.end_at(last))
            {
                break;
            }
            connections.main.rollback();
            self.loads
                .iter_mut()
                .zip(snapshots)
                .for_each(|(load, snapshot)| load.restore(snapshot));
        }
        batch.items.into_iter().try_for_each(|(input, item)| self.book(input, item))?;
        self.save(&connections.main)?;
        commit(&connections.main)
    }

    pub fn archive_loaded(&mut self) -> Result<()> {
        for Loaded { branch, path, stamp } in mem::take(&mut self.loaded) {
            if let Source::Files(source) = &self.stage.transfer.branches[branch].source {
                self.journal.state.warned |= archive(self.context, source, &path, stamp)?;
            }
        }
        Ok(())
    }
}
