//! Knows a file by its content when it comes a second time.

use std::collections::HashMap;
use std::mem;
use std::path::Path;

use super::Pipeline;
use crate::diagnostic::Result;
use crate::engine::Event;
use crate::engine::commit::transaction;
use crate::engine::repeats::{self, Recalled};
use crate::engine::report::RepeatedFile;
use crate::plan::{BoundInput, FileSource};
use crate::record::{FileVersion, Stamp};
use crate::storage::state::expectations::Expectation;
use crate::storage::state::loaded::{self, LoadedFile};
use crate::storage::state::steps::Phase;
use crate::storage::{Database, belongs_to_database};

#[derive(Default)]
pub(super) struct Repeats {
    /// Names the step's tables. None if its files are not remembered.
    targets: Option<String>,
    /// By branch and length, so that most new files need not be read twice.
    known: HashMap<(usize, u64), Vec<LoadedFile>>,
    /// The files that were loaded into the tables, if these are empty and so hold none of them.
    lost: Vec<LoadedFile>,
    /// Each with the place of its input.
    unsaved: Vec<(usize, LoadedFile)>,
}

impl Repeats {
    fn remember(&mut self, file: LoadedFile) {
        self.known.entry((file.branch, file.length)).or_default().push(file);
    }

    fn find(&self, branch: usize, length: u64, content: u64) -> Option<LoadedFile> {
        self.known.get(&(branch, length))?.iter().find(|file| file.content == content).cloned()
    }
}

impl<'a> Pipeline<'a, '_> {
    /// Before the step has changed anything.
    pub(super) fn recall_files(&mut self) -> Result<()> {
        let plans = self.preparer.loaders.iter().map(|loader| loader.plan);
        let tables: Vec<_> =
            plans.clone().flat_map(|plan| &plan.targets).map(|it| &it.table.name).collect();
        if tables.is_empty() || plans.clone().any(|plan| plan.pause_acquisition) || self.is_replay()
        {
            return Ok(());
        }
        let step = self.journal.state.name.to_lowercase();
        let Recalled { held, lost } = repeats::recall(&*self.context.database()?, &tables, &step)?;
        (self.repeats.targets, self.repeats.lost) = (Some(repeats::target_names(tables)), lost);
        held.into_iter().for_each(|file| self.repeats.remember(file));
        Ok(())
    }

    /// The source of a branch that skips the files that it has loaded. A step that also writes a
    /// file skips none, since that file would lack their records.
    fn skipping_source(&self, branch: usize) -> Option<&'a FileSource> {
        let transfer = self.preparer.transfer;
        let BoundInput::Files(source) = &transfer.branches[branch].source else { return None };
        let is_wanted = self.context.settings().once.unwrap_or(source.once);
        (is_wanted && self.outputs.is_empty()).then_some(&**source)
    }

    fn earlier_load(
        &self,
        branch: usize,
        path: &Path,
    ) -> Result<Option<(FileVersion, LoadedFile)>> {
        let length = Stamp::of(path).map(Stamp::length);
        let Some(length) = length.filter(|it| self.repeats.known.contains_key(&(branch, *it)))
        else {
            return Ok(None);
        };
        let version = FileVersion::of(path, self.context.cancel())?;
        Ok(version.and_then(|it| Some((it, self.repeats.find(branch, length, it.digest)?))))
    }

    /// Ends a step that would skip all its files, before its tables can refuse it: Load's is no
    /// longer empty, and the first run's error tables may be there.
    pub(super) fn skip_whole_step(&mut self) -> Result<bool> {
        if self.repeats.known.is_empty() || !self.journal.state.error_tables.is_empty() {
            return Ok(false);
        }
        let (mut skipped, mut expectations) = (Vec::new(), Vec::new());
        for branch in 0..self.branches.reports.len() {
            let stays = |source: &&FileSource| source.archive.is_none() && source.vigil.is_none();
            let Some(source) = self.skipping_source(branch).filter(stays) else { return Ok(false) };
            let database = self.context.settings().database();
            let paths = source.files.peek(&|path| belongs_to_database(database, path));
            if paths.is_empty() {
                return Ok(false);
            }
            let files = paths.iter().map(|path| path.display().to_string()).collect();
            expectations.push(Expectation::Listing { selection: source.files.clone(), files });
            for path in paths {
                let Some((version, earlier)) = self.earlier_load(branch, &path)? else {
                    return Ok(false);
                };
                expectations.push(Expectation::File { path: path.display().to_string(), version });
                skipped.push((path, earlier));
            }
        }
        if skipped.is_empty() {
            return Ok(false);
        }
        skipped.iter().for_each(|(path, earlier)| self.tell_repeat(path, earlier, true));
        (self.expectations, self.journal.state.phase) = (expectations, Phase::Finished);
        let database = self.context.database()?;
        transaction(&database, || {
            self.journal.save(&database)?;
            self.save_expectations(&database)
        })?;
        Ok(true)
    }

    /// Tells whether it has. The file is then an input without records, and is archived like one.
    pub fn skip_if_loaded(
        &mut self,
        branch: usize,
        path: &Path,
        known: Option<usize>,
    ) -> Result<bool> {
        let is_begun = known.is_some_and(|known| self.inputs[known].records > 0);
        if is_begun || self.skipping_source(branch).is_none() {
            return Ok(false);
        }
        let Some((version, earlier)) = self.earlier_load(branch, path)? else { return Ok(false) };
        self.tell_repeat(path, &earlier, true);
        let cursor = self.inputs.open(known, branch, path.display().to_string());
        self.inputs.set_version(cursor.input, version);
        self.end_input(&cursor, true, Some(path)).map(|()| true)
    }

    /// For a file with records that has been read to its end. `is_new` unless a restart read it again.
    pub fn note_loaded(&mut self, input: usize, length: u64, content: u64, is_new: bool) {
        let (branch, name) = (self.inputs[input].branch, self.inputs[input].path.clone());
        match self.repeats.find(branch, length, content) {
            Some(earlier) if is_new => self.tell_repeat(Path::new(&name), &earlier, false),
            None if self.repeats.targets.is_some() => {
                let (step, job) =
                    (self.journal.state.name.to_lowercase(), self.journal.job.clone());
                let loaded = self.context.session.environment().now().timestamp().as_microsecond();
                let file = LoadedFile { step, branch, length, content, job, name, loaded };
                self.repeats.remember(file.clone());
                self.repeats.unsaved.push((input, file));
            }
            _ => {}
        }
    }

    /// In the transaction of their last records.
    pub(super) fn save_loaded_files(&mut self, database: &Database) -> Result<()> {
        let Some(targets) = &self.repeats.targets else { return Ok(()) };
        if !self.repeats.lost.is_empty() {
            loaded::forget(database, targets, &mem::take(&mut self.repeats.lost))?;
        }
        let whole = self.repeats.unsaved.extract_if(.., |(input, _)| self.inputs[*input].complete);
        loaded::add(database, targets, &whole.map(|(_, file)| file).collect::<Vec<_>>())
    }

    fn tell_repeat(&mut self, path: &Path, earlier: &LoadedFile, skipped: bool) {
        let mut warning = repeats::warning(path, earlier, skipped);
        if !skipped && !self.outputs.is_empty() {
            warning = warning.help("--once cannot skip it, since the step also writes a file");
        }
        self.context.tell(Event::Diagnostic(&warning));
        let file = path.display().to_string();
        self.branches.reports[earlier.branch].repeated.push(RepeatedFile { file, skipped });
    }
}
