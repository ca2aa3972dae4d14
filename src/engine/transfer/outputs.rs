//! The consumers that write files.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::Result;
use crate::engine::commit::lasting_change;
use crate::engine::record_set::RecordSlice;
use crate::engine::report::WriterReport;
use crate::plan::{Consumer, FileSink, Transfer};
use crate::record::{
    Finished, Format, Stamp, WriteOptions, Writer, Writing, access_failure, file_changed, folder_of,
};
use crate::storage::ParquetWriter;
use crate::storage::state::appends::Append;
use crate::value::Column;

pub(super) struct Outputs<'a> {
    sinks: Vec<&'a FileSink>,
    writers: Vec<AnyWriter>,
    pub reports: Vec<WriterReport>,
}

enum AnyWriter {
    Records(Writer),
    Parquet(Box<ParquetWriter>),
}

impl AnyWriter {
    fn create(sink: &FileSink, threads: usize, writing: Writing) -> Result<Self> {
        let FileSink { write, fields, .. } = sink;
        if sink.makes_folders && !writing.dry_run {
            let folder = folder_of(&write.path);
            std::fs::create_dir_all(folder)
                .map_err(|error| access_failure("create", folder, error))?;
        }
        Ok(match write.format {
            Format::Parquet => {
                Self::Parquet(Box::new(ParquetWriter::create(write, fields, threads, writing)?))
            }
            _ => Self::Records(Writer::create(write, fields, threads, writing)?),
        })
    }

    fn write(&mut self, columns: &[Arc<Column>]) -> Result<()> {
        match self {
            Self::Records(writer) => writer.write(columns),
            Self::Parquet(writer) => writer.write(columns),
        }
    }

    fn delivered(&self) -> u64 {
        if let Self::Records(writer) = self { writer.delivered() } else { 0 }
    }

    fn finish(self) -> Result<Finished> {
        match self {
            Self::Records(writer) => writer.finish(),
            Self::Parquet(writer) => writer.finish(),
        }
    }
}

impl<'a> Outputs<'a> {
    pub fn new(transfer: &'a Transfer) -> Self {
        let sinks = transfer.consumers.iter().filter_map(|consumer| match consumer {
            Consumer::File(sink) => Some(&**sink),
            Consumer::Table(_) => None,
        });
        let sinks: Vec<_> = sinks.collect();
        let report = |sink: &&FileSink| WriterReport {
            operator: sink.operator.clone(),
            files: Vec::new(),
            records: 0,
            unwritten: 0,
        };
        Self { reports: sinks.iter().map(report).collect(), sinks, writers: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.sinks.is_empty()
    }

    pub fn appends(&self) -> bool {
        self.sinks.iter().any(|sink| sink.write.append)
    }

    pub fn options(&self) -> Vec<&'a WriteOptions> {
        self.sinks.iter().map(|sink| &sink.write).collect()
    }

    pub fn open(&mut self, threads: usize, writing: &Writing) -> Result<()> {
        let create = |sink: &&FileSink| AnyWriter::create(sink, threads, writing.clone());
        self.writers = self.sinks.iter().map(create).collect::<Result<_>>()?;
        Ok(())
    }

    pub fn write(&mut self, slice: &RecordSlice) -> Result<()> {
        let selected = slice.selected();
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
            slice.record_set.prepared.fields.iter().map(|field| pick(&field.column)).collect();
        let mut outcome = Ok(());
        for ((writer, report), sink) in
            self.writers.iter_mut().zip(&mut self.reports).zip(&self.sinks)
        {
            outcome = outcome.and_then(|()| writer.write(&columns));
            let received = report.records + report.unwritten + selected.len() as u64;
            (report.records, report.unwritten) =
                (writer.delivered(), received - writer.delivered());
            if report.records > 0 && report.files.is_empty() {
                report.files.push(sink.write.path.display().to_string());
            }
        }
        outcome
    }

    pub fn finish(&mut self) -> Result<Vec<Finished>> {
        self.writers.drain(..).map(AnyWriter::finish).collect()
    }

    /// The files that `finished` will extend.
    pub fn appended(&self, finished: &[Finished]) -> Vec<Append> {
        let appending = self.sinks.iter().zip(finished).filter(|(sink, _)| sink.write.append);
        let append = |(path, size): (&Path, u64)| {
            let length = Stamp::of(path).map_or(0, Stamp::length);
            Append { path: path.display().to_string(), length, final_length: length + size }
        };
        appending.flat_map(|(_, finished)| finished.sizes()).map(append).collect()
    }

    pub fn publish(&mut self, finished: Vec<Finished>) -> Result<()> {
        for (report, finished) in self.reports.iter_mut().zip(finished) {
            let files = finished.paths().iter().map(|path| path.display().to_string()).collect();
            let records = finished.records;
            lasting_change(|| finished.publish())?;
            (report.files, report.records, report.unwritten) = (files, records, 0);
        }
        Ok(())
    }
}

/// Takes back what a run appended and then failed to commit, but nothing that others added since.
pub(super) fn undo_appends(appends: &[Append]) -> Result<()> {
    for Append { path, length, final_length } in appends {
        let path = Path::new(path);
        let now = Stamp::of(path).map_or(0, Stamp::length);
        if now > *final_length {
            let help = format!(
                "that run wrote from byte {length} to at most {final_length}; \
                 remove those records or move the file away, and run the job with --fresh"
            );
            return Err(file_changed(path, "after an unfinished run appended to it").help(help));
        }
        if now > *length {
            let cut = File::options().write(true).open(path).and_then(|file| file.set_len(*length));
            cut.map_err(|error| access_failure("write", path, error))?;
        }
    }
    Ok(())
}
