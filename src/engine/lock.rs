//! Tells a job that is running from one that died.
//!
//! The database's own lock cannot, since an active scan and an OS command let go of it. The system, or a
//! lake's server, releases this lock when its process ends, however that happens.
//!
//! No commit can be a process's last act, so the lock also tells a job that has ended from one that
//! was killed after its last commit: it gets a mark before that commit, which goes at the very end.

use std::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::codes::JOB_RUNNING;
use crate::diagnostic::{Diagnostic, Result};
use crate::environment::Location;
use crate::record::{access_failure, resolved};
use crate::storage::lake::{HeldJob, Lake};
use crate::storage::{self, Database};

/// Released when this is dropped.
pub(super) struct JobLock {
    place: Place,
    /// The mark must stay, as when a killed run left it and the database does not yet say so.
    keeps_mark: bool,
    /// Whether the process exits as soon as this is dropped.
    pub is_exiting: bool,
}

enum Place {
    /// A locked file beside the database.
    File {
        path: PathBuf,
        locked: same_file::Handle,
    },
    Lake(Box<HeldJob>),
}

impl JobLock {
    pub fn beside(database: &Path, job: &str) -> Result<Self> {
        let path = lock_file(database, job);
        let failed = |error: io::Error| storage::cannot_open(database, error.kind());
        loop {
            let file = File::options().append(true).create(true).open(&path).map_err(failed)?;
            match file.try_lock() {
                Ok(()) => {}
                Err(TryLockError::Error(error)) => return Err(failed(error)),
                Err(TryLockError::WouldBlock) => return Err(running(job, database.display())),
            }
            // The last holder may have removed the file between our opening and locking it.
            let locked = same_file::Handle::from_file(file).map_err(failed)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == locked) {
                return Ok(Self::new(has_mark(&path), Place::File { path, locked }));
            }
        }
    }

    pub fn on_lake(database: &Database, lake: &Location, job: &str) -> Result<Self> {
        if let Some(folder) = database.lake().and_then(Lake::draft_folder) {
            return match database.is_job_running(job)? {
                true => Err(running(job, lake)),
                false => Self::beside(&folder.join("job"), job),
            };
        }
        let held = database.hold_job(job)?.ok_or_else(|| running(job, lake))?;
        Ok(Self::new(database.is_job_marked(job)?, Place::Lake(Box::new(held))))
    }

    fn new(is_marked: bool, place: Place) -> Self {
        Self { place, keeps_mark: is_marked, is_exiting: false }
    }

    pub fn mark(&mut self) -> Result<()> {
        match &mut self.place {
            Place::File { path, locked } => {
                locked.as_file_mut().write_all(b"ending\n").map_err(|error| failed(path, error))
            }
            Place::Lake(held) => held.mark(),
        }
    }

    pub fn keep_mark(&mut self) {
        self.keeps_mark = true;
    }

    pub fn clear_mark(&mut self) -> Result<()> {
        match &self.place {
            Place::File { path, locked } => {
                locked.as_file().set_len(0).map_err(|error| failed(path, error))?;
            }
            Place::Lake(held) if self.keeps_mark => held.clear_mark()?,
            Place::Lake(_) => {}
        }
        self.keeps_mark = false;
        Ok(())
    }
}

impl Drop for JobLock {
    fn drop(&mut self) {
        if !self.keeps_mark {
            super::knobs::stop_point();
            match &mut self.place {
                Place::File { path, .. } => _ = fs::remove_file(path),
                Place::Lake(held) => held.end(self.is_exiting),
            }
        }
    }
}

/// Whether a run of `job` came to its last commit, and has not been seen to end. `location` is the
/// database, even if `open` is a dry run's copy of it.
pub(super) fn is_marked(open: &Database, location: &Location, job: &str) -> Result<bool> {
    match location.file() {
        Some(database) => Ok(has_mark(&lock_file(database, job))),
        None => open.is_job_marked(job),
    }
}

fn has_mark(lock_file: &Path) -> bool {
    lock_file.metadata().is_ok_and(|found| found.len() > 0)
}

fn lock_file(database: &Path, job: &str) -> PathBuf {
    storage::beside(&resolved(database), &format!(".{:016x}.lock", xxh3_64(job.as_bytes())))
}

fn running(job: &str, database: impl Display) -> Diagnostic {
    Diagnostic::error(&JOB_RUNNING, format!("job `{job}` is still running on `{database}`"))
        .help("wait for it to end, or give this run another job name")
}

fn failed(path: &Path, error: io::Error) -> Diagnostic {
    access_failure("write", path, error)
}
