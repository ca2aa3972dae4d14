//! Turns columns that another library has decoded into records.
//!
//! Such a record has no bytes of its own. Where it must be kept or shown, it is a line of JSON.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::sync_channel;
use std::sync::{Arc, OnceLock};
use std::thread;

use super::block::{Block, Content, Place};
use super::cut::{Chunk, Origin};
use super::draft::Draft;
use super::flaw::Flaw;
use super::reading::Reading;
use super::{Pace, read_chunks};
use crate::diagnostic::Result;
use crate::record::write::json;
use crate::record::{Encoding, Field, Format, ReadOptions, Stamp};
use crate::value::calendar::{checked_date, checked_timestamp};
use crate::value::{Column, DataType, Storage};

/// What is known of a file before its columns come.
pub struct ColumnarFile<'a> {
    pub path: &'a Path,
    /// For each field that a record holds, its own type or text.
    pub types: Vec<DataType>,
    /// The file's columns that the schema lacks.
    pub unread: Vec<String>,
    pub rows: u64,
}

/// The rows of a chunk, good and bad.
#[derive(Debug)]
pub(super) struct Rows {
    columns: Vec<Arc<Column>>,
    /// The lines, and where each ends. Most blocks never need them.
    lines: OnceLock<(Vec<u8>, Vec<usize>)>,
}

impl Rows {
    pub fn memory(&self) -> usize {
        self.columns.iter().map(|column| column.memory()).sum()
    }

    pub fn line(&self, row: usize, reading: &Reading) -> &[u8] {
        let (bytes, ends) = self.lines.get_or_init(|| {
            let names = reading.headings.iter().flatten().zip(&reading.slots);
            let fields: Vec<_> =
                names.map(|(name, slot)| Field::new(name, slot.read_as.clone().into())).collect();
            json::lines(&self.columns, &fields)
        });
        &bytes[row.checked_sub(1).map_or(0, |before| ends[before])..ends[row] - 1]
    }
}

/// Like `read_file`. On a thread of its own, `produce` passes on the columns of one run of rows
/// after another, for as long as they are wanted.
pub fn read_columns<T: Send>(
    file: &ColumnarFile<'_>,
    options: &ReadOptions,
    skip_rows: &mut u64,
    pace: &Pace,
    produce: impl FnOnce(&mut dyn FnMut(Vec<Column>) -> bool) -> Result<()> + Send,
    prepare: impl Fn(&Block) -> T + Sync,
    mut deliver: impl FnMut(Block, T) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let options = ReadOptions { format: Format::Json, encoding: Encoding::UTF8, ..options.clone() };
    let reading = Arc::new(Reading::of_types(file.path, &options, Some(&file.types[..]))?);
    let mut warning = (!file.unread.is_empty()).then(|| reading.unread_warning(&file.unread));
    let (senders, queues): (Vec<_>, Vec<_>) =
        (0..pace.threads.max(1)).map(|_| sync_channel::<Result<Chunk>>(4)).unzip();
    let (length, skipped, shared) =
        (Stamp::of(file.path).map_or(0, Stamp::length), *skip_rows, Arc::clone(&reading));
    thread::scope(|scope| {
        scope.spawn(move || {
            let (mut turns, mut rows) = (senders.iter().cycle(), 0_u64);
            let mut send = |chunk| turns.next().is_some_and(|sender| sender.send(chunk).is_ok());
            let produced = produce(&mut |columns: Vec<Column>| {
                let count = columns.first().map_or(0, Column::len) as u64;
                let skip = skipped.saturating_sub(rows).min(count) as usize;
                rows += count;
                let bytes_read = (u128::from(length) * u128::from(rows)
                    / u128::from(file.rows.max(rows).max(1)))
                    as u64;
                send(Ok(Chunk { columns, skip, ..Chunk::empty(&shared, bytes_read) }))
            });
            let last = Chunk::empty(&shared, length);
            send(
                produced
                    .map(|()| Chunk { origin: Origin { is_last: true, ..last.origin }, ..last }),
            );
        });
        read_chunks(reading, queues, skip_rows, prepare, |mut block, prepared| {
            block.warnings.extend(warning.take());
            deliver(block, prepared)
        })
    })
}

pub(super) fn parse(reading: &Arc<Reading>, mut chunk: Chunk) -> Block {
    let mut columns = std::mem::take(&mut chunk.columns);
    if columns.is_empty() {
        columns = reading.slots.iter().map(|slot| Column::new(&slot.read_as)).collect();
    }
    let count = columns.first().map_or(0, Column::len);
    let mut is_taken = vec![true; count];
    let mut draft = Draft::with_capacity(count);
    let place = |row: usize| Place::new(0..0, row as u32);
    for (row, is_taken) in is_taken.iter_mut().enumerate().take(chunk.skip) {
        *is_taken = false;
        draft.skip(place(row), 1);
    }
    for (slot, column) in columns.iter().enumerate() {
        for (row, flaw) in flaws(reading, slot, column) {
            if std::mem::take(&mut is_taken[row]) {
                draft.refuse(place(row), flaw);
            }
        }
    }
    draft.places.extend((0..count).filter(|row| is_taken[*row]).map(place));
    let rows: Vec<u32> = draft.places.iter().map(|place| place.line).collect();
    let taken =
        |column: &Column| if rows.len() == count { column.clone() } else { column.take(&rows) };
    let good = columns.iter().map(taken).collect();
    let all = Rows { columns: columns.into_iter().map(Arc::new).collect(), lines: OnceLock::new() };
    draft.finish(reading, &chunk, Content::Columnar(all), good, count as u32)
}

/// The values that no field of Teradata's can hold. A NULL's filler always fits.
fn flaws(reading: &Reading, slot: usize, column: &Column) -> Vec<(usize, Flaw)> {
    let failing = |problem: &str, fails: &dyn Fn(usize) -> bool| -> Vec<(usize, Flaw)> {
        let rows = (0..column.len()).filter(|row| fails(*row));
        rows.map(|row| (row, Flaw::Content { slot, problem: problem.into() })).collect()
    };
    const YEARS: &str = "is outside the years 1 to 9999";
    match column.storage() {
        Storage::Texts(texts) => {
            let long =
                texts.bytes().enumerate().filter(|(_, it)| it.len() > reading.slots[slot].limit);
            long.filter_map(|(row, _)| Some((row, reading.too_long(slot, texts.get(row))?)))
                .collect()
        }
        Storage::Dates(days) => failing(YEARS, &|row| checked_date(days[row].into()).is_err()),
        Storage::Timestamps(times) => failing(YEARS, &|row| checked_timestamp(times[row]).is_err()),
        Storage::Floats(floats) => failing("is no finite number", &|row| !floats[row].is_finite()),
        _ => Vec::new(),
    }
}
