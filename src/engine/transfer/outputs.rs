//! The consumers that write files.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::OVERWRITES_INPUT;
use crate::engine::parcel::Part;
use crate::engine::report::WriterReport;
use crate::plan::FileSink;
use crate::record::{Finished, Writer, access_failure};
use crate::value::Column;

pub(super) struct Outputs<'a> {
    sinks: Vec<&'a FileSink>,
    writers: Vec<Writer>,
    pub reports: Vec<WriterReport>,
}

impl<'a> Outputs<'a> {
    pub fn new(sinks: Vec<&'a FileSink>) -> Self {
        let report = |sink: &&FileSink| WriterReport {
            operator: sink.operator.clone(),
            files: Vec::new(),
            records: 0,
        };
        Self { reports: sinks.iter().map(report).collect(), sinks, writers: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.sinks.is_empty()
    }

    pub fn appends(&self) -> bool {
        self.sinks.iter().any(|sink| sink.write.append)
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.sinks.iter().flat_map(|sink| sink.write.paths())
    }

    pub fn open(&mut self, threads: usize, dry_run: bool) -> Result<()> {
        let create = |sink: &&FileSink| Writer::create(&sink.write, &sink.fields, threads, dry_run);
        self.writers = self.sinks.iter().map(create).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn write(&mut self, part: &Part) -> Result<()> {
        let selected = part.selected();
        if self.writers.is_empty() || selected.is_empty() {
            return Ok(());
        }
        let pick = |column: &Arc<Column>| {
            if selected.len() == column.len() {
                Arc::clone(column)
            } else {
                Arc::new(column.take(selected))
            }
        };
        let columns: Vec<_> =
            part.parcel.prepared.fields.iter().map(|field| pick(&field.column)).collect();
        self.writers.iter_mut().try_for_each(|writer| writer.write(&columns))
    }

    pub fn finish(&mut self) -> Result<Vec<Finished>> {
        self.writers.drain(..).map(Writer::finish).collect()
    }

    /// The files that `finished` will extend, with their lengths now.
    pub fn appended(&self, finished: &[Finished]) -> Vec<(String, u64)> {
        let appending = self.sinks.iter().zip(finished).filter(|(sink, _)| sink.write.append);
        let length = |path: PathBuf| {
            (path.display().to_string(), path.metadata().map_or(0, |found| found.len()))
        };
        appending.flat_map(|(_, finished)| finished.paths()).map(length).collect()
    }

    pub fn publish(&mut self, finished: Vec<Finished>) -> Result<()> {
        for (report, finished) in self.reports.iter_mut().zip(finished) {
            let (files, records) = (
                finished.paths().iter().map(|path| path.display().to_string()).collect(),
                finished.records,
            );
            crate::engine::commit::lasting_change(|| finished.publish())?;
            (report.files, report.records) = (files, records);
        }
        Ok(())
    }
}

/// Takes back what a run appended and then failed to commit.
pub(super) fn undo_appends(files: &[(String, u64)]) -> Result<()> {
    for (path, length) in files.iter().map(|(path, length)| (Path::new(path), *length)) {
        if path.metadata().is_ok_and(|found| found.is_file() && found.len() > length) {
            let cut = File::options().write(true).open(path).and_then(|file| file.set_len(length));
            cut.map_err(|error| access_failure("write", path, error))?;
        }
    }
    Ok(())
}

/// `role` says what `kept` is to the job.
pub(super) fn check_apart(written: &[PathBuf], kept: &Path, role: &str) -> Result<()> {
    // By name, since closing a handle to the database would drop this process's lock on it.
    let Some(kept) = kept.canonicalize().ok().filter(|kept| kept.is_file()) else { return Ok(()) };
    match written.iter().find(|path| path.canonicalize().is_ok_and(|path| path == kept)) {
        Some(path) => Err(Diagnostic::error(
            &OVERWRITES_INPUT,
            format!("the job would overwrite {}, which is {role}", path.display()),
        )
        .help("write to another name, or to a folder that the reader does not look in")),
        None => Ok(()),
    }
}
