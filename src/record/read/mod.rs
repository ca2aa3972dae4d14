//! Reads a file on all cores, and delivers its records in order.
//!
//! One thread cuts the file into chunks of whole lines or records. Workers take the chunks in
//! turn and parse each as if a record began at its start. That is wrong only after a quoted field
//! that holds a line end and was cut in two; then the two parts are joined and parsed again.

mod advice;
mod arrange;
mod binary;
mod block;
mod cell;
mod columnar;
mod continued;
mod convert;
mod cut;
mod delimited;
mod draft;
mod fixed;
mod flaw;
mod header;
mod json;
mod keys;
mod lines;
mod lookahead;
mod marks;
mod named;
mod notice;
mod object;
mod reading;
mod records;
mod rows;
mod simple;
mod text;
mod top;

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::thread;
use std::time::Duration;

pub use block::{BadRecord, Block};
pub use columnar::{ColumnarFile, read_columns};
use cut::{Chunk, Remainder};
use reading::Reading;
pub use rows::{Row, opening_text, rows};
pub use top::{HEADING_LINES, find as find_headings, heading_key};

use super::{Compression, FieldForm, Format, RECORD_LIMIT, ReadOptions};
use crate::diagnostic::{Diagnostic, Result};

/// How long a silent pipe keeps a thread from doing anything else.
const PATIENCE: Duration = Duration::from_millis(250);

/// How much is read at once. It never changes the records.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub threads: usize,
    pub block_size: usize,
}

impl Pace {
    pub fn new(threads: usize) -> Self {
        Self { threads, block_size: 1 << 20 }
    }

    /// No more threads than `path` has blocks, and few records a block if each names a large file.
    fn fitted(self, path: &Path, options: &ReadOptions) -> Self {
        let by_name = options.fields.iter().any(|field| field.form == FieldForm::ByName);
        let block_size = self.block_size.clamp(1, if by_name { 256 } else { usize::MAX });
        let plain = path.metadata().ok().filter(|found| found.is_file());
        let blocks = match plain.filter(|_| Compression::of(path) == Compression::None) {
            Some(found) => found.len() as usize / block_size + 1,
            None => usize::MAX,
        };
        Self { threads: self.threads.clamp(1, blocks), block_size }
    }
}

/// Reads one file. `prepare` sees each block on a worker thread, before its line numbers are
/// known; `deliver` then gets both on this thread, in file order.
///
/// A pipe delivers what it has at once, and an empty block now and then while it is silent, so
/// that `deliver` can commit or stop. `skip_rows` is left with what this file did not use up.
pub fn read_file<T: Send>(
    path: &Path,
    options: &ReadOptions,
    skip_rows: &mut u64,
    pace: &Pace,
    prepare: impl Fn(&Block) -> T + Sync,
    deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    if options.format == Format::Parquet {
        return Err(Diagnostic::internal("a Parquet file was read without DuckDB"));
    }
    let reading = Arc::new(Reading::new(path, options)?);
    let chunk_queues = start_cutting(Arc::clone(&reading), *skip_rows, pace.fitted(path, options));
    read_chunks(reading, chunk_queues, skip_rows, prepare, deliver)
}

/// Starts a worker for each queue. A single queue needs none, and so keeps one core busy, not two.
fn read_chunks<T: Send>(
    reading: Arc<Reading>,
    chunk_queues: Vec<Receiver<Result<Chunk>>>,
    skip_rows: &mut u64,
    prepare: impl Fn(&Block) -> T + Sync,
    mut deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let parse = |chunk: Chunk| {
        let block = parse(&reading, chunk);
        let prepared = prepare(&block);
        (block, prepared)
    };

    let deliver = |block: Block, prepared| {
        *skip_rows = skip_rows.saturating_sub(block.skipped_rows);
        deliver(block, prepared)
    };
    if let [chunks] = &chunk_queues[..] {
        let next = |_| chunks.recv_timeout(PATIENCE).map(|chunk| chunk.map(parse));
        return deliver_in_order(&reading, next, parse, deliver);
    }

    let stopped = AtomicBool::new(false);
    thread::scope(|scope| {
        let start_worker = |chunks| {
            let (sender, blocks) = sync_channel(1);
            let (parse, stopped) = (&parse, &stopped);
            scope.spawn(move || work(chunks, sender, parse, stopped));
            blocks
        };
        let block_queues: Vec<_> = chunk_queues.into_iter().map(start_worker).collect();
        let next = |turn: usize| block_queues[turn % block_queues.len()].recv_timeout(PATIENCE);
        let outcome = deliver_in_order(&reading, next, parse, deliver);
        stopped.store(true, Ordering::Relaxed);
        outcome
    })
}

fn parse(reading: &Arc<Reading>, chunk: Chunk) -> Block {
    if reading.is_columnar {
        columnar::parse(reading, chunk)
    } else if reading.options.format == Format::Json {
        json::parse(reading, chunk)
    } else if reading.options.format.is_text() {
        lines::parse(reading, chunk)
    } else {
        binary::parse(reading, chunk)
    }
}

/// Deals the chunks out to one queue for each worker.
///
/// The thread is never joined, since nothing can interrupt its wait for a pipe. It ends with the
/// file, or with the first chunk that nobody takes.
fn start_cutting(
    reading: Arc<Reading>,
    skip_rows: u64,
    pace: Pace,
) -> Vec<Receiver<Result<Chunk>>> {
    let (senders, queues): (Vec<_>, _) = (0..pace.threads).map(|_| sync_channel(1)).unzip();
    thread::spawn(move || {
        let mut turns = senders.iter().cycle();
        let mut send = |chunk| turns.next().is_some_and(|sender| sender.send(chunk).is_ok());
        if let Err(failure) = cut::cut(&reading, skip_rows, pace.block_size, |it| send(Ok(it))) {
            send(Err(failure));
        }
    });
    queues
}

fn work<T>(
    chunks: Receiver<Result<Chunk>>,
    blocks: SyncSender<Result<T>>,
    parse: impl Fn(Chunk) -> T,
    stopped: &AtomicBool,
) {
    while !stopped.load(Ordering::Relaxed) {
        let sent = match chunks.recv_timeout(PATIENCE) {
            Ok(chunk) => blocks.send(chunk.map(&parse)).is_ok(),
            Err(RecvTimeoutError::Timeout) => true,
            Err(RecvTimeoutError::Disconnected) => false,
        };
        if !sent {
            return;
        }
    }
}

fn deliver_in_order<T>(
    reading: &Reading,
    next: impl Fn(usize) -> Result<Result<(Block, T)>, RecvTimeoutError>,
    parse: impl Fn(Chunk) -> (Block, T),
    mut deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut turn, mut lines_before, mut bytes_read) = (0, 0, 0);
    let mut unfinished: Option<Remainder> = None;
    let (mut noticed, mut is_encoding_settled) = (Vec::new(), false);
    loop {
        let (mut block, prepared) = match next(turn) {
            Ok(parsed) => {
                turn += 1;
                let (block, prepared) = parsed?;
                match unfinished.take() {
                    Some(start) => {
                        let never_closes = start.bytes.len() > RECORD_LIMIT;
                        if never_closes {
                            lookahead::check_unclosed(reading, block.origin, lines_before + 1)?;
                        }
                        parse(Chunk { never_closes, ..block.into_chunk_after(start) })
                    }
                    None => (block, prepared),
                }
            }
            Err(RecvTimeoutError::Timeout) => parse(Chunk::empty(reading, bytes_read)),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Diagnostic::internal("a reading thread ended early"));
            }
        };
        unfinished = unfinished.or(block.unfinished.take());
        lines_before = block.number_lines(lines_before);
        notice::warn(&mut block, &mut noticed);
        notice::check_encoding(&block, &mut is_encoding_settled)?;
        bytes_read = block.bytes_read;
        let (is_last, failure) = (block.origin.is_last, block.failure());
        match (deliver(block, prepared)?, failure) {
            (ControlFlow::Continue(()), Some(failure)) => return Err(failure),
            (ControlFlow::Continue(()), None) if !is_last => {}
            _ => return Ok(()),
        }
    }
}
