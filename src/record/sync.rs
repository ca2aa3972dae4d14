//! What a commit counts as written must outlast a loss of power, as the commit does.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::thread::{self, JoinHandle};

/// How much of a large file is written before the disk is set to work on it.
const STRETCH: usize = 8 << 20;

/// A file that goes to disk while it is written, so that its last sync has little to wait for.
///
/// The system reports a failed sync only once, so `flush` must be called to hear of one.
pub(super) struct SyncedFile {
    file: File,
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl SyncedFile {
    pub fn new(file: File) -> Self {
        Self { file, unsynced: 0, syncing: None }
    }
}

impl Write for SyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= STRETCH && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.flush()?;
            let file = self.file.try_clone()?;
            self.syncing = Some(thread::Builder::new().spawn(move || file.sync_data())?);
            self.unsynced = 0;
        }
        self.file.write(bytes).inspect(|count| self.unsynced += count)
    }

    fn flush(&mut self) -> io::Result<()> {
        let Some(syncing) = self.syncing.take() else { return Ok(()) };
        syncing.join().unwrap_or_else(|_| Err(io::Error::other("a syncing thread ended early")))
    }
}

/// A pipe or a device has nothing to put on disk.
pub fn sync_file(file: &File) -> io::Result<()> {
    if file.metadata()?.is_file() { file.sync_data() } else { Ok(()) }
}

/// For the new name of a file in it. Some file systems cannot, and a folder need not be readable.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sync_that_fails_on_the_side_is_heard_of() {
        // A pipe takes the bytes, and cannot be synced.
        let (mut reader, writer) = io::pipe().unwrap();
        thread::spawn(move || io::copy(&mut reader, &mut io::sink()));
        let mut file = SyncedFile::new(std::os::fd::OwnedFd::from(writer).into());
        file.write_all(&vec![0; STRETCH]).unwrap();
        assert!(file.flush().is_ok());
        file.write_all(b"more").unwrap();
        assert!(file.flush().is_err());
    }
}
