//! Which names stand for one file.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::folder_of;

/// Whether writing to one name would change what the other holds, now or once it exists.
///
/// That is never so for a pipe or a device. Neither file is opened, since closing a handle to the
/// database would drop this process's lock on it.
pub fn is_same_file(left: &Path, right: &Path) -> bool {
    match (left.metadata(), right.metadata()) {
        (Ok(left), Ok(right)) => {
            left.is_file() && (left.dev(), left.ino()) == (right.dev(), right.ino())
        }
        (Err(_), Err(_)) => resolved(left) == resolved(right),
        _ => false,
    }
}

/// The one spelling of a name, however its folder is spelt. The file need not exist.
pub fn full_name(path: &Path) -> PathBuf {
    let folder = folder_of(path);
    let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder));
    folder.unwrap_or_default().join(path.file_name().unwrap_or_default())
}

/// The full name of what `path` links to. The file need not exist.
pub fn resolved(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS);
    full_name(&chain.last().unwrap_or_default())
}
