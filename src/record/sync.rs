//! What a commit counts as written must outlast a loss of power, as the commit does.

use std::fs::File;
use std::io;
use std::path::Path;

/// A pipe or a device has nothing to put on disk.
pub fn sync_file(file: &File) -> io::Result<()> {
    if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
}

/// For the new name of a file in it. Some file systems cannot, and a folder need not be readable.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
