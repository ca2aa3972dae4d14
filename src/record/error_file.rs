//! The file that RecordErrorFileName names.

use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Read, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use super::codes::{TOO_MANY_BAD_RECORDS, access_failure};
use super::{BadRecord, Block, sync_file};
use crate::diagnostic::{Diagnostic, Result};

#[derive(Clone, Debug)]
pub struct ErrorFileOptions {
    pub path: PathBuf,
    pub verbosity: Verbosity,
    /// One record more than this ends the job.
    pub limit: Option<NonZeroU64>,
}

/// What is written before each record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verbosity {
    Off,
    /// The reason.
    Low,
    /// The line too.
    Medium,
    /// The file too.
    High,
}

/// Takes bad records as they stood in their file. It is created with the first one.
pub struct ErrorFile {
    options: ErrorFileOptions,
    file: Option<BufWriter<File>>,
    dry_run: bool,
    /// Under MatchByName, the heading line that this run wrote last.
    preface: Option<Vec<Vec<u8>>>,
    length: u64,
    /// How much of that is known to be on disk.
    synced: u64,
    records: u64,
}

impl ErrorFile {
    /// Empties an existing file, but for the `keep_bytes` that a restarted job wrote earlier.
    pub fn open(options: &ErrorFileOptions, keep_bytes: u64, dry_run: bool) -> Result<Self> {
        let mut this = Self {
            options: options.clone(),
            file: None,
            dry_run,
            preface: None,
            length: 0,
            synced: 0,
            records: 0,
        };
        if !dry_run && let Some(found) = options.path.metadata().ok().filter(|it| it.is_file()) {
            this.length = keep_bytes.min(found.len());
            let length = this.length;
            this.with_file(|file| file.get_ref().set_len(length))?;
        }
        Ok(this)
    }

    /// Writes one of `block`'s bad records, and fails if that passes the limit.
    pub fn write(&mut self, block: &Block, bad: &BadRecord) -> Result<()> {
        let framing = block.framing();
        let mut bytes = Vec::new();
        if self.length == 0 {
            framing.write_start(&mut bytes);
        }
        if let Some(preface) = block.preface().filter(|&it| self.preface.as_deref() != Some(it)) {
            let mut opening = Vec::new();
            framing.write_start(&mut opening);
            preface.iter().for_each(|line| framing.write_record(line, &mut opening));
            // A restarted job has written it already.
            if self.preface.is_some() || !self.starts_with(&opening) {
                preface.iter().for_each(|line| framing.write_record(line, &mut bytes));
            }
            self.preface = Some(preface.to_vec());
        }
        let note = match self.options.verbosity {
            Verbosity::Off => String::new(),
            Verbosity::Low => format!("{}|", block.reason(bad)),
            Verbosity::Medium => format!("{}|{}|", bad.line, block.reason(bad)),
            Verbosity::High => {
                format!("{}|{}|{}|", block.path().display(), bad.line, block.reason(bad))
            }
        };
        match framing.encoding.encode(&note) {
            Some(note) => bytes.extend_from_slice(&note),
            None => framing.encoding.push_ascii(&note.escape_default().to_string(), &mut bytes),
        }
        framing.write_record(block.bad_raw(bad), &mut bytes);
        if !self.dry_run {
            self.with_file(|file| file.write_all(&bytes))?;
        }
        self.length += bytes.len() as u64;
        self.records += 1;

        if let Some(limit) = self.options.limit.filter(|limit| self.records > limit.get()) {
            self.flush()?;
            let last = block.diagnose(bad);
            let message = format!(
                "more bad records than the reader's ErrorLimit of {limit}; the last is {last}"
            );
            return Err(Diagnostic { code: &TOO_MANY_BAD_RECORDS, message, ..last });
        }
        Ok(())
    }

    /// Puts the records on disk, and returns the length that a restart should keep.
    pub fn flush(&mut self) -> Result<u64> {
        if self.file.is_some() && self.synced != self.length {
            self.with_file(|file| file.flush().and_then(|()| sync_file(file.get_ref())))?;
            self.synced = self.length;
        }
        Ok(self.length)
    }

    fn starts_with(&self, bytes: &[u8]) -> bool {
        let mut start = vec![0; bytes.len()];
        let read = |mut file: File| file.read_exact(&mut start);
        self.length >= bytes.len() as u64
            && self.options.path.is_file()
            && File::open(&self.options.path).and_then(read).is_ok()
            && start == bytes
    }

    fn with_file(
        &mut self,
        action: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let path = &self.options.path;
        let failure =
            |error| access_failure("write", path, error).help("check RecordErrorFileName");
        let file = match &mut self.file {
            Some(file) => file,
            unopened => {
                let file = OpenOptions::new().append(true).create(true).open(path);
                unopened.insert(BufWriter::new(file.map_err(failure)?))
            }
        };
        action(file).map_err(failure)
    }
}
