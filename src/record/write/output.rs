//! One file being written. It grows under a hidden name beside its own, and is then moved.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use super::append::joint;
use super::{Stream, Writing};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::access_failure;
use crate::record::pipe::Pipe;
use crate::record::sync::{SyncedFile, sync_folder};
use crate::record::{Compression, Stamp, WriteOptions, folder_of, resolved};

pub(super) struct Output {
    /// Before compression, and with what an appended file already holds.
    pub size: u64,
    /// Whether what is flushed has reached its reader, for good.
    pub is_direct: bool,
    stream: BufWriter<Stream<Box<dyn Write>>>,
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
        writing: &Writing,
    ) -> Result<Self> {
        let kept = Stamp::of(&path).filter(|_| options.append).map_or(0, Stamp::length);
        let start = if kept > 0 { joint(&path, options, opening)? } else { opening.to_vec() };
        let failed = |error| failure(&path, error);
        let is_pipe = !writing.dry_run && Pipe::is_at(&path);
        let (stream, temporary) = if writing.dry_run {
            (Ok(Stream::Discard), None)
        } else if is_pipe {
            let pipe: Box<dyn Write> =
                Box::new(Pipe::open(&path, &writing.cancel).map_err(failed)?);
            (Stream::new(pipe, &path), None)
        } else {
            let (file, temporary) = create(&path, &partial_prefix(options)).map_err(failed)?;
            (Stream::new(Box::new(SyncedFile::new(file)) as _, &path), Some(temporary))
        };
        let mut output = Self {
            size: kept,
            is_direct: is_pipe && Compression::of(&path) == Compression::None,
            stream: BufWriter::with_capacity(1 << 16, stream.map_err(failed)?),
            staged: Staged { path, temporary, append: options.append },
        };
        output.write(&start)?;
        Ok(output)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.stream.flush().map_err(|error| failure(&self.staged.path, error))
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
    pub fn size(&self) -> u64 {
        self.temporary.as_deref().and_then(Stamp::of).map_or(0, Stamp::length)
    }

    pub fn publish(self) -> Result<()> {
        let Some(temporary) = self.temporary else { return Ok(()) };
        let published = match self.append && self.path.exists() {
            true => append(&temporary, &self.path),
            false => replace(temporary, &resolved(&self.path)),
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

/// Beside the file that `path` links to, so that a link stays one and its target is replaced.
fn create(path: &Path, prefix: &str) -> io::Result<(File, TempPath)> {
    let existing = fs::metadata(path).ok();
    if existing.is_some() {
        // A rename would replace even a file that the user may not write.
        OpenOptions::new().write(true).open(path)?;
    }
    let mut builder = tempfile::Builder::new();
    let temporary = builder.prefix(prefix).suffix(".partial");
    let (file, temporary) =
        temporary.make_in(folder_of(&resolved(path)), |path| File::create_new(path))?.into_parts();
    if let Some(found) = existing {
        file.set_permissions(found.permissions())?;
    }
    Ok((file, temporary))
}

fn replace(temporary: TempPath, path: &Path) -> io::Result<()> {
    OpenOptions::new().write(true).open(&temporary)?.sync_data()?;
    temporary.persist(path).map_err(|failure| failure.error)?;
    sync_folder(folder_of(path));
    Ok(())
}

fn append(addition: &Path, path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().append(true).open(path)?;
    let length = file.metadata()?.len();
    let copied = io::copy(&mut File::open(addition)?, &mut file).and_then(|_| file.sync_data());
    copied.or_else(|error| file.set_len(length).and(Err(error)))
}

fn failure(path: &Path, error: io::Error) -> Diagnostic {
    match error.kind() {
        io::ErrorKind::NotFound => access_failure("write", path, "its folder does not exist")
            .help("create the folder, or change DirectoryPath"),
        _ => access_failure("write", path, error)
            .help("check FileName and DirectoryPath, the permissions and the free space"),
    }
}
