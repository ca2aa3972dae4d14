//! Copies a test's root, so that nothing in the copy leads back to the user's own files.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::codes::cannot;
use super::{SUFFIX, shell};
use crate::diagnostic::Result;

/// How the names of the throwaway folders start.
pub(super) const FOLDER_PREFIX: &str = "pintail-test-";

/// Both paths are absolute, and `root` leads through no link.
pub(super) fn copy_root(root: &Path, copy: &Path) -> Result<()> {
    Copier { root, copy, open: Vec::new() }.folder(root, copy)
}

/// Build tools mark their output so, for backups to leave out.
pub(super) fn is_cache(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}

struct Copier<'a> {
    root: &'a Path,
    copy: &'a Path,
    /// The folders that are being copied, which a link must not lead into again.
    open: Vec<PathBuf>,
}

impl Copier<'_> {
    fn folder(&mut self, from: &Path, to: &Path) -> Result<()> {
        let failed = |error| cannot(format_args!("copy {}", from.display()), &error);
        fs::create_dir(to).map_err(failed)?;
        self.open.push(from.into());
        for entry in fs::read_dir(from).map_err(failed)? {
            let entry = entry.map_err(failed)?;
            let name = entry.file_name();
            if !is_left_out(&name.to_string_lossy()) {
                self.entry(&entry.path(), &to.join(name))?;
            }
        }
        self.open.pop();
        Ok(())
    }

    fn entry(&mut self, from: &Path, to: &Path) -> Result<()> {
        let failed = |error| cannot(format_args!("copy {}", from.display()), &error);
        let found = match from.symlink_metadata() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
            found => found.map_err(failed)?,
        };
        if found.is_symlink() {
            let Ok(target) = from.canonicalize() else { return Ok(()) };
            return match target.strip_prefix(self.root) {
                Ok(inside) => symlink(self.copy.join(inside), to).map_err(failed),
                Err(_) if self.open.iter().any(|open| open.starts_with(&target)) => Ok(()),
                Err(_) => self.entry(&target, to),
            };
        }
        if found.is_dir() && !is_cache(from) {
            self.folder(from, to)?;
        } else if found.is_file() {
            let is_program = found.permissions().mode() & 0o111 != 0;
            let _pause = is_program.then(shell::pause_spawning);
            fs::copy(from, to).map_err(failed)?;
        }
        Ok(())
    }
}

fn is_left_out(name: &str) -> bool {
    [".git", ".hg", ".svn"].contains(&name)
        || name.starts_with(FOLDER_PREFIX)
        || [SUFFIX, ".duckdb", ".duckdb.wal"].iter().any(|end| name.ends_with(end))
}
