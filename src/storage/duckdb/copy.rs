//! A copy of a database for a dry run. A rollback would not do, since it can change the file.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::open::{beside, cannot_open};
use super::{Database, OpenOptions};
use crate::diagnostic::Result;

/// Deleted when dropped.
pub struct ThrowawayCopy(TempDir);

impl ThrowawayCopy {
    /// The copy of a missing file is a missing file.
    pub fn of(path: &Path, options: &OpenOptions, on_wait: impl FnMut(&str)) -> Result<Self> {
        let cannot_copy = |error: io::Error| {
            cannot_open(path, format!("the dry run's copy failed: {error}"))
                .help("set TMPDIR to a folder with room for a copy of the database")
        };
        let copy = Self(TempDir::with_prefix("pintail-dry-run-").map_err(cannot_copy)?);
        if path.exists() {
            let reading = OpenOptions { read_only: true, ..options.clone() };
            let _keeps_writers_out = Database::attach(path, &reading, on_wait)?;
            // Closing any handle to the database drops this process's lock, so it is copied last.
            for suffix in [".wal", ""].into_iter().filter(|suffix| beside(path, suffix).exists()) {
                copy_contents(&beside(path, suffix), &beside(&copy.path(), suffix))
                    .map_err(cannot_copy)?;
            }
        }
        Ok(copy)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join("copy.duckdb")
    }
}

/// Not the permissions, since the copy of a read-only file must be writable.
fn copy_contents(from: &Path, to: &Path) -> io::Result<u64> {
    io::copy(&mut File::open(from)?, &mut File::create(to)?)
}
