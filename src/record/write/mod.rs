//! Writes records to files that appear whole or not at all.

mod append;
mod binary;
mod delimited;
mod encode;
mod fixed;
pub(super) mod json;
mod output;
mod series;
mod stream;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use encode::{Encoded, Encoder, Loss, Refusal};
use output::{Output, Staged};
use series::Series;
pub use stream::Stream;

use super::codes::{LOSSY_OUTPUT, UNWRITABLE_VALUE, access_failure};
use super::{Field, WriteOptions};
use crate::diagnostic::{Diagnostic, Result};
use crate::value::Column;

/// How the run goes for which files are written.
#[derive(Clone, Default)]
pub struct Writing {
    /// Encodes every record, and so fails where a real run would, but touches no file.
    pub dry_run: bool,
    /// Once set, ends a wait for a pipe.
    pub cancel: Arc<AtomicBool>,
}

/// Encodes batches on worker threads, and writes them in the order given.
pub struct Writer {
    encoder: Arc<Encoder>,
    /// They take batches in turn, and end when the writer is dropped.
    workers: Vec<Worker>,
    batches_sent: usize,
    batches_written: usize,
    /// One for each instance. They take records in turn.
    series: Vec<Series>,
    records: u64,
    /// How many values were lost, and the record and field of the first.
    losses: Option<(u64, u64, usize)>,
}

struct Worker {
    batches: Sender<Vec<Arc<Column>>>,
    encoded: Receiver<Result<Encoded, Refusal>>,
}

/// Complete files that are not yet in place. Dropped, they leave nothing.
pub struct Finished {
    pub records: u64,
    pub warnings: Vec<Diagnostic>,
    /// Reading the files back would give other rows, and the script did not ask for that.
    pub is_misleading: bool,
    files: Vec<Staged>,
}

impl Writer {
    pub fn create(
        options: &WriteOptions,
        fields: &[Field],
        threads: usize,
        writing: Writing,
    ) -> Result<Self> {
        let encoder = Arc::new(Encoder::new(options, fields)?);
        let opening = encoder.opening()?;
        if !writing.dry_run {
            output::remove_leftovers(options);
        }
        let series = (0..options.instances)
            .map(|instance| Series::start(options, instance, opening.clone(), writing.clone()))
            .collect::<Result<_>>()?;
        let workers = (0..threads.max(1)).map(|_| Worker::start(Arc::clone(&encoder))).collect();
        Ok(Self {
            encoder,
            workers,
            batches_sent: 0,
            batches_written: 0,
            series,
            records: 0,
            losses: None,
        })
    }

    /// Takes a column for each field. A failure may be that of an earlier batch.
    pub fn write(&mut self, columns: &[Arc<Column>]) -> Result<()> {
        let worker = &self.workers[self.batches_sent % self.workers.len()];
        worker.batches.send(columns.to_vec()).map_err(worker_ended)?;
        self.batches_sent += 1;
        if self.batches_sent - self.batches_written > 2 * self.workers.len() {
            self.write_oldest()?;
        }
        Ok(())
    }

    /// How many records a pipe has taken for certain. A file takes none before it is published.
    pub fn delivered(&self) -> u64 {
        if self.series.iter().all(Series::is_direct) { self.records } else { 0 }
    }

    pub fn finish(mut self) -> Result<Finished> {
        while self.batches_written < self.batches_sent {
            self.write_oldest()?;
        }
        let mut warnings: Vec<_> = self.loss_warning().into_iter().collect();
        let mut is_misleading = self.losses.is_some() && self.encoder.minds_loss();
        let mut files = Vec::new();
        for series in self.series {
            let stale = series.stale_warning();
            is_misleading |= stale.is_some();
            warnings.extend(stale);
            files.extend(series.finish()?);
        }
        Ok(Finished { records: self.records, warnings, is_misleading, files })
    }

    fn write_oldest(&mut self) -> Result<()> {
        let worker = &self.workers[self.batches_written % self.workers.len()];
        let encoded = worker.encoded.recv().map_err(worker_ended)?.map_err(|refusal| {
            let place = self.place(self.records + refusal.row as u64, refusal.field);
            Diagnostic::error(&UNWRITABLE_VALUE, format!("{place} {}", refusal.problem))
                .help(refusal.help)
        })?;
        self.batches_written += 1;
        if let Some(Loss { count, row, field }) = encoded.loss {
            self.losses.get_or_insert((0, self.records + row as u64, field)).0 += count;
        }
        match &mut self.series[..] {
            [only] if self.encoder.options.size_limit.is_none() => only.write(&encoded.bytes)?,
            all => {
                for (number, record) in (self.records..).zip(encoded.records()) {
                    all[(number % all.len() as u64) as usize].write(record)?;
                }
            }
        }
        self.series.iter_mut().try_for_each(Series::flush)?;
        self.records += encoded.ends.len() as u64;
        Ok(())
    }

    fn place(&self, records_before: u64, field: usize) -> String {
        let Encoder { options, fields, .. } = &*self.encoder;
        let (path, name) = (options.path.display(), &fields[field].name);
        format!("{path}, record {}: field `{name}`", records_before + 1)
    }

    fn loss_warning(&self) -> Option<Diagnostic> {
        let (count, records_before, field) = self.losses?;
        let (problem, help) = self.encoder.describe_loss();
        let others = if count > 1 { format!(" ({count} values in all)") } else { String::new() };
        let message = format!("{} {problem}{others}", self.place(records_before, field));
        Some(Diagnostic::warning(&LOSSY_OUTPUT, message).help(help))
    }
}

impl Worker {
    fn start(encoder: Arc<Encoder>) -> Self {
        let (batches, inbox) = channel::<Vec<Arc<Column>>>();
        let (outbox, encoded) = channel();
        thread::spawn(move || {
            inbox.iter().all(|batch| outbox.send(encoder.encode(&batch)).is_ok())
        });
        Self { batches, encoded }
    }
}

fn worker_ended(_: impl std::error::Error) -> Diagnostic {
    Diagnostic::internal("a writing thread ended early")
}

impl Finished {
    /// Of a file that another library has made in a scratch folder.
    pub fn of_file(
        made: &Path,
        records: u64,
        options: &WriteOptions,
        writing: &Writing,
    ) -> Result<Self> {
        if !writing.dry_run {
            output::remove_leftovers(options);
        }
        let failed = |error| access_failure("read", made, error);
        let mut output = Output::open(options.path.clone(), options, &[], writing)?;
        let (mut file, mut buffer) = (File::open(made).map_err(failed)?, vec![0; 1 << 20]);
        while let count @ 1.. = file.read(&mut buffer).map_err(failed)? {
            output.write(&buffer[..count])?;
        }
        Ok(Self {
            records,
            warnings: Vec::new(),
            is_misleading: false,
            files: vec![output.close()?],
        })
    }

    /// Every file that `publish` will replace or extend.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }

    /// The same files, each with the number of bytes that go to it.
    pub fn sizes(&self) -> impl Iterator<Item = (&Path, u64)> {
        self.files.iter().map(|file| (file.path.as_path(), file.size()))
    }

    pub fn publish(self) -> Result<()> {
        self.files.into_iter().try_for_each(Staged::publish)
    }
}
