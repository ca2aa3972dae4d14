//! Where DuckDB puts what does not fit in memory. Each process on a lake needs a folder of its own.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use tempfile::TempDir;

use crate::diagnostic::Result;
use crate::record::access_failure;

const PREFIX: &str = "pintail-spill-";
/// A folder is locked long before it is this old.
const GRACE: Duration = Duration::from_secs(60);

/// Removed when dropped, or by a later process if this one is killed.
pub(super) struct Spill {
    folder: TempDir,
    _locked: File,
}

impl Spill {
    pub fn new() -> Result<Self> {
        let parent = std::env::temp_dir();
        for entry in fs::read_dir(&parent).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_abandoned(&entry) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Self::inside(&parent).map_err(|error| {
            access_failure("write", &parent, error).help("set TMPDIR to a folder with room")
        })
    }

    fn inside(parent: &Path) -> io::Result<Self> {
        let private = Permissions::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix(PREFIX).permissions(private).tempdir_in(parent)?;
        let locked = File::open(folder.path())?;
        // Where folders cannot be locked, nobody can take this one for abandoned either.
        let _ = locked.lock();
        Ok(Self { folder, _locked: locked })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn is_abandoned(entry: &fs::DirEntry) -> bool {
    let folder = entry.metadata().ok().filter(fs::Metadata::is_dir);
    let age = folder.and_then(|folder| folder.modified().ok()?.elapsed().ok());
    age.is_some_and(|age| age > GRACE)
        && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
}
