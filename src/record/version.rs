//! Tells whether a file still holds what was read from it.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::codes::{FILE_CHANGED, access_failure};
use crate::diagnostic::{Diagnostic, Result};

/// What the system says of a plain file. While it stays the same, so does the content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    /// The inode and the time of birth, since a new file often gets the inode of a deleted one.
    identity: (u64, u64),
    length: u64,
    modified: (i64, i64),
    /// No program can set this time back, but a rename moves it too.
    changed: (i64, i64),
}

impl Stamp {
    /// None for anything but a plain file.
    pub fn of(path: &Path) -> Option<Self> {
        Self::new(&path.metadata().ok()?)
    }

    pub(super) fn of_open(file: &File) -> Option<Self> {
        Self::new(&file.metadata().ok()?)
    }

    fn new(found: &Metadata) -> Option<Self> {
        let born = found.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        found.is_file().then(|| Self {
            identity: (found.ino(), born.map_or(0, |age| age.as_nanos() as u64)),
            length: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
            changed: (found.ctime(), found.ctime_nsec()),
        })
    }

    pub fn length(self) -> u64 {
        self.length
    }

    /// Whether nothing but a rename lies between `earlier` and this.
    pub fn is_renamed(self, earlier: Self) -> bool {
        Self { changed: earlier.changed, ..self } == earlier
    }
}

/// A file's content at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileVersion {
    #[serde(rename = "content")]
    pub digest: u64,
    /// How many bytes the digest covers, unless that is all of them.
    prefix: Option<u64>,
    #[serde(default)]
    stamp: Stamp,
}

/// What has become of a file since a version of it was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    None,
    Gone,
    /// Another file has its name, and does not begin with its bytes.
    Replaced,
    /// Grown, cut short or rewritten.
    Altered,
}

impl FileVersion {
    /// Reads the whole file. None for anything but a plain one.
    pub fn of(path: &Path, cancel: &AtomicBool) -> Result<Option<Self>> {
        Stamp::of(path).map(|stamp| Self::read(path, stamp, u64::MAX, cancel)).transpose()
    }

    /// Of a file whose reader has worked out the `digest` of all of it.
    pub fn whole(digest: u64, stamp: Stamp) -> Self {
        Self { digest, prefix: None, stamp }
    }

    /// Reads the first `wanted` bytes.
    pub fn read(path: &Path, stamp: Stamp, wanted: u64, cancel: &AtomicBool) -> Result<Self> {
        let (digest, length) = digest(path, wanted.min(stamp.length), cancel)?;
        Ok(Self { digest, prefix: (length < stamp.length).then_some(length), stamp })
    }

    /// A file that was only touched, or sent again, has not changed.
    pub fn compare(&self, path: &Path, cancel: &AtomicBool) -> Result<Change> {
        let Some(now) = Stamp::of(path) else { return Ok(Change::Gone) };
        let matches = |length| digest(path, length, cancel).map(|(it, _)| it == self.digest);
        Ok(if now == self.stamp || matches(self.prefix.unwrap_or(u64::MAX))? {
            Change::None
        } else if now.identity == self.stamp.identity || matches(self.stamp.length)? {
            Change::Altered
        } else {
            Change::Replaced
        })
    }

    /// Whether `path` holds this version, and has come there since it was taken.
    pub fn has_moved_to(&self, path: &Path, cancel: &AtomicBool) -> Result<bool> {
        let is_later = Stamp::of(path).is_some_and(|there| there.changed >= self.stamp.changed);
        Ok(is_later && self.compare(path, cancel)? == Change::None)
    }
}

/// Of the start of a file, as far as its bytes have come in order.
#[derive(Default)]
pub(super) struct Digest {
    hasher: Xxh3,
    length: u64,
}

impl Digest {
    pub fn add(&mut self, offset: u64, bytes: &[u8]) {
        if offset == self.length {
            self.hasher.update(bytes);
            self.length += bytes.len() as u64;
        }
    }

    pub fn of_all(&self, file: Stamp) -> Option<u64> {
        (self.length == file.length).then(|| self.hasher.digest())
    }
}

/// Returns the number of bytes too. It reads by position, as some systems give all who open
/// `/dev/stdin` one offset.
fn digest(path: &Path, wanted: u64, cancel: &AtomicBool) -> Result<(u64, u64)> {
    let failed = |error: io::Error| access_failure("read", path, error);
    let file = File::open(path).map_err(failed)?;
    let (mut hasher, mut length, mut buffer) = (Xxh3::new(), 0, vec![0; 128 << 10]);
    loop {
        if cancel.load(Ordering::Relaxed) {
            return Err(failed(io::ErrorKind::Interrupted.into()));
        }
        let room = wanted.saturating_sub(length).min(buffer.len() as u64) as usize;
        match file.read_at(&mut buffer[..room], length).map_err(failed)? {
            0 => return Ok((hasher.digest(), length)),
            count => {
                hasher.update(&buffer[..count]);
                length += count as u64;
            }
        }
    }
}

/// `when` completes "changed".
pub fn file_changed(path: &Path, when: &str) -> Diagnostic {
    Diagnostic::error(&FILE_CHANGED, format!("{} changed {when}", path.display())).help(
        "run the job again once the file is whole; have its sender write under another name, \
         and rename the file at the end",
    )
}

pub fn is_file_changed(failure: &Diagnostic) -> bool {
    failure.code == &FILE_CHANGED
}
