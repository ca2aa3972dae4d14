//! What has run on a database, and what is running now.
//!
//! A run keeps a note of itself beside the database, where others can read it while the database is
//! held. At its end it goes into the database. If it cannot, or is killed, its note stays, and the
//! next run takes it in. On a lake, the note is a row in PostgreSQL from the start, and stays as history.

mod note;
mod run;
mod tracker;

pub use note::Progress;
pub use run::Run;
pub(super) use tracker::Tracker;

use super::commit::transaction;
use super::{Access, Report, Session};
use crate::diagnostic::{Diagnostic, Result, SourceMap};
use crate::storage::Database;
use crate::storage::state::{self, board, runs};
use note::{Found, Note};

impl Session {
    /// The runs of all jobs, or of the job or the script of that name. The latest comes first.
    pub fn history(&mut self, name: Option<&str>, on_wait: impl FnMut(&str)) -> Result<Vec<Run>> {
        let database = self.open_existing(Access::Read, on_wait)?;
        // A run that ends meanwhile must be in the second list, if it is in the first.
        let left = self.notes(false)?;
        let mut runs: Vec<Run> = database.map_or(Ok(Vec::new()), |it| runs::list(&it, name))?;
        for note in left {
            let run = note.run;
            let is_wanted = name.is_none_or(|name| name == run.job || name == run.script);
            if note.is_kept && is_wanted && runs.iter().all(|known| known.id != run.id) {
                runs.push(run);
            }
        }
        runs.sort_by(|one, other| one.started.cmp(&other.started));
        runs.reverse();
        Ok(runs)
    }

    /// The jobs that run on the database or wait for it, oldest first. This never opens a file,
    /// and so never waits.
    pub fn running(&mut self) -> Result<Vec<(Run, Progress)>> {
        let notes = self.notes(true)?.into_iter();
        let mut running: Vec<_> = notes.map(|note| (note.run, note.progress)).collect();
        running.sort_by(|(one, _), (other, _)| one.started.cmp(&other.started));
        Ok(running)
    }

    /// Those of the runs that are going on, or of those that left no other trace.
    fn notes(&mut self, is_running: bool) -> Result<Vec<Note>> {
        if let Some(file) = self.settings().database().file() {
            return Ok(note::notes(file, is_running).map(|found| found.note).collect());
        }
        let rows = board::unended(&*self.open(Access::Read, |_| {})?, is_running)?.into_iter();
        Ok(rows.map(|(run, progress, is_kept)| Note { run, progress, is_kept }).collect())
    }

    /// Adds warnings about the script to the report and the history of its run.
    pub fn note_warnings(&self, sources: &SourceMap, diagnostics: &[Diagnostic]) {
        let warnings = diagnostics.iter().filter(|diagnostic| !diagnostic.is_error());
        warnings.for_each(|warning| self.tracker.warn(sources, warning));
    }

    /// Puts a job in the history that its script kept from starting.
    pub fn record_refusal(&mut self, sources: &SourceMap, mut report: Report) -> Report {
        self.tracker.begin(self.environment(), &report.job, true);
        self.record(sources, &mut report);
        report
    }

    /// Ends the run, and gives its report the warnings. No failure here fails the job.
    pub(super) fn record(&mut self, sources: &SourceMap, report: &mut Report) {
        if self.tracker.awaits_lake() {
            let _ = self.open(Access::Read, |_| {});
        }
        let run = self.tracker.end(sources, report, report.return_code);
        report.warnings.clone_from(&run.warnings);
        let is_due = self.tracker.goes_into_file() && self.has_database();
        let is_settled = !is_due || self.tracker.is_saved(&run) || {
            let saved =
                self.open_at_once().and_then(|it| transaction(&it, || self.save_run(&it, &run)));
            saved.is_ok()
        };
        self.tracker.close(run, is_settled, self.settings().keep_history);
    }

    /// Lets the history join a job's last commit, which `commit` makes around what it is given.
    pub(super) fn record_with(
        &self,
        sources: &SourceMap,
        report: &Report,
        commit: impl FnOnce(&dyn Fn(&Database) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        if !self.tracker.goes_into_file() {
            return commit(&|_| Ok(()));
        }
        let run = self.tracker.end(sources, report, report.status as i64);
        commit(&|database| self.save_run(database, &run))?;
        self.tracker.set_saved(run);
        Ok(())
    }

    fn save_run(&self, database: &Database, run: &Run) -> Result<()> {
        let add = |run: &Run| runs::add(database, [&run.id, &run.job, &run.script], run);
        state::ensure(database)?;
        let file = self.settings().database().file();
        let left: Vec<_> = file.into_iter().flat_map(|file| note::notes(file, false)).collect();
        for Found { note, .. } in &left {
            if note.is_kept && !runs::has(database, &note.run.id)? {
                add(&note.run)?;
            }
        }
        self.tracker.take_in(left.into_iter().map(|found| found.path).collect());
        if self.tracker.was_saved() {
            runs::remove(database, &run.id)?;
        }
        add(run)?;
        runs::expire(database, self.settings().keep_history)
    }
}
