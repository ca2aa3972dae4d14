//! Waits for pipes in a way that a signal can end.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

/// Does `work` on a thread of its own, which is left behind once `cancel` is set.
pub(super) fn unless_cancelled<T: Send + 'static>(
    cancel: &AtomicBool,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> io::Result<T> {
    // Not of the kind `Interrupted`, after which callers try again.
    let cancelled = || io::Error::other("stopped by a signal");
    if cancel.load(Ordering::Relaxed) {
        return Err(cancelled());
    }
    let (sender, outcome) = channel();
    thread::Builder::new().spawn(move || sender.send(work()).is_ok())?;
    loop {
        match outcome.recv_timeout(Duration::from_millis(20)) {
            Err(RecvTimeoutError::Timeout) if !cancel.load(Ordering::Relaxed) => {}
            ended => return ended.map_err(|_| cancelled())?,
        }
    }
}

/// A pipe or a device, whose other end may never come and never read.
pub(super) struct Pipe {
    file: Arc<File>,
    cancel: Arc<AtomicBool>,
}

impl Pipe {
    pub fn is_at(path: &Path) -> bool {
        path.metadata().is_ok_and(|found| !found.is_file())
    }

    pub fn open(path: &Path, cancel: &Arc<AtomicBool>) -> io::Result<Self> {
        let path = path.to_owned();
        let file = unless_cancelled(cancel, || OpenOptions::new().write(true).open(path))?;
        Ok(Self { file: Arc::new(file), cancel: Arc::clone(cancel) })
    }
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (file, copy) = (Arc::clone(&self.file), bytes.to_vec());
        unless_cancelled(&self.cancel, move || (&*file).write_all(&copy))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
