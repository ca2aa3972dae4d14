//! Turns a chunk of lines into records, for the formats Delimited and Text.

use std::sync::Arc;

use super::block::{Block, Content, Place};
use super::cut::Chunk;
use super::delimited::{Cell, Extent, Interruption, Splitter};
use super::draft::Draft;
use super::fixed;
use super::flaw::Flaw;
use super::reading::Reading;
use super::simple::SimpleSplitter;
use super::text::{Decoded, count_line_ends, line_end};
use crate::record::{Format, Tolerance};
use crate::value::{Alteration, Column, Storage, Texts};

pub(super) fn parse(reading: &Arc<Reading>, mut chunk: Chunk) -> Block {
    let options = &reading.options;
    let encoding = chunk.origin.framing.encoding;
    let decoded = Decoded::new(std::mem::take(&mut chunk.bytes), encoding, options.replacement);
    let text = decoded.text.as_str();
    let mut records = Records::new(reading, &decoded.text);
    let mut splitter = Splitter::new(text, reading, chunk.origin.is_last);
    let mut simple = SimpleSplitter::new(text, options, reading.slots.len() + 1);
    let mut undecodable = decoded.undecodable.iter().peekable();

    let (mut start, mut line) = (0, 0);
    while start < text.len() {
        let split = simple.as_mut().and_then(|it| it.split(start, &mut splitter.cells));
        let (end, next) = split.unwrap_or_else(|| line_end(text.as_bytes(), start));
        // Files that were joined end to end keep their byte order marks.
        let content = text[start..end].strip_prefix('\u{feff}').unwrap_or(&text[start..end]);
        let mut extent = Extent { start: end - content.len(), end, next };
        let mut last_line = line;
        if (line as usize) < chunk.skip {
            records.draft.skipped.push(Place::new(start..end, line));
        } else if is_blank(content, reading) {
            records.draft.blank_lines += 1;
        } else {
            let misfit = match options.format {
                Format::Text => fixed::split(text, extent.start..end, reading, &mut splitter.cells),
                _ if split.is_some() && extent.start == start => {
                    count_misfit(&splitter.cells, splitter.cells.len(), reading)
                }
                _ => match splitter.split(&mut extent) {
                    Ok(()) => count_misfit(&splitter.cells, splitter.count, reading),
                    Err(Interruption::Flaw(flaw)) => Some((flaw, Tolerance::Refuse)),
                    Err(Interruption::Unfinished) => {
                        records.draft.unfinished = Some(decoded.rest(start, line).to_vec());
                        break;
                    }
                },
            };
            if extent.end > end {
                last_line += count_line_ends(&text[start..extent.end]) as u32;
            }
            while undecodable.next_if(|&&number| number < line).is_some() {}
            let decodes = undecodable.peek().is_none_or(|&&number| number > last_line);
            let place = Place::new(start..extent.end, line);
            if decodes || options.replacement.is_some() {
                records.take(place, &splitter.cells, misfit);
            } else {
                records.draft.refuse(place, Flaw::Undecodable);
            }
        }
        (start, line) = (extent.next, last_line + 1);
    }

    let Records { columns, draft, .. } = records;
    let column = |(texts, nulls)| Column::from_parts(Storage::Texts(texts), nulls);
    let columns = columns.into_iter().map(column).collect();
    draft.finish(reading, &chunk, Content::Text(decoded), columns, line)
}

/// In a schema of one column, an empty line is a NULL. DOS ends a file with Control-Z.
#[inline]
fn is_blank(line: &str, reading: &Reading) -> bool {
    if line.is_empty() {
        return reading.slots.len() > 1;
    }
    line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | 0x1A))
        && !line.contains(&reading.options.dialect.delimiter)
}

#[inline]
fn count_misfit(cells: &[Cell], found: usize, reading: &Reading) -> Option<(Flaw, Tolerance)> {
    let expected = reading.slots.len();
    let ends_in_delimiter = found == expected + 1 && cells[expected].is_absent();
    if found == expected || ends_in_delimiter {
        return None;
    }
    let options = &reading.options;
    let tolerance = if found < expected { options.missing_fields } else { options.excess_fields };
    Some((Flaw::FieldCount { found }, tolerance))
}

/// The records so far, as text.
struct Records<'a> {
    reading: &'a Reading,
    text: &'a str,
    /// Each with its NULLs.
    columns: Vec<(Texts, Vec<bool>)>,
    draft: Draft,
}

impl<'a> Records<'a> {
    fn new(reading: &'a Reading, text: &'a Arc<String>) -> Self {
        // A record has a byte for each field, so short bad lines cannot reserve much.
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let capacity = lines.min(text.len() / reading.slots.len().max(1)) + 1;
        let column = |_| (Texts::sharing(Arc::clone(text), capacity), Vec::with_capacity(capacity));
        let columns = reading.slots.iter().map(column).collect();
        Self { reading, text, columns, draft: Draft::with_capacity(capacity) }
    }

    #[inline]
    fn take(&mut self, place: Place, cells: &[Cell], misfit: Option<(Flaw, Tolerance)>) {
        let Reading { slots, options, .. } = self.reading;
        let mut pairs = cells.iter().zip(slots);
        let surely_fits = pairs.all(|(cell, slot)| cell.end - cell.start <= slot.limit);
        if (misfit.is_some() || !surely_fits) && !self.admit(place, cells, misfit) {
            return;
        }
        let mut is_empty = true;
        for (index, (slot, (texts, nulls))) in slots.iter().zip(&mut self.columns).enumerate() {
            let cell = cells.get(index).copied().unwrap_or(Cell::bare(0, 0));
            is_empty &= cell.is_absent();
            nulls.push(match slot.may_be_empty {
                true => cell.is_absent() && options.empty_is_null,
                false => cell.start == cell.end,
            });
            if surely_fits && !cell.escaped && !slot.padded {
                texts.push_shared(cell.start..cell.end);
                continue;
            }
            let whole = cell.value(self.text, &options.dialect);
            let value = fitted(&whole, slot.limit, slot.padded);
            if value.len() < unpadded(&whole, slot.padded).len() {
                self.draft.alterations.push((place.line, index, Alteration::TextCut));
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
            let found =
                unpadded(&cell.value(self.text, &options.dialect), slot.padded).chars().count();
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
