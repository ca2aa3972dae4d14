//! Writes bytes to a file, compressed as its name says.

use std::io::{self, Write};
use std::path::Path;

use flate2::write::GzEncoder;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use crate::record::Compression;

pub enum Stream<W: Write> {
    Discard,
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
    Zip(Box<ZipWriter<StreamWriter<W>>>),
}

impl<W: Write> Stream<W> {
    pub fn new(file: W, path: &Path) -> io::Result<Self> {
        Ok(match Compression::of(path) {
            Compression::None => Self::Plain(file),
            Compression::Gzip => Self::Gzip(Box::new(GzEncoder::new(file, Default::default()))),
            Compression::Zip => {
                let mut archive = ZipWriter::new_stream(file);
                let member = path.file_stem().unwrap_or_default().to_string_lossy();
                archive.start_file(member, SimpleFileOptions::default().large_file(true))?;
                Self::Zip(Box::new(archive))
            }
        })
    }

    pub fn finish(self) -> io::Result<()> {
        match self {
            Self::Discard => Ok(()),
            Self::Plain(mut file) => file.flush(),
            Self::Gzip(encoder) => encoder.finish()?.flush(),
            Self::Zip(archive) => archive.finish()?.flush(),
        }
    }
}

impl<W: Write> Write for Stream<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Discard => Ok(bytes.len()),
            Self::Plain(file) => file.write(bytes),
            Self::Gzip(encoder) => encoder.write(bytes),
            Self::Zip(archive) => archive.write(bytes),
        }
    }

    /// Nothing is held back but by a compressor, which `finish` empties.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
