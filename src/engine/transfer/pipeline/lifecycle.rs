//! How a transfer is checked, started, finished and given up.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::{Link, Pipeline, Stage};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::GATE;
use crate::engine::commit::{commit, transaction};
use crate::engine::journal::{Journal, cannot_restart, stored_steps};
use crate::engine::load::{Connections, Load};
use crate::engine::transfer::outputs::undo_appends;
use crate::engine::transfer::pause::Pause;
use crate::engine::{Event, restart};
use crate::record::{Writing, is_file_changed};
use crate::sql::catalog::TableName;
use crate::storage::state::steps::Phase;
use crate::storage::state::{self, appends, paused};
use crate::storage::tables;
use crate::storage::{Database, is_interruption};

impl Pipeline<'_, '_> {
    /// Does what is left of the step. `read` delivers all the input.
    pub fn run(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outcome = if self.journal.state.phase == Phase::Applied {
            self.stage = Stage::Applied;
            self.find_unarchived().and_then(|()| self.finish_archiving())
        } else {
            match self.recall_files().and_then(|()| self.skip_whole_step()) {
                Ok(false) => self.check().and_then(|()| read(self)).and_then(|()| self.finish()),
                skipped => skipped.map(drop),
            }
        };
        // A wait for a file that a signal ends looks like a failure of that file.
        outcome
            .map_err(|failure| self.give_up(self.context.check_signal().err().unwrap_or(failure)))
    }

    /// All that can refuse the step before its first record. It changes nothing.
    fn check(&mut self) -> Result<()> {
        let (database, written) = (self.context.database()?, self.written_files());
        written.check(self.context)?;
        for warning in written.check_history(&database, self.journal)? {
            self.context.tell(Event::Diagnostic(&warning));
            self.journal.state.warned = true;
        }
        for loader in self.preparer.loaders {
            if let Some(pause) =
                Pause::find(&database, loader.plan, &self.preparer.transfer.fields)?
            {
                if self.preparer.transfer.consumers.len() > 1 {
                    let refusal = Diagnostic::unsupported("a paused load beside another consumer")
                        .label(loader.plan.span, "this load");
                    return Err(refusal.help("give it a step of its own"));
                }
                self.pause = Some(pause);
            }
        }
        let found = tables::tables_among(&database, &self.journal.state.error_tables)?;
        for name in &self.journal.state.error_tables {
            if !found.contains(name) {
                return Err(cannot_restart(
                    &self.journal.job,
                    format!("its error table `{name}` is gone"),
                    "put the table back",
                ));
            }
        }
        let own = self.earlier_tables();
        self.loads.iter().try_for_each(|load| load.check(&database, &own))
    }

    pub(super) fn check_again(&mut self, database: &Database) -> Result<()> {
        self.loads.iter().try_for_each(|load| load.check_unchanged(database))?;
        if self.stage == Stage::Unstarted {
            return self.check();
        }
        // Clearing the rejects of a running scan is fair, and takes its error table away.
        let create = || self.loads.iter().try_for_each(|load| load.create_tables(database));
        let own: Vec<_> = self.journal.state.own_tables().collect();
        let is_whole = tables::tables_among(database, own.iter().copied())?.len() >= own.len();
        if is_whole { Ok(()) } else { transaction(database, create) }
    }

    /// The tables that an earlier attempt or a paused load made.
    fn earlier_tables(&self) -> Vec<TableName> {
        let state = &self.journal.state;
        let pause = self.pause.iter().flat_map(|pause| &pause.load.tables);
        state.error_tables.iter().chain(&state.work_tables).chain(pause).cloned().collect()
    }

    /// Makes the step's files and tables when the first record or the end of the input comes.
    pub(super) fn start(&mut self) -> Result<Rc<Connections>> {
        let connections = self.connections()?;
        if self.stage != Stage::Unstarted {
            return Ok(connections);
        }
        let (database, is_dry_run) = (&*connections.main, self.context.settings().dry_run);
        if self.outputs.appends() && !is_dry_run {
            let Journal { job, position, .. } = &*self.journal;
            transaction(database, || {
                self.journal.save(database)?;
                undo_appends(&appends::take(database, job, *position)?)
            })?;
        }
        let writing = Writing { dry_run: is_dry_run, cancel: Arc::clone(self.context.cancel()) };
        self.outputs.open(self.context.threads(), &writing)?;
        if !self.branches.error_files().is_empty() {
            let steps = stored_steps(database, &self.journal.job)?.into_iter();
            let lengths: Vec<_> = steps.flat_map(|step| step.state.error_file_lengths).collect();
            self.branches.open_error_files(&lengths, is_dry_run)?;
        }
        if !self.loads.is_empty() {
            let made = self.loads.iter().flat_map(|it| it.error_tables().chain(it.placeholders()));
            let databases = tables::new_databases(database, made)?;
            let _held =
                (!databases.is_empty()).then(|| self.context.hold_all(&databases)).transpose()?;
            transaction(database, || self.create_tables(database))?;
        }
        self.stage = Stage::Started;
        if !self.commits_each_batch() {
            database.begin()?;
        }
        Ok(connections)
    }

    fn create_tables(&mut self, database: &Database) -> Result<()> {
        let earlier = self.earlier_tables();
        let state = &mut self.journal.state;
        state.error_tables = self.loads.iter().flat_map(Load::error_tables).cloned().collect();
        state.work_tables = self.loads.iter().flat_map(Load::placeholders).cloned().collect();
        let renamed = earlier
            .iter()
            .filter(|name| !state.error_tables.contains(name) && !state.work_tables.contains(name));
        tables::drop_empty_tables(database, renamed)?;
        self.loads.iter().try_for_each(|load| load.create_tables(database))?;
        self.journal.save(database)
    }

    /// Writes the state, in the transaction of the records that it describes.
    pub(super) fn save(&mut self, database: &Database) -> Result<()> {
        self.journal.state.counts = self.counts();
        let reports = &self.branches.reports;
        let is_blemished = self.loads.iter().any(Load::has_blemishes)
            || reports.iter().any(|report| !report.altered.is_empty());
        let is_strict =
            self.context.settings().strict || self.branches.profiles.iter().any(|it| it.strict);
        let state = &mut self.journal.state;
        state.warned |=
            reports.iter().any(|report| report.error_file_records > 0) || is_strict && is_blemished;
        state.error_file_lengths = self.branches.flush_error_files()?;
        self.journal.save(database)?;
        self.inputs.save(database, self.journal)?;
        self.save_loaded_files(database)?;
        self.save_for_mending(database)?;
        self.save_named_files(database)
    }

    /// At the end of the input.
    fn finish(&mut self) -> Result<()> {
        self.check_min_records()?;
        self.checkpoint()?;
        let connections = self.start()?;
        let database = &*connections.main;
        if self.commits_each_batch() {
            return transaction(database, || self.close(&connections, Phase::Finished));
        }
        for load in &mut self.loads {
            if load.compiled.plan.delete_task && self.preparer.transfer.branches.is_empty() {
                load.delete_alone(&connections)?;
            }
            load.commit_acquisition_errors(&connections)?;
            load.drain(&connections)?;
        }
        self.check_limits(true)?;
        self.check_max_rejects()?;
        self.check_whole_files()?;
        self.publish(database)?;
        let archives = self.branches.profiles.iter().any(|profile| profile.archive.is_some());
        let phase = if archives { Phase::Applied } else { Phase::Finished };
        self.close(&connections, phase)?;
        commit(database)?;
        self.stage = Stage::Applied;
        if phase == Phase::Applied { self.finish_archiving() } else { Ok(()) }
    }

    /// Files go into place before the commit, since a restart can write them again.
    fn publish(&mut self, database: &Database) -> Result<()> {
        let finished = self.outputs.finish()?;
        finished
            .iter()
            .flat_map(|files| &files.warnings)
            .for_each(|warning| self.context.tell(Event::Diagnostic(warning)));
        self.journal.state.warned |= finished.iter().any(|files| files.is_misleading);
        let paths: Vec<PathBuf> = finished.iter().flat_map(|files| files.paths()).collect();
        let appended = self.outputs.appended(&finished);
        if !appended.is_empty() && !self.context.settings().dry_run {
            let side = database.another_connection()?;
            transaction(&side, || {
                appends::add(&side, &self.journal.job, self.journal.position, &appended)
            })?;
        }
        self.outputs.publish(finished)?;
        if paths.is_empty() {
            return Ok(());
        }
        self.journal.state.written_files =
            paths.iter().map(|it| it.display().to_string()).collect();
        state::ensure(database)?;
        restart::accept_own_changes(self.context, database, &self.journal.job, Some(&paths))
    }

    fn close(&mut self, connections: &Connections, phase: Phase) -> Result<()> {
        let database = &*connections.main;
        match &mut self.pause {
            Some(pause) if pause.pauses => {
                pause.load.tables =
                    [&self.journal.state.error_tables[..], &self.journal.state.work_tables]
                        .concat();
                pause.save(database)?;
            }
            pause => {
                pause
                    .iter()
                    .try_for_each(|pause| paused::release(database, &pause.load.targets))?;
                self.loads.iter().try_for_each(|load| load.drop_tables(connections))?;
            }
        }
        self.journal.state.phase = phase;
        self.save(database)?;
        self.save_expectations(database)
    }

    fn finish_archiving(&mut self) -> Result<()> {
        self.archive_whole_files()?;
        self.journal.state.phase = Phase::Finished;
        let database = self.context.database()?;
        transaction(&database, || self.journal.save(&database))
    }

    /// Keeps what may be kept, and returns the failure that came first in the input.
    fn give_up(&mut self, failure: Diagnostic) -> Diagnostic {
        if self.commits_each_batch() {
            // The fewer records of a changing file are committed, the surer its restart.
            return match is_interruption(&failure)
                || is_file_changed(&failure)
                || failure.code == &GATE
            {
                true => failure,
                false => self.commit_waiting().err().unwrap_or(failure),
            };
        }
        let (Link::Open(connections), Stage::Unstarted | Stage::Started) = (&self.link, self.stage)
        else {
            return failure;
        };
        connections.main.rollback();
        for load in &mut self.loads {
            load.forget_application();
            // A restart writes them again, and the first failure matters more.
            if is_interruption(&failure) || load.commit_acquisition_errors(connections).is_err() {
                load.forget_acquisition();
            }
        }
        failure
    }
}
