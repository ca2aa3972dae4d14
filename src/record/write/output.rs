//! One file being written. It grows under a hidden name beside its own, and is then moved.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::Stream;
use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::access_failure;
use crate::record::selection::folder_of;
use crate::record::{Compression, Encoding, WriteOptions};

pub(super) struct Output {
    /// Before compression, and with what an appended file already holds.
    pub size: u64,
    stream: BufWriter<Stream>,
    staged: Staged,
}

/// A complete file that is not yet in place.
pub(super) struct Staged {
    pub path: PathBuf,
    /// None in a dry run, and for a pipe or a device, which is written directly.
    temporary: Option<TempPath>,
    append: bool,
}

impl Output {
    /// `opening` is written unless the file is appended to and has content.
    pub fn open(
        path: PathBuf,
        options: &WriteOptions,
        opening: &[u8],
        dry_run: bool,
    ) -> Result<Self> {
        let existing = fs::metadata(&path).ok();
        let kept = existing.as_ref().filter(|_| options.append).map_or(0, |found| found.len());
        let failed = |error| failure(&path, error);
        let (stream, temporary) = if dry_run {
            (Stream::Discard, None)
        } else {
            let (file, temporary) =
                create(&path, &partial_prefix(options), existing).map_err(failed)?;
            (Stream::new(file, &path).map_err(failed)?, temporary)
        };
        let mut start = opening.to_vec();
        if kept > 0 {
            start.clear();
            let has_lines = options.format.is_text() && Compression::of(&path) == Compression::None;
            if has_lines && !ends_in_line_end(&path, options.encoding).map_err(failed)? {
                options.encoding.push_ascii("\n", &mut start);
            }
        }
        let staged = Staged { path, temporary, append: kept > 0 };
        let mut output =
            Self { size: kept, stream: BufWriter::with_capacity(1 << 16, stream), staged };
        output.write(&start)?;
        Ok(output)
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.size += bytes.len() as u64;
        self.stream.write_all(bytes).map_err(|error| failure(&self.staged.path, error))
    }

    pub fn close(self) -> Result<Staged> {
        let stream = self.stream.into_inner().map_err(io::IntoInnerError::into_error);
        stream.and_then(Stream::finish).map_err(|error| failure(&self.staged.path, error))?;
        Ok(self.staged)
    }
}

impl Staged {
    pub fn publish(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let published = match self.append {
            true => append(&temporary, &self.path),
            false => temporary.persist(resolved(&self.path)).map_err(|failure| failure.error),
        };
        published.map_err(|error| failure(&self.path, error))
    }
}

/// Removes the unfinished files of a process that was killed while it wrote the same output.
pub(super) fn remove_leftovers(options: &WriteOptions) {
    let prefix = partial_prefix(options);
    let entries = fs::read_dir(folder_of(&resolved(&options.path))).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix)) {
        let _ = fs::remove_file(entry.path());
    }
}

fn partial_prefix(options: &WriteOptions) -> String {
    let name = options.path.file_name().unwrap_or_default();
    format!(".pintail-{:016x}-", xxh3_64(name.as_encoded_bytes()))
}

fn create(
    path: &Path,
    prefix: &str,
    existing: Option<fs::Metadata>,
) -> io::Result<(File, Option<TempPath>)> {
    if let Some(found) = &existing {
        // A rename would replace even a file that the user may not write.
        let file = OpenOptions::new().write(true).open(path)?;
        if !found.is_file() {
            return Ok((file, None));
        }
    }
    let mut builder = tempfile::Builder::new();
    let temporary = builder.prefix(prefix).suffix(".partial");
    let (file, temporary) =
        temporary.make_in(folder_of(&resolved(path)), |path| File::create_new(path))?.into_parts();
    if let Some(found) = existing {
        file.set_permissions(found.permissions())?;
    }
    Ok((file, Some(temporary)))
}

/// Follows links, so that a link stays one and its target is replaced.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.into())
}

fn append(addition: &Path, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    match io::copy(&mut File::open(addition)?, &mut file) {
        Ok(_) => Ok(()),
        Err(error) => file.set_len(length).and(Err(error)),
    }
}

fn ends_in_line_end(path: &Path, encoding: Encoding) -> io::Result<bool> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(encoding.unit() as u64)))?;
    let mut last = Vec::new();
    file.read_to_end(&mut last)?;
    Ok(matches!(encoding.ascii(&last), Some(b'\n' | b'\r')))
}

fn failure(path: &Path, error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => access_failure("write", path, "its folder does not exist")
            .help("create the folder, or change DirectoryPath"),
        _ => access_failure("write", path, error)
            .help("check FileName and DirectoryPath, the permissions and the free space"),
    }
}
