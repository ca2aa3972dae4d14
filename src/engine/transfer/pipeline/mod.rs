//! Hands records to the consumers in order, and decides when to commit.

mod batch;
mod files;
mod gates;
mod lifecycle;
mod mending;
mod repeats;

use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use batch::{Batch, Item};
use files::WholeFile;
use repeats::Repeats;

use super::branches::{Branches, Stop};
use super::inputs::{Cursor, Inputs};
use super::needs;
use super::outputs::Outputs;
use super::pause::{self, Pause};
use super::preparer::Preparer;
use super::producer::Profile;
use super::written::WrittenFiles;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::engine::context::Context;
use crate::engine::journal::Journal;
use crate::engine::load::{Connections, Load, Sizes};
use crate::engine::record_set::RecordSlice;
use crate::engine::report::StepReport;
use crate::engine::{Event, knobs};
use crate::plan::{Counter, TaskCounts};
use crate::storage::lake::Held;
use crate::storage::state::expectations::Expectation;

pub(super) struct Pipeline<'a, 'job> {
    pub context: &'a mut Context<'job>,
    pub preparer: Preparer<'a>,
    pub inputs: Inputs,
    pub branches: Branches<'a>,
    /// The locks on the step's tables.
    pub held: Held,
    journal: &'a mut Journal,
    loads: Vec<Load<'a>>,
    outputs: Outputs<'a>,
    pause: Option<Pause>,
    commits: Commits,
    stage: Stage,
    link: Link,
    /// The most records that one load takes and applies before the next load has its turn.
    turn: Option<u32>,
    /// Files whose records are all taken, and not yet committed.
    whole_files: Vec<WholeFile>,
    /// What a restart must find if it skips this step, beside the files among `inputs`.
    expectations: Vec<Expectation>,
    /// The same for the files that records name, which are saved with those records.
    named_files: Vec<Expectation>,
    last_checkpoint: Instant,
    repeats: Repeats,
    has_kept_script: bool,
    counted_before: TaskCounts,
}

enum Commits {
    /// Each with its place in the input. This batch waits to fill.
    EachBatch(Batch),
    /// The step is one transaction.
    AtEnd,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The step has made no table and no file.
    Unstarted,
    Started,
    /// Its one transaction is committed.
    Applied,
}

enum Link {
    Unopened,
    Open(Rc<Connections>),
    /// Another process may have had the database since.
    Released,
}

impl<'a, 'job> Pipeline<'a, 'job> {
    /// `profiles` has one for each branch.
    pub fn new(
        context: &'a mut Context<'job>,
        journal: &'a mut Journal,
        preparer: Preparer<'a>,
        profiles: Vec<Profile<'a>>,
        inputs: Inputs,
        sizes: Sizes,
    ) -> Self {
        let (loaders, outputs) = (preparer.loaders, Outputs::new(preparer.transfer));
        let load = |(index, loader)| Load::new(loader, index, &journal.job, sizes);
        let each_batch = outputs.is_empty()
            && context.session.replay.is_none()
            && loaders.iter().all(|loader| loader.plan.protocol.rules().commits_each_batch);
        let share_a_table = loaders.iter().any(|loader| loader.shares_table(loaders));
        Self {
            branches: Branches::new(preparer.transfer, profiles, &inputs),
            loads: loaders.iter().enumerate().map(load).collect(),
            commits: if each_batch {
                Commits::EachBatch(Batch::new(sizes.batch_memory))
            } else {
                Commits::AtEnd
            },
            counted_before: journal.state.counts.clone(),
            turn: if share_a_table { Some(1) } else { knobs::batch_records() },
            context,
            preparer,
            inputs,
            journal,
            outputs,
            held: Held::default(),
            pause: None,
            stage: Stage::Unstarted,
            link: Link::Unopened,
            whole_files: Vec::new(),
            expectations: Vec::new(),
            named_files: Vec::new(),
            last_checkpoint: Instant::now(),
            repeats: Repeats::default(),
            has_kept_script: false,
        }
    }

    pub fn fill(&self, report: &mut StepReport) {
        report.producers.clone_from(&self.branches.reports);
        report.loads = self.loads.iter().map(Load::report).collect();
        report.writers.clone_from(&self.outputs.reports);
    }

    pub fn commits_each_batch(&self) -> bool {
        matches!(self.commits, Commits::EachBatch(_))
    }

    pub fn written_files(&self) -> WrittenFiles<'a> {
        WrittenFiles { exports: self.outputs.options(), error_files: self.branches.error_files() }
    }

    pub fn connections(&mut self) -> Result<Rc<Connections>> {
        if let Link::Open(connections) = &self.link {
            return Ok(Rc::clone(connections));
        }
        let connections = Rc::new(Connections::new(self.context.database()?)?);
        if matches!(self.link, Link::Released) {
            let needs = needs(self.preparer.transfer, self.context.settings(), self.journal);
            self.held = self.context.hold_all(&needs)?;
            self.check_again(&connections.main)?;
        }
        self.link = Link::Open(Rc::clone(&connections));
        Ok(connections)
    }

    /// Waits, and lets others have the database meanwhile unless a transaction is open.
    pub fn idle(&mut self, duration: Duration) -> Result<()> {
        if self.commits_each_batch() {
            (self.link, self.held) = (Link::Released, Held::default());
            self.context.release_database();
        }
        self.context.sleep(duration)
    }

    /// `bytes` of `total_bytes` are read, if the producer can tell.
    pub fn tell_progress(&mut self, bytes: u64, total_bytes: Option<u64>) {
        self.context.tell(Event::Progress { records: self.branches.taken, bytes, total_bytes });
    }

    /// Takes the next records of an input, and tells whether more are wanted.
    pub fn deliver(&mut self, cursor: &mut Cursor, mut slice: RecordSlice) -> Result<bool> {
        self.context.check_signal()?;
        self.inputs.skip_committed(cursor, &mut slice)?;
        let stop = self.branches.admit(&mut slice);
        if !slice.is_empty() {
            for piece in slice.clone().pieces(knobs::batch_records().unwrap_or(u32::MAX)) {
                self.accept(cursor.input, Item::Records(piece))?;
            }
        }
        match stop {
            Some(Stop::Enough) => return Ok(false),
            Some(Stop::Failed(failure)) => return Err(failure),
            Some(Stop::BadRecord(index)) => {
                self.commit_waiting()?;
                self.branches.refuse(&slice, index)?;
            }
            None => {}
        }
        let interval = self.context.options.checkpoint_interval;
        if interval.is_some_and(|interval| self.last_checkpoint.elapsed() >= interval) {
            self.checkpoint()?;
        }
        Ok(true)
    }

    /// `file` is the input's name, if it is a plain file.
    pub fn end_input(
        &mut self,
        cursor: &Cursor,
        complete: bool,
        file: Option<&Path>,
    ) -> Result<()> {
        if complete {
            self.inputs.check_end(cursor)?;
        }
        let file = file.filter(|_| complete).map(Path::to_owned);
        self.accept(cursor.input, Item::End { complete, file })
    }

    fn accept(&mut self, input: usize, item: Item) -> Result<()> {
        match (&mut self.commits, item) {
            (Commits::EachBatch(batch), item) => {
                batch.push(input, item);
                return if batch.is_full() { self.commit_waiting() } else { Ok(()) };
            }
            (Commits::AtEnd, Item::Records(slice)) => self.acquire(slice, Some(input))?,
            (Commits::AtEnd, end) => self.book(input, end)?,
        }
        self.check_limits(false)
    }

    /// Takes the records that earlier jobs kept for this one.
    pub fn take_paused(&mut self) -> Result<()> {
        let Some(load) = self.pause.as_ref().filter(|it| it.exists).map(|it| it.load.clone())
        else {
            return Ok(());
        };
        let connections = self.connections()?;
        pause::read(&connections.main, &load, self.preparer, &connections.evaluator, |mut slice| {
            slice.taken = self.branches.taken;
            self.branches.taken += slice.len();
            self.acquire(slice, None)?;
            self.check_limits(false)
        })
    }

    /// Gives a slice to the consumers of a step that is one transaction, cut where ErrorLimit is
    /// reached. `input` is None for the records of a paused load.
    ///
    /// Everyone gets the piece on which one fails, so that all count the same records.
    fn acquire(&mut self, mut slice: RecordSlice, input: Option<usize>) -> Result<()> {
        let connections = self.start()?;
        if let Some(last) = self.loads.iter().filter_map(|load| load.foresee_limit(&slice)).min() {
            slice.split_off(last + 1 - slice.taken);
        }
        for piece in slice.pieces(self.turn.unwrap_or(u32::MAX)) {
            let mut outcome = self.outputs.write(&piece).and(self.apply(&connections, &piece));
            if let Some(input) = input {
                if let Some(pause) = self.pause.as_mut().filter(|pause| pause.pauses) {
                    outcome = outcome.and_then(|()| pause.keep(&connections.main, &piece));
                }
                outcome = outcome.and(self.book(input, Item::Records(piece)));
            }
            outcome?;
        }
        Ok(())
    }

    /// `piece` is no longer than a turn.
    fn apply(&mut self, connections: &Connections, piece: &RecordSlice) -> Result<()> {
        let mut outcome = Ok(());
        for load in &mut self.loads {
            outcome = outcome.and(load.take(connections, piece));
            if self.turn.is_some() {
                outcome = outcome.and_then(|()| load.drain(connections));
            }
        }
        outcome
    }

    /// Counts what the consumers have taken.
    fn book(&mut self, input: usize, item: Item) -> Result<()> {
        match item {
            Item::Records(slice) => {
                self.inputs.advance(input, &slice, self.commits_each_batch());
                self.note_named_files(&slice);
                self.count_written_alterations(&slice);
                self.branches.book(&slice)?;
                self.show_bad(&slice);
            }
            Item::End { complete, file } => {
                self.inputs.end(input, complete);
                self.whole_files.extend(file.map(|path| WholeFile { input, path }));
            }
        }
        Ok(())
    }

    fn show_bad(&mut self, slice: &RecordSlice) {
        let is_wanted = |_: &_| self.branches.profiles[slice.record_set.origin.branch].shows_bad;
        let Some(block) = slice.record_set.records.block().filter(is_wanted) else { return };
        for bad in slice.bad() {
            let warning =
                Diagnostic { severity: Severity::Warning, help: None, ..block.diagnose(bad) };
            self.context.tell(Event::Diagnostic(&warning));
        }
    }

    /// What earlier runs have committed, and all of this one.
    fn counts(&self) -> TaskCounts {
        let mut counts = if self.commits_each_batch() {
            self.counted_before.clone()
        } else {
            TaskCounts::default()
        };
        for (import, report) in self.branches.reports.iter().enumerate() {
            counts.add(import, None, Counter::Read, report.read);
            counts.add(import, None, Counter::Malformed, report.bad);
        }
        self.loads.iter().for_each(|load| load.add_counts(&mut counts));
        counts
    }

    /// A load counts what is altered by its target's column, and a file has only the field.
    fn count_written_alterations(&mut self, slice: &RecordSlice) {
        let fields = self.preparer.transfer.fields.iter().zip(&slice.record_set.prepared.fields);
        for (field, values) in fields.filter(|_| !self.outputs.is_empty()) {
            for (_, alteration) in values
                .alterations
                .iter()
                .filter(|(record, _)| slice.selected().binary_search(record).is_ok())
            {
                self.branches.count_altered(
                    slice.record_set.origin.branch,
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

    fn check_limits(&self, at_checkpoint: bool) -> Result<()> {
        self.loads.iter().try_for_each(|load| load.check_limit(at_checkpoint))
    }
}
