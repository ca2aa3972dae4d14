//! Knows an imported file by its content when it comes a second time.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::import::ImportFile;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::REPEATED_FILE;
use crate::engine::context::Context;
use crate::engine::journal::digest;
use crate::engine::{Event, repeats};
use crate::plan::Request;
use crate::record::{FileVersion, Stamp};
use crate::sql::catalog::TableName;
use crate::storage::state::loaded::{self, LoadedFile};
use crate::storage::{Database, state};

/// A file that is new to the request and its tables.
pub(super) struct NewFile {
    path: PathBuf,
    targets: String,
    /// Its content is read only if it is used to its end.
    file: LoadedFile,
    stamp: Stamp,
    /// Those that were loaded once, and that the tables no longer hold.
    lost: Vec<LoadedFile>,
}

impl NewFile {
    /// Before the first record. It warns of any other file, and under `--once` skips the rest of it.
    /// `tables` is empty if the request does more than change rows.
    pub fn find(
        context: &mut Context<'_>,
        request: &Request,
        tables: &[&TableName],
        file: &mut ImportFile,
    ) -> Result<Option<Self>> {
        let (path, skips) = (file.path().to_owned(), context.settings().once == Some(true));
        if tables.is_empty() {
            let message = "--once cannot tell what this request has done with earlier files";
            let warning = Diagnostic::warning(&REPEATED_FILE, message)
                .help("it holds for a request that only inserts, updates or deletes rows");
            skips.then(|| context.tell(Event::Diagnostic(&warning)));
            return Ok(None);
        }
        let Some(stamp) = Stamp::of(&path) else { return Ok(None) };
        let length = stamp.length();
        let new = LoadedFile {
            step: format!("import {:016x} after {}", digest(&request.text()), file.lines_passed()),
            branch: 0,
            length,
            content: 0,
            job: context.job.clone(),
            name: path.display().to_string(),
            loaded: context.session.environment().now().timestamp().as_microsecond(),
        };
        let repeats::Recalled { held, lost } =
            repeats::recall(&*context.database()?, tables, &new.step)?;
        let mut alike = held.iter().filter(|it| it.length == length).peekable();
        let content = alike.peek().map_or(Ok(None), |_| content_of(&path, context.cancel()))?;
        let Some(earlier) = alike.find(|it| Some(it.content) == content) else {
            let targets = repeats::target_names(tables.iter().copied());
            return Ok(Some(Self { path, targets, file: new, stamp, lost }));
        };
        context.tell(Event::Diagnostic(&repeats::warning(&path, earlier, skips)));
        if skips {
            file.skip_rest();
        }
        Ok(None)
    }

    pub fn has_lost_files(&self) -> bool {
        !self.lost.is_empty()
    }

    /// Before the first record, since any row would make the tables seem to hold them again.
    pub fn forget_lost_files(&self, database: &Database) -> Result<()> {
        loaded::forget(database, &self.targets, &self.lost)
    }

    pub fn remember(self, database: &Database, cancel: &AtomicBool) -> Result<()> {
        let Some(content) = content_of(&self.path, cancel)? else { return Ok(()) };
        // Otherwise that may be the content of a file that has taken its place.
        if Stamp::of(&self.path) != Some(self.stamp) {
            return Ok(());
        }
        state::ensure(database)?;
        loaded::add(database, &self.targets, &[LoadedFile { content, ..self.file }])
    }
}

fn content_of(path: &Path, cancel: &AtomicBool) -> Result<Option<u64>> {
    Ok(FileVersion::of(path, cancel)?.map(|version| version.digest))
}
