//! The records of a chunk of lines, as columns of text.

use std::sync::Arc;

use super::block::Place;
use super::cell::Cell;
use super::draft::Draft;
use super::flaw::Flaw;
use super::reading::Reading;
use crate::record::Tolerance;
use crate::value::{Alteration, Texts};

pub(super) struct Records<'a> {
    reading: &'a Reading,
    text: &'a str,
    /// Each with its NULLs.
    pub columns: Vec<(Texts, Vec<bool>)>,
    pub draft: Draft,
}

impl<'a> Records<'a> {
    pub fn new(reading: &'a Reading, text: &'a Arc<String>) -> Self {
        // A record has a byte for each field, so short bad lines cannot reserve much.
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let capacity = lines.min(text.len() / reading.slots.len().max(1)) + 1;
        let column = |_| (Texts::sharing(Arc::clone(text), capacity), Vec::with_capacity(capacity));
        let columns = reading.slots.iter().map(column).collect();
        Self { reading, text, columns, draft: Draft::with_capacity(capacity) }
    }

    #[inline]
    pub fn take(&mut self, place: Place, cells: &[Cell], misfit: Option<(Flaw, Tolerance)>) {
        let Reading { slots, options, .. } = self.reading;
        let mut pairs = cells.iter().zip(slots);
        let surely_fits = pairs.all(|(cell, slot)| cell.end - cell.start <= slot.limit);
        if (misfit.is_some() || !surely_fits) && !self.admit(place, cells, misfit) {
            return;
        }
        let mut is_empty = true;
        for (index, (slot, (texts, nulls))) in slots.iter().zip(&mut self.columns).enumerate() {
            let cell = cells.get(index).copied().unwrap_or(Cell::bare(0, 0));
            is_empty &= cell.is_absent() && !cell.null;
            nulls.push(match slot.may_be_empty {
                true => cell.is_absent() && (options.empty_is_null || cell.null),
                false => cell.is_empty(),
            });
            if surely_fits && !cell.escaped && !slot.padded {
                texts.push_shared(cell.start..cell.end);
                continue;
            }
            let whole = cell.value(self.text, options);
            let value = fitted(&whole, slot.limit, slot.padded);
            if value.len() < unpadded(&whole, slot.padded).len() {
                self.draft.alterations.push((
                    place.line,
                    index,
                    Alteration::TextCut,
                    whole.to_string(),
                ));
            }
            match cell.escaped {
                true => texts.push(value),
                false => texts.push_shared(cell.start..cell.start + value.len()),
            }
        }
        if is_empty && slots.len() > 1 {
            self.draft.first_empty.get_or_insert(place);
        }
        self.draft.places.push(place);
    }

    /// Whether a record that may be flawed is to be delivered. Notes it for the error file.
    #[cold]
    fn admit(&mut self, place: Place, cells: &[Cell], misfit: Option<(Flaw, Tolerance)>) -> bool {
        let Reading { slots, options, .. } = self.reading;
        let too_long = cells.iter().zip(slots).enumerate().find_map(|(index, (cell, slot))| {
            if cell.end - cell.start <= slot.limit {
                return None;
            }
            let found = unpadded(&cell.value(self.text, options), slot.padded).chars().count();
            (found > slot.limit)
                .then_some((Flaw::TooLong { slot: index, found }, options.long_fields))
        });
        if let Some((Flaw::FieldCount { found: 1 }, _)) = misfit {
            self.draft.first_unsplit.get_or_insert(place);
        }
        match [misfit, too_long].into_iter().flatten().min_by_key(|(_, tolerance)| *tolerance) {
            Some((flaw, Tolerance::Refuse)) => {
                self.draft.refuse(place, flaw);
                return false;
            }
            Some((flaw, Tolerance::MendAndLog)) => self.draft.log(place, flaw),
            Some((_, Tolerance::Mend)) | None => {}
        }
        true
    }
}

fn unpadded(text: &str, padded: bool) -> &str {
    if padded { text.trim_end_matches(' ') } else { text }
}

/// The first `limit` characters of `text`, without padding.
fn fitted(text: &str, limit: usize, padded: bool) -> &str {
    let cut = if text.len() > limit { text.char_indices().nth(limit) } else { None };
    unpadded(cut.map_or(text, |(end, _)| &text[..end]), padded)
}
