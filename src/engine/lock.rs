//! Tells a job that is running from one that died.
//!
//! The database's own lock cannot, since an active scan and an OS command let go of it. The system
//! releases this lock when its process ends, however that happens.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::codes::JOB_RUNNING;
use crate::diagnostic::{Diagnostic, Result};
use crate::storage;

/// A locked file beside the database, removed when this is dropped.
pub(super) struct JobLock {
    path: PathBuf,
    _locked: same_file::Handle,
}

impl JobLock {
    pub fn take(database: &Path, job: &str) -> Result<Self> {
        let resolved = fs::canonicalize(database).unwrap_or_else(|_| database.into());
        let path = storage::beside(&resolved, &format!(".{:016x}.lock", xxh3_64(job.as_bytes())));
        let failed = |error: io::Error| storage::cannot_open(database, error.kind());
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failed)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) => {
                    let message =
                        format!("job `{job}` is still running on `{}`", database.display());
                    return Err(Diagnostic::error(&JOB_RUNNING, message)
                        .help("wait for it to end, or name this run differently with -j"));
                }
            }
            // The last holder may have removed the file between our opening and locking it.
            let locked = same_file::Handle::from_file(file).map_err(failed)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == locked) {
                return Ok(Self { path, _locked: locked });
            }
        }
    }
}

impl Drop for JobLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
