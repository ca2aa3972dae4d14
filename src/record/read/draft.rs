//! A block in the making.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::block::{AlteredField, BadRecord, Block, Content, Halt, Place};
use super::cut::{Chunk, Remainder};
use super::flaw::Flaw;
use super::named;
use super::reading::Reading;
use crate::record::FieldForm;
use crate::value::{Alteration, Column, Storage, Texts, display};

/// What a parser notes on its way through a chunk.
#[derive(Default)]
pub(super) struct Draft {
    pub places: Vec<Place>,
    skipped: Vec<Place>,
    skipped_rows: u64,
    pub blank_lines: u64,
    /// Each with its line, its slot and what was written.
    pub alterations: Vec<(u32, usize, Alteration, String)>,
    /// The first record whose fields are all empty.
    pub first_empty: Option<Place>,
    /// The first record in which the delimiter was not found.
    pub first_unsplit: Option<Place>,
    pub unfinished: Option<Remainder>,
    pub halt: Option<(Place, Halt)>,
    bad: Vec<BadRecord>,
}

impl Draft {
    pub fn with_capacity(records: usize) -> Self {
        Self { places: Vec::with_capacity(records), ..Self::default() }
    }

    pub fn skip(&mut self, place: Place, lines: u32) {
        self.skipped.push(place);
        self.skipped_rows += u64::from(lines);
    }

    pub fn refuse(&mut self, place: Place, flaw: Flaw) {
        self.note(place, flaw, false);
    }

    pub fn log(&mut self, place: Place, flaw: Flaw) {
        self.note(place, flaw, true);
    }

    fn note(&mut self, place: Place, flaw: Flaw, also_delivered: bool) {
        let line = u64::from(place.line) + 1;
        self.bad.push(BadRecord { before: 0, line, also_delivered, place, flaw });
    }

    /// `columns` has one for each slot, of the type that it is read as.
    pub fn finish(
        mut self,
        reading: &Arc<Reading>,
        chunk: &Chunk,
        content: Content,
        mut columns: Vec<Column>,
        lines: u32,
    ) -> Block {
        let named_files = named::versions(reading, &self.places, &columns);
        self.convert(reading, &mut columns);
        // A record that failed in several ways is reported once, for the first that refused it.
        self.bad.sort_by_key(|bad| (bad.line, bad.also_delivered));
        self.bad.dedup_by_key(|bad| bad.line);
        for bad in &mut self.bad {
            bad.before = self.places.partition_point(|place| place.line < bad.place.line);
        }
        let mut alterations = BTreeMap::new();
        let mut altered = Vec::with_capacity(self.alterations.len());
        for (line, slot, alteration, original) in self.alterations {
            if let Ok(record) = self.places.binary_search_by_key(&line, |place| place.line) {
                let field = reading.slots[slot].field;
                *alterations.entry((field, alteration)).or_insert(0) += 1;
                altered.push(AlteredField { record: record as u32, field, alteration, original });
            }
        }
        altered.sort_by_key(|it| it.record);
        for (index, field) in reading.options.fields.iter().enumerate() {
            let text = match &field.form {
                FieldForm::FileName => reading.path.to_string_lossy(),
                FieldForm::JobId(id) => id.into(),
                _ => continue,
            };
            columns.insert(index, repeated(&text, self.places.len()));
        }
        Block {
            columns: columns.into_iter().map(Arc::new).collect(),
            bad: self.bad,
            warnings: Vec::new(),
            alterations: alterations.into_iter().map(|((a, b), count)| (a, b, count)).collect(),
            altered,
            skipped_rows: self.skipped_rows,
            blank_lines: self.blank_lines,
            bytes_read: chunk.bytes_read,
            reading: Arc::clone(reading),
            named_files,
            origin: chunk.origin,
            content,
            places: self.places,
            skipped: self.skipped,
            first_empty: self.first_empty,
            first_unsplit: self.first_unsplit,
            unfinished: self.unfinished,
            halt: self.halt,
            skip: chunk.skip,
            lines,
            lines_before: 0,
        }
    }

    /// Gives the columns their types, and takes out the records for which that fails.
    fn convert(&mut self, reading: &Reading, columns: &mut [Column]) {
        let mut refused = Vec::new();
        for (index, (slot, column)) in reading.slots.iter().zip(&mut *columns).enumerate() {
            let Some(converter) = &slot.converter else { continue };
            let outcome = converter.apply(column, index);
            let written = std::mem::replace(column, outcome.column);
            for (row, flaw) in outcome.flaws {
                refused.push(row);
                self.refuse(self.places[row as usize], flaw);
            }
            for (row, alteration) in outcome.alterations {
                let original = display(&written.get(row as usize), &slot.read_as.clone().into());
                self.alterations.push((
                    self.places[row as usize].line,
                    index,
                    alteration,
                    original,
                ));
            }
        }
        if refused.is_empty() {
            return;
        }
        refused.sort_unstable();
        let rows = 0..self.places.len() as u32;
        let kept: Vec<u32> = rows.filter(|row| refused.binary_search(row).is_err()).collect();
        columns.iter_mut().for_each(|column| *column = column.take(&kept));
        self.places = kept.iter().map(|&row| self.places[row as usize]).collect();
    }
}

fn repeated(text: &str, count: usize) -> Column {
    let mut texts = Texts::sharing(Arc::new(text.into()), count);
    (0..count).for_each(|_| texts.push_shared(0..text.len()));
    Column::from_parts(Storage::Texts(texts), vec![false; count])
}
