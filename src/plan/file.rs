//! The files that a step reads and writes.

use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use jiff::civil::DateTime;

use crate::diagnostic::Span;
use crate::record::{ErrorFileOptions, Field, PathMap, ReadOptions, Selection, WriteOptions};

#[derive(Clone, Debug)]
pub struct FileSource {
    pub files: Selection,
    /// Its `fields` and `settings` are filled in when the step is bound.
    pub read: ReadOptions,
    pub skip_rows: u64,
    pub skip_rows_every_file: bool,
    pub rows_per_instance: Option<NonZeroU64>,
    /// The number in its file of the last record to read.
    pub last_record: Option<u64>,
    pub bad_records: BadRecords,
    /// Whether each bad record is told of as it is passed over.
    pub shows_bad: bool,
    pub error_file: Option<ErrorFileOptions>,
    pub archive: Option<PathBuf>,
    /// Whether a file that cannot be archived ends the job.
    pub archive_fatal: bool,
    /// The most files that one pass of an archiving scan takes.
    pub max_files: Option<usize>,
    /// Makes the scan active.
    pub vigil: Option<Vigil>,
    /// Whether an error row is a warning, as under `--strict`.
    pub strict: bool,
    /// Whether a file that the step has loaded before is skipped, unless `--once` says otherwise.
    pub once: bool,
    /// Where the script names the format.
    pub span: Span,
}

/// What becomes of a record that does not fit its schema.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadRecords {
    /// It goes to the error file. Without one, or past its limit, it ends the step.
    Filed,
    Fatal,
    Skipped,
    /// It goes to the first error table.
    Rejected,
}

/// When an active scan looks for files. It has a stop time or an elapsed time; times are local.
#[derive(Clone, Debug)]
pub struct Vigil {
    pub start: Option<DateTime>,
    pub stop: Option<DateTime>,
    pub elapsed: Option<Duration>,
    /// Between passes.
    pub wait: Duration,
}

#[derive(Clone, Debug)]
pub struct FileSink {
    pub operator: String,
    /// Filled in when the step is bound.
    pub fields: Vec<Field>,
    pub write: WriteOptions,
    /// Whether a missing folder is made, as a bucket needs none for a prefix.
    pub makes_folders: bool,
    /// Where the script names the format.
    pub span: Span,
}

impl FileSource {
    /// With each file and folder where `paths` says that it is.
    pub fn mapped(&self, paths: &PathMap) -> Self {
        let mut mapped = self.clone();
        (mapped.files.paths, mapped.read.paths) = (paths.clone(), paths.clone());
        let error_file = mapped.error_file.iter_mut().map(|file| &mut file.path);
        error_file.chain(&mut mapped.archive).for_each(|path| *path = paths.resolve(&path));
        mapped
    }

    /// Reads every record, sets none aside and leaves the files where they are.
    pub fn new(files: Selection, read: ReadOptions, span: Span) -> Self {
        Self {
            files,
            read,
            skip_rows: 0,
            skip_rows_every_file: false,
            rows_per_instance: None,
            last_record: None,
            bad_records: BadRecords::Filed,
            shows_bad: false,
            error_file: None,
            archive: None,
            archive_fatal: true,
            max_files: None,
            vigil: None,
            strict: false,
            once: false,
            span,
        }
    }
}
