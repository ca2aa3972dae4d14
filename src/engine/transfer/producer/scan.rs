//! Which files a pass takes, and which of them the job has met before.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::diagnostic::Result;
use crate::engine::transfer::archive::Archive;
use crate::engine::transfer::pipeline::Pipeline;
use crate::plan::FileSource;
use crate::record::{Change, FileVersion, Listing, Stamp, file_changed, full_name};
use crate::storage::belongs_to_database;

pub(super) struct Scan<'a> {
    branch: usize,
    source: &'a FileSource,
    /// The files that an earlier pass dealt with and left in place.
    seen: HashMap<PathBuf, Stamp>,
}

/// A file to read, and its place among the inputs if an earlier run took records from it.
pub(super) struct Listed {
    pub path: PathBuf,
    pub known: Option<usize>,
}

/// What a file is to the job. The numbers are places among the inputs.
pub(super) enum Arrival {
    New,
    /// It must begin with the records that were committed of this input.
    Continues(usize),
    /// It has the name and the content of this input.
    Repeats(usize),
}

impl<'a> Scan<'a> {
    pub fn new(branch: usize, source: &'a FileSource) -> Self {
        Self { branch, source, seen: HashMap::new() }
    }

    /// Where files come and go, a finished one is known by its content and need not be there.
    pub fn files_come_and_go(&self) -> bool {
        self.source.archive.is_some() || self.source.vigil.is_some()
    }

    /// Otherwise a file is known by its turn, and may have another name in a restart.
    fn knows_files_by_name(&self) -> bool {
        self.source.files.has_wildcard() || self.files_come_and_go()
    }

    /// The files that are there now, less those that an earlier pass has seen.
    pub fn look(&self, pipeline: &Pipeline<'_, '_>) -> Result<Vec<PathBuf>> {
        let Self { source, branch, .. } = *self;
        let (selection, archive) = (&source.files, Archive::of(source));
        let may_be_absent = source.vigil.is_some()
            || archive.is_some() && pipeline.inputs.inherited(branch).next().is_some();
        if may_be_absent && !selection.has_wildcard() && !selection.path().exists() {
            return Ok(Vec::new());
        }
        let mut paths = selection.list(&Listing {
            is_reserved: &|path| belongs_to_database(pipeline.context.settings().database(), path),
            may_be_gone: &|path| {
                archive.is_some() && !pipeline.inputs.named(branch, path).is_empty()
            },
            cancel: pipeline.context.cancel(),
        })?;
        paths.retain(|path| self.seen.get(path).is_none_or(|seen| Stamp::of(path) != Some(*seen)));
        pipeline.written_files().check_input(selection, &paths)?;
        for path in &paths {
            archive.iter().try_for_each(|archive| archive.check(path))?;
        }
        Ok(paths)
    }

    /// Puts first the files that an earlier run began, which the first pass must find as they were.
    pub fn order(
        &self,
        pipeline: &Pipeline<'_, '_>,
        mut paths: Vec<PathBuf>,
        is_first_pass: bool,
    ) -> Result<Vec<Listed>> {
        let (mut listed, by_name) = (Vec::new(), self.knows_files_by_name());
        let begun = pipeline.inputs.inherited(self.branch);
        for (known, input) in
            begun.filter(|(_, it)| is_first_pass && !(it.complete && self.files_come_and_go()))
        {
            let name = Path::new(&input.path);
            let is_it = |path: &PathBuf| {
                !by_name
                    || path.file_name() == name.file_name() && full_name(path) == full_name(name)
            };
            match paths.iter().position(is_it) {
                Some(found) => {
                    listed.push(Listed { path: paths.remove(found), known: Some(known) })
                }
                None if by_name && input.complete => {}
                None => return Err(pipeline.inputs.changed(known)),
            }
        }
        paths.truncate(
            self.source.max_files.filter(|_| self.source.vigil.is_some()).unwrap_or(usize::MAX),
        );
        listed.extend(paths.into_iter().map(|path| Listed { path, known: None }));
        Ok(listed)
    }

    /// To be called once for each file, when its turn comes.
    pub fn identify(
        &mut self,
        pipeline: &mut Pipeline<'_, '_>,
        Listed { path, known }: &Listed,
        stamp: Option<Stamp>,
    ) -> Result<Arrival> {
        self.seen.extend(stamp.map(|stamp| (path.clone(), stamp)));
        if let Some(known) = known {
            return Ok(Arrival::Continues(*known));
        }
        let earlier = pipeline.inputs.named(self.branch, path).to_vec();
        let Some(&last) = earlier.last().filter(|_| self.knows_files_by_name()) else {
            return Ok(Arrival::New);
        };
        // What is known of an input says what is committed only while nothing waits.
        pipeline.commit_waiting()?;
        let (inputs, cancel) = (&pipeline.inputs, pipeline.context.cancel());
        let (Some(now), Some(loaded)) = (FileVersion::of(path, cancel)?, inputs[last].version)
        else {
            return Ok(if inputs[last].archived { Arrival::Repeats(last) } else { Arrival::New });
        };
        let is_same =
            |place: &&usize| inputs[**place].version.is_some_and(|it| it.digest == now.digest);
        if let Some(same) = earlier.iter().rfind(is_same) {
            return Ok(Arrival::Repeats(*same));
        }
        let is_new = match Archive::of(self.source) {
            Some(archive) => inputs[last].archived || archive.holds(path, &loaded, cancel)?,
            None => loaded.compare(path, cancel)? == Change::Replaced,
        };
        if is_new {
            Ok(Arrival::New)
        } else if pipeline.commits_each_batch() {
            Ok(Arrival::Continues(last))
        } else {
            Err(file_changed(path, "after it was read"))
        }
    }
}
