//! Tells a job that is running from one that died.
//!
//! The database's own lock cannot, since an active scan and an OS command let go of it. The system
//! releases this lock when its process ends, however that happens.
//!
//! No commit can be a process's last act, so the file also tells a job that has ended from one that
//! was killed after its last commit: it gets a mark before that commit, and is removed at the very end.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_64;

use super::codes::JOB_RUNNING;
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Location;
use crate::record::access_failure;
use crate::storage;

/// A locked file beside the database, removed when this is dropped.
pub(super) struct JobLock {
    path: PathBuf,
    locked: same_file::Handle,
    /// The file must stay, as when a killed run left its mark and the database does not yet say so.
    keeps_mark: bool,
}

impl JobLock {
    pub fn take(database: &Location, job: &str) -> Result<Self> {
        let path = lock_file(database, job);
        let failed =
            |error: io::Error| storage::cannot_open(database.file().unwrap_or(&path), error.kind());
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failed)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) => {
                    let message = format!("job `{job}` is still running on `{database}`");
                    return Err(Diagnostic::error(&JOB_RUNNING, message)
                        .help("wait for it to end, or give this run another job name"));
                }
            }
            // The last holder may have removed the file between our opening and locking it.
            let locked = same_file::Handle::from_file(file).map_err(failed)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == locked) {
                return Ok(Self { path, locked, keeps_mark: is_marked(database, job) });
            }
        }
    }

    pub fn mark(&mut self) -> Result<()> {
        self.locked.as_file_mut().write_all(b"ending\n").map_err(|error| self.failed(error))
    }

    pub fn keep_mark(&mut self) {
        self.keeps_mark = true;
    }

    pub fn clear_mark(&mut self) -> Result<()> {
        self.locked.as_file().set_len(0).map_err(|error| self.failed(error))?;
        self.keeps_mark = false;
        Ok(())
    }

    fn failed(&self, error: io::Error) -> Diagnostic {
        access_failure("write", &self.path, error)
    }
}

impl Drop for JobLock {
    fn drop(&mut self) {
        if !self.keeps_mark {
            super::knobs::stop_point();
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Whether a run of `job` came to its last commit, and has not been seen to end.
pub(super) fn is_marked(database: &Location, job: &str) -> bool {
    lock_file(database, job).metadata().is_ok_and(|found| found.len() > 0)
}

fn lock_file(database: &Location, job: &str) -> PathBuf {
    storage::beside(&storage::anchor(database), &format!(".{:016x}.lock", xxh3_64(job.as_bytes())))
}
