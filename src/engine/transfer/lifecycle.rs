//! How a transfer is checked, started, finished and given up.

use std::path::PathBuf;
use std::rc::Rc;

use super::archive::{Stamp, content_digest};
use super::flow::{Flow, Loaded};
use super::held::Held;
use super::outputs::{check_apart, undo_appends};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Event;
use crate::engine::commit::{commit, transaction};
use crate::engine::journal::{Journal, cannot_restart, stored_steps};
use crate::engine::load::{Connections, Load};
use crate::plan::Source;
use crate::sql::catalog::TableName;
use crate::storage::state::steps::Phase;
use crate::storage::state::{appends, paused};
use crate::storage::tables;
use crate::storage::{Database, is_interruption};

impl Flow<'_, '_> {
    /// All that can refuse the step before its first record. It changes nothing.
    pub fn check(&mut self) -> Result<()> {
        let database = self.context.database()?;
        check_apart(&self.written_files, self.context.settings().database(), "the database")?;
        for script in &self.context.options.scripts {
            check_apart(&self.written_files, script, "part of its script")?;
        }
        for loader in self.stage.loaders {
            if let Some(held) = Held::find(&database, loader.plan, &self.stage.transfer.fields)? {
                if self.stage.transfer.consumers.len() > 1 {
                    let refusal = Diagnostic::unsupported("a paused load beside another consumer")
                        .label(loader.plan.span, "this load");
                    return Err(refusal.help("give it a step of its own"));
                }
                self.held = Some(held);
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

    pub fn check_again(&mut self, database: &Database) -> Result<()> {
        self.loads.iter().try_for_each(|load| load.check_unchanged(database))?;
        if !self.has_started {
            return self.check();
        }
        // Clearing the rejects of a running scan is fair, and takes its error table away.
        self.loads.iter().try_for_each(|load| load.create_tables(database))
    }

    /// The tables that an earlier attempt or a paused load made.
    fn earlier_tables(&self) -> Vec<TableName> {
        let state = &self.journal.state;
        let held = self.held.iter().flat_map(|held| &held.load.tables);
        state.error_tables.iter().chain(&state.work_tables).chain(held).cloned().collect()
    }

    /// Makes the step's files and tables when the first record or the end of the input comes.
    pub fn start(&mut self) -> Result<Rc<Connections>> {
        let connections = self.connections()?;
        if self.has_started {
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
        self.outputs.open(self.context.threads(), is_dry_run)?;
        if self.producers.error_files().next().is_some() {
            let steps = stored_steps(database, &self.journal.job)?.into_iter();
            let lengths: Vec<_> = steps.flat_map(|step| step.state.error_file_lengths).collect();
            self.producers.open_error_files(&lengths, is_dry_run)?;
        }
        if !self.loads.is_empty() {
            transaction(database, || self.create_tables(database))?;
        }
        self.has_started = true;
        if !self.commits_as_it_goes {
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
    pub fn save(&mut self, database: &Database) -> Result<()> {
        let reports = &self.producers.reports;
        let is_blemished = self.loads.iter().any(Load::has_blemishes)
            || reports.iter().any(|report| !report.altered.is_empty());
        let state = &mut self.journal.state;
        state.warned |= reports.iter().any(|report| report.error_file_records > 0)
            || self.context.settings().strict && is_blemished;
        state.error_file_lengths = self.producers.flush_error_files()?;
        self.journal.save(database)?;
        self.ledger.save(database, self.journal)
    }

    /// At the end of the input.
    pub fn finish(&mut self) -> Result<()> {
        self.checkpoint()?;
        let connections = self.start()?;
        let database = &*connections.main;
        if self.commits_as_it_goes {
            return transaction(database, || self.close(database, Phase::Finished));
        }
        for load in &mut self.loads {
            if load.compiled.plan.delete_task && self.stage.transfer.branches.is_empty() {
                load.delete_alone(&connections)?;
            }
            load.commit_acquisition_errors(&connections)?;
            load.drain(&connections)?;
        }
        self.check_limits(true)?;
        self.publish(database)?;
        let phase = if self.archives() { Phase::Applied } else { Phase::Finished };
        self.close(database, phase)?;
        commit(database)?;
        self.is_applied = true;
        if phase == Phase::Applied { self.finish_archiving() } else { Ok(()) }
    }

    fn archives(&self) -> bool {
        let archives =
            |source: &Source| matches!(source, Source::Files(files) if files.archive.is_some());
        self.stage.transfer.branches.iter().any(|branch| archives(&branch.source))
    }

    /// Files go into place before the commit, since a restart can write them again.
    fn publish(&mut self, database: &Database) -> Result<()> {
        let finished = self.outputs.finish()?;
        finished
            .iter()
            .flat_map(|files| &files.warnings)
            .for_each(|warning| self.context.tell(Event::Diagnostic(warning)));
        let paths: Vec<PathBuf> = finished.iter().flat_map(|files| files.paths()).collect();
        for input in self.ledger.inputs.iter().filter(|_| !paths.is_empty()) {
            check_apart(&paths, input.path.as_ref(), "its input")?;
        }
        let appended = self.outputs.appended(&finished);
        if !appended.is_empty() && !self.context.settings().dry_run {
            let side = database.another_connection()?;
            transaction(&side, || {
                appends::add(&side, &self.journal.job, self.journal.position, &appended)
            })?;
        }
        self.outputs.publish(finished)
    }

    fn close(&mut self, database: &Database, phase: Phase) -> Result<()> {
        match &mut self.held {
            Some(held) if held.pauses => {
                held.load.tables =
                    [&self.journal.state.error_tables[..], &self.journal.state.work_tables]
                        .concat();
                held.save(database)?;
            }
            held => {
                held.iter().try_for_each(|held| paused::release(database, &held.load.targets))?;
                self.loads.iter().try_for_each(|load| load.drop_tables(database))?;
            }
        }
        self.journal.state.phase = phase;
        self.save(database)
    }

    /// For a restart after the data was committed: the files that are still where they were read.
    pub fn find_unarchived(&mut self) -> Result<()> {
        self.is_applied = true;
        for input in
            self.ledger.inputs.iter().filter(|input| input.complete && input.content.is_some())
        {
            let path = PathBuf::from(&input.path);
            if let Some(stamp) = Stamp::of(&path)
                && Some(content_digest(self.context, &path)?) == input.content
            {
                self.loaded.push(Loaded { branch: input.branch, path, stamp });
            }
        }
        Ok(())
    }

    pub fn finish_archiving(&mut self) -> Result<()> {
        self.archive_loaded()?;
        self.journal.state.phase = Phase::Finished;
        let database = self.context.database()?;
        transaction(&database, || self.journal.save(&database))
    }

    /// Keeps what may be kept, and returns the failure that came first in the input.
    pub fn give_up(&mut self, failure: Diagnostic) -> Diagnostic {
        if self.commits_as_it_goes {
            return if is_interruption(&failure) {
                failure
            } else {
                self.commit_waiting().err().unwrap_or(failure)
            };
        }
        let Some(connections) = self.connections.clone().filter(|_| !self.is_applied) else {
            return failure;
        };
        connections.main.rollback();
        for load in &mut self.loads {
            load.forget_application();
            // A restart writes them again, and the first failure matters more.
            if is_interruption(&failure) || load.commit_acquisition_errors(&connections).is_err() {
                load.forget_acquisition();
            }
        }
        failure
    }
}
