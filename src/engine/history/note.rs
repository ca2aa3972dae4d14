//! The file in which a run tells of itself. Its process holds a lock on it, which the system
//! releases however that process ends.

use std::fs::{self, File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Run;
use crate::storage::runs_folder;
use crate::storage::state::board;

/// For what can meet another process halfway: a note that it rewrites, or a folder that it removes.
const ATTEMPTS: usize = 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Note {
    pub run: Run,
    pub progress: Progress,
    /// Whether the run belongs in the history.
    pub is_kept: bool,
}

impl Note {
    pub fn row(&self, has_ended: bool) -> board::Row<'_, Run, Progress> {
        let Self { run, progress, is_kept } = self;
        let (names, progress) =
            ([&run.id, &run.job, &run.script], (!has_ended).then_some(progress));
        board::Row { names, is_kept: *is_kept, run, progress }
    }
}

/// `pintail status` prints this as JSON, so field names never change.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub process: u32,
    /// Where the process runs, if the database is a lake.
    pub machine: Option<String>,
    /// Who holds the database, or on a lake a table.
    pub waiting_for: Option<String>,
    pub step: Option<String>,
    pub file: Option<String>,
    /// Read so far in this step.
    pub records: u64,
    pub bytes: u64,
    /// Unknown for a pipe or a query.
    pub total_bytes: Option<u64>,
}

/// A note that its process has left.
pub(super) struct Found {
    pub path: PathBuf,
    pub note: Note,
}

pub(super) struct NoteFile {
    pub path: PathBuf,
    file: File,
    length: usize,
}

impl NoteFile {
    /// None where the folder cannot be written, which must not keep a query from running.
    pub fn create(database: &Path, id: &str) -> Option<Self> {
        let folder = runs_folder(database);
        let path = folder.join(id);
        let file = (0..ATTEMPTS).find_map(|_| {
            let _ = fs::create_dir(&folder);
            File::create_new(&path).ok()
        })?;
        file.lock().ok()?;
        Some(Self { path, file, length: 0 })
    }

    /// In one write, with blanks over the rest of a longer note.
    pub fn write(&mut self, note: &Note) {
        let mut json = serde_json::to_vec(note).unwrap_or_default();
        self.length = self.length.max(json.len());
        json.resize(self.length, b' ');
        let _ = self.file.write_all_at(&json, 0);
    }
}

/// The folder goes with its last note.
pub(super) fn remove(path: &Path) {
    let _ = fs::remove_file(path);
    let _ = path.parent().map(fs::remove_dir);
}

/// Those whose process still runs, or those that it has left behind.
pub(super) fn notes(database: &Path, is_running: bool) -> impl Iterator<Item = Found> + use<> {
    let entries = fs::read_dir(runs_folder(database)).into_iter().flatten().flatten();
    let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
    files.filter_map(move |entry| {
        let path = entry.path();
        let is_held =
            matches!(File::open(&path).ok()?.try_lock_shared(), Err(TryLockError::WouldBlock));
        if is_held != is_running {
            return None;
        }
        let note =
            (0..ATTEMPTS).find_map(|_| serde_json::from_slice(&fs::read(&path).ok()?).ok())?;
        Some(Found { path, note })
    })
}
