//! Knows a scanned file again, and moves it away once its records are committed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::engine::Event;
use crate::engine::codes::SCAN;
use crate::engine::commit::lasting_change;
use crate::engine::context::Context;
use crate::plan::FileSource;
use crate::record::{access_failure, folder_of};

/// A file's length and time, which tell cheaply that it is still the one that was read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp(u64, Option<SystemTime>);

impl Stamp {
    /// None for anything but a plain file.
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata()
            .ok()
            .filter(|found| found.is_file())
            .map(|found| Self(found.len(), found.modified().ok()))
    }
}

pub(super) fn content_digest(context: &Context<'_>, path: &Path) -> Result<u64> {
    let failed = |error: io::Error| access_failure("read", path, error);
    let mut reader = BufReader::with_capacity(1 << 20, File::open(path).map_err(failed)?);
    let mut hasher = Xxh3::new();
    loop {
        context.check_signal()?;
        let bytes = reader.fill_buf().map_err(failed)?;
        if bytes.is_empty() {
            return Ok(hasher.digest());
        }
        hasher.update(bytes);
        let length = bytes.len();
        reader.consume(length);
    }
}

/// A file that was archived into its own folder would come back as a new one.
pub(super) fn check_archive(source: &FileSource, path: &Path) -> Result<()> {
    let is_own =
        |folder: &&PathBuf| same_file::is_same_file(folder, folder_of(path)).unwrap_or(false);
    source.archive.as_ref().filter(is_own).map_or(Ok(()), |folder| {
        let message =
            format!("{} is read from its own archive, {}", path.display(), folder.display());
        Err(Diagnostic::error(&SCAN, message).help("give ArchiveDirectoryPath a folder of its own"))
    })
}

/// Leaves the file if another has taken its name since it was read. Tells whether it warned.
pub(super) fn archive(
    context: &mut Context<'_>,
    source: &FileSource,
    path: &Path,
    stamp: Stamp,
) -> Result<bool> {
    let Some(folder) = source.archive.as_ref().filter(|_| Stamp::of(path) == Some(stamp)) else {
        return Ok(false);
    };
    let moved = match context.settings().dry_run {
        true => fs::read_dir(folder).map(drop),
        false => lasting_change(|| move_file(path, &free_name(folder, path), folder)),
    };
    let Err(error) = moved else {
        return Ok(false);
    };
    let failure = Diagnostic::error(
        &SCAN,
        format!(
            "{} is loaded, but cannot be moved to {}: {error}",
            path.display(),
            folder.display()
        ),
    );
    if source.archive_fatal && !context.options.continue_after_failure {
        return Err(failure.help("make ArchiveDirectoryPath a folder that can be written, and run the job again; the file is not loaded twice"));
    }
    let failure = failure.help("move it yourself, or the next job will load it again");
    if source.archive_fatal {
        return Err(failure);
    }
    context.tell(Event::Diagnostic(&Diagnostic { severity: Severity::Warning, ..failure }));
    Ok(true)
}

fn free_name(folder: &Path, path: &Path) -> PathBuf {
    let plain = folder.join(path.file_name().unwrap_or_default());
    let numbered = (1_u64..).map(|number| crate::storage::beside(&plain, &format!(".{number}")));
    std::iter::once(plain.clone())
        .chain(numbered)
        .find(|name| name.symlink_metadata().is_err())
        .unwrap_or(plain)
}

/// An archive is often on another disk, where the file must appear whole before the original goes.
fn move_file(from: &Path, to: &Path, folder: &Path) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let copy = tempfile::NamedTempFile::with_prefix_in(".pintail-", folder)?;
            fs::copy(from, copy.path())?;
            copy.as_file().sync_all()?;
            copy.persist_noclobber(to)?;
            fs::remove_file(from)
        }
        moved => moved,
    }
}
