//! Finds the fields of a fixed-width record.

use std::ops::Range;

use super::cell::Cell;
use super::flaw::Flaw;
use super::reading::Reading;
use crate::record::Tolerance;
use crate::record::layout::Width;
use crate::value::DataType;

/// Puts the fields of `line` in `cells`, and says what is wrong with its length.
///
/// Widths count characters. Teradata pads to bytes, so a line that has the right length in
/// bytes, and not in characters, is split that way.
pub(super) fn split(
    text: &str,
    line: Range<usize>,
    reading: &Reading,
    cells: &mut Vec<Cell>,
) -> Option<(Flaw, Tolerance)> {
    let Reading { widths, slots, options, .. } = reading;
    let whole = &text[line.clone()];
    let found = whole.chars().count();
    let expected: usize = widths.iter().map(|width| width.characters).sum();
    let last = slots.len() - 1;
    let varies = matches!(reading.field(last).value_type.data, DataType::VarChar { .. });
    let least = expected - if varies { widths[last].characters } else { 0 };
    let fits_bytes = found != expected && fits_bytes(whole, widths);
    // With a short VARCHAR last, such a line splits both ways, unless it ends in padding.
    let is_ambiguous = fits_bytes
        && (least..expected).contains(&found)
        && !whole.ends_with(' ')
        && !whole.as_bytes()[..least].is_ascii();
    let by_bytes = fits_bytes && !is_ambiguous;

    cells.clear();
    let mut start = line.start;
    for (width, slot) in widths.iter().zip(slots) {
        let rest = &text[start..line.end];
        let length = match by_bytes {
            true => width.bytes,
            false if found == whole.len() => width.characters.min(rest.len()),
            false => rest.char_indices().nth(width.characters).map_or(rest.len(), |(at, _)| at),
        };
        let is_padded = slot.converter.is_some() || by_bytes && !slot.padded;
        let kept = if is_padded { rest[..length].trim_end_matches(' ').len() } else { length };
        cells.push(Cell::bare(start, start + kept));
        start += length;
    }

    let tolerance = match found {
        _ if by_bytes => return None,
        0 if slots.len() == 1 => return None,
        _ if found < least || is_ambiguous => options.missing_fields,
        _ if found > expected => options.excess_fields,
        _ => return None,
    };
    Some((Flaw::LineLength { found, expected }, tolerance))
}

fn fits_bytes(line: &str, widths: &[Width]) -> bool {
    let mut end = 0;
    let on_boundaries = widths.iter().all(|width| {
        end += width.bytes;
        line.is_char_boundary(end)
    });
    on_boundaries && end == line.len()
}
