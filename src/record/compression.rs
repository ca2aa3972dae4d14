//! Compressed files, which their suffix announces.

use std::cell::{Cell, RefCell};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use zip::ZipArchive;

use super::codes::{CORRUPT_FILE, access_failure};
use super::gzip::Gzip;
use super::version::Digest;
use super::{Stamp, file_changed};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
    Zip,
}

impl Compression {
    pub fn of(path: &Path) -> Self {
        // An access module keeps an object as the parts F000000 and so on, in a folder of its name.
        let number = path.file_name().and_then(|name| name.to_str()?.strip_prefix('F'));
        let is_part =
            number.is_some_and(|it| it.len() >= 5 && it.bytes().all(|byte| byte.is_ascii_digit()));
        match path.parent().filter(|_| is_part).unwrap_or(path).extension() {
            Some(suffix) if suffix.eq_ignore_ascii_case("gz") => Self::Gzip,
            Some(suffix) if suffix.eq_ignore_ascii_case("zip") => Self::Zip,
            _ => Self::None,
        }
    }
}

/// A file's content, expanded.
pub(super) struct Input<'a> {
    reader: &'a mut dyn Read,
    path: &'a Path,
    file: &'a File,
    /// As it was when the file was opened.
    stamp: Option<Stamp>,
    position: &'a Cell<u64>,
    digest: &'a RefCell<Digest>,
    /// A pipe or a device, whose next bytes may be long in coming.
    pub is_stream: bool,
}

impl Input<'_> {
    /// Opens `path` and lends its content to `consume`.
    pub fn with<T>(path: &Path, consume: impl FnOnce(Input<'_>) -> Result<T>) -> Result<T> {
        let file = &File::open(path).map_err(|error| access_failure("read", path, error))?;
        let (stamp, position) = (Stamp::of_open(file), &Cell::new(0));
        let digest = &RefCell::default();
        let (mut tracked, is_stream) = (Tracked { file, position, digest }, stamp.is_none());
        let lend = |reader: &mut dyn Read| {
            consume(Input { reader, path, file, stamp, position, digest, is_stream })
        };
        match Compression::of(path) {
            Compression::None => lend(&mut tracked),
            Compression::Gzip => lend(&mut Gzip::new(tracked)),
            Compression::Zip => {
                let failure = |error| damaged(path, position.get(), error);
                let mut archive = ZipArchive::new(tracked).map_err(failure)?;
                let member = only_member(&archive, path)?;
                lend(&mut archive.by_index(member).map_err(failure)?)
            }
        }
    }

    /// Appends up to `wanted` bytes, or what a stream has ready. Returns whether the file ended.
    ///
    /// Fails once the file has changed, so that no record is cut short or comes from two versions.
    pub fn fill(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> Result<bool> {
        let ended = if self.is_stream {
            self.read_ready(buffer, wanted).map(|count| count == 0)
        } else {
            buffer.reserve(wanted);
            self.reader.take(wanted as u64).read_to_end(buffer).map(|count| count < wanted)
        };
        if Stamp::of_open(self.file) != self.stamp {
            return Err(file_changed(self.path, "while it was being read"));
        }
        ended.map_err(|error| match error.raw_os_error() {
            Some(_) => access_failure("read", self.path, error),
            None => damaged(self.path, self.position(), error),
        })
    }

    fn read_ready(&mut self, buffer: &mut Vec<u8>, wanted: usize) -> io::Result<usize> {
        const PIPE_CAPACITY: usize = 1 << 16;
        let start = buffer.len();
        buffer.resize(start + wanted.min(PIPE_CAPACITY), 0);
        let count = loop {
            match self.reader.read(&mut buffer[start..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                outcome => break outcome?,
            }
        };
        buffer.truncate(start + count);
        Ok(count)
    }

    /// How far the file on disk has been read.
    pub fn position(&self) -> u64 {
        self.position.get()
    }

    /// Of a plain file on disk, once all of it has been read in order.
    pub fn digest(&self) -> Option<u64> {
        self.digest.borrow().of_all(self.stamp?)
    }
}

/// Folders, and the notes that macOS adds to an archive, do not count.
fn only_member(archive: &ZipArchive<impl Read + Seek>, path: &Path) -> Result<usize> {
    // The library keeps only the last file of each name.
    if archive.has_duplicate_names() {
        let message = format!("{} holds several files of one name", path.display());
        return Err(Diagnostic::error(&CORRUPT_FILE, message)
            .help("unpack it with `unzip -B`, which keeps them all, and read the ones you want"));
    }
    let is_data = |&index: &usize| {
        let name = archive.name_for_index(index).and_then(|name| name.ok());
        name.is_none_or(|name| !name.ends_with('/') && !name.starts_with("__MACOSX/"))
    };
    match (0..archive.len()).filter(is_data).collect::<Vec<_>>()[..] {
        [only] => Ok(only),
        ref members => {
            let message = format!("{} holds {} files, not one", path.display(), members.len());
            Err(Diagnostic::error(&CORRUPT_FILE, message)
                .help("unpack it, and read its files with a wildcard in FileName"))
        }
    }
}

fn damaged(path: &Path, offset: u64, reason: impl std::fmt::Display) -> Diagnostic {
    let message = format!("{} cannot be expanded at offset {offset}: {reason}", path.display());
    Diagnostic::error(&CORRUPT_FILE, message).help(
        "the file is cut short or damaged, so fetch it again; if it is not compressed, \
         remove the suffix from its name",
    )
}

struct Tracked<'a> {
    file: &'a File,
    position: &'a Cell<u64>,
    digest: &'a RefCell<Digest>,
}

impl Read for Tracked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.digest.borrow_mut().add(self.position.get(), &buffer[..count]);
        self.position.set(self.position.get() + count as u64);
        Ok(count)
    }
}

impl Seek for Tracked<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to).inspect(|&position| self.position.set(position))
    }
}
