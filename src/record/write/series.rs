//! The files of one writer instance, and their names.

use std::path::{Path, PathBuf};

use super::Writing;
use super::output::{Output, Staged};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::codes::STALE_OUTPUT;
use crate::record::{Compression, WriteOptions, is_same_file};

/// One file, or with FileSizeMax as many as it takes.
pub(super) struct Series {
    options: WriteOptions,
    instance: usize,
    /// What each new file starts with.
    opening: Vec<u8>,
    writing: Writing,
    full: Vec<Staged>,
    current: Output,
}

impl Series {
    pub fn start(
        options: &WriteOptions,
        instance: usize,
        opening: Vec<u8>,
        writing: Writing,
    ) -> Result<Self> {
        let current = Output::open(options.file(instance, 0), options, &opening, &writing)?;
        Ok(Self { options: options.clone(), instance, opening, writing, full: Vec::new(), current })
    }

    /// With a size limit, `records` is one record. A file always gets at least one.
    pub fn write(&mut self, records: &[u8]) -> Result<()> {
        while let Some(limit) = self.options.size_limit
            && self.current.size > self.opening.len() as u64
            && self.current.size + records.len() as u64 > limit.get()
        {
            let next = Output::open(self.next_file(), &self.options, &self.opening, &self.writing)?;
            self.full.push(std::mem::replace(&mut self.current, next).close()?);
        }
        self.current.write(records)
    }

    pub fn is_direct(&self) -> bool {
        self.current.is_direct
    }

    pub fn flush(&mut self) -> Result<()> {
        self.current.flush()
    }

    fn next_file(&self) -> PathBuf {
        self.options.file(self.instance, self.full.len() + 1)
    }

    /// A wildcard would read the rest of a longer, earlier export as part of this one.
    pub fn stale_warning(&self) -> Option<Diagnostic> {
        let next = self.next_file();
        (self.options.size_limit.is_some() && !self.options.append && next.exists()).then(|| {
            let message = format!("{} is left from an earlier export", next.display());
            Diagnostic::warning(&STALE_OUTPUT, message)
                .help("delete it and the files numbered after it, unless you still need them")
        })
    }

    pub fn finish(mut self) -> Result<Vec<Staged>> {
        self.full.push(self.current.close()?);
        Ok(self.full)
    }
}

impl WriteOptions {
    /// The first file of each instance.
    pub fn paths(&self) -> Vec<PathBuf> {
        (0..self.instances).map(|instance| self.file(instance, 0)).collect()
    }

    /// Whether `path` is one of its files, however many they come to be.
    pub fn may_write(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let numbers =
            name.split(|it: char| !it.is_ascii_digit()).filter(|_| self.size_limit.is_some());
        let parts = numbers.filter_map(|digits| digits.parse::<usize>().ok()?.checked_sub(1));
        parts.chain([0]).any(|part| {
            (0..self.instances).any(|instance| is_same_file(&self.file(instance, part), path))
        })
    }

    /// `out.csv.gz` becomes `out-2.csv.gz` for a second instance, and `out-2-001.csv.gz` with a
    /// size limit.
    fn file(&self, instance: usize, part: usize) -> PathBuf {
        let mut numbers = String::new();
        if self.instances > 1 {
            numbers += &format!("-{}", instance + 1);
        }
        if self.size_limit.is_some() {
            numbers += &format!("-{:03}", part + 1);
        }
        if numbers.is_empty() { self.path.clone() } else { numbered(&self.path, &numbers) }
    }
}

fn numbered(path: &Path, numbers: &str) -> PathBuf {
    let suffixes = if Compression::of(path) == Compression::None { 1 } else { 2 };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let dots = name.rmatch_indices('.').map(|(at, _)| at).filter(|&at| at > 0);
    let (stem, suffix) = name.split_at(dots.take(suffixes).last().unwrap_or(name.len()));
    path.with_file_name(format!("{stem}{numbers}{suffix}"))
}
