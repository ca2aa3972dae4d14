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
    if !options.starts.is_empty() {
        return split_by_bytes(text, line, reading, cells);
    }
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

/// For a utility's layout, whose places are bytes in the file's own encoding.
fn split_by_bytes(
    text: &str,
    line: Range<usize>,
    reading: &Reading,
    cells: &mut Vec<Cell>,
) -> Option<(Flaw, Tolerance)> {
    let (whole, encoding) = (&text[line.clone()], reading.options.encoding);
    // For each byte of the file, where its character starts in the text, if it is the first of one.
    let mut places = Vec::new();
    let is_direct = !encoding.is_utf16() && (encoding.is_unicode() || whole.is_ascii());
    for (at, letter) in whole.char_indices().take(if is_direct { 0 } else { usize::MAX }) {
        let length = encoding.encode(&whole[at..at + letter.len_utf8()]).map_or(1, |it| it.len());
        places.extend((0..length).map(|byte| (byte == 0).then_some(at)));
    }
    let found = if is_direct { whole.len() } else { places.len() };
    let place = |byte: usize| match byte {
        _ if byte >= found => Some(whole.len()),
        _ if is_direct => whole.is_char_boundary(byte).then_some(byte),
        _ => places[byte],
    };

    cells.clear();
    let (mut end, mut expected) = (0, 0);
    for (slot, width) in reading.widths.iter().enumerate() {
        let start = reading.start(slot, end);
        end = start.saturating_add(width.bytes);
        expected = end.max(expected);
        let Some((from, to)) = place(start).zip(place(end)) else {
            let problem = "starts or ends inside a character; a layout counts bytes".into();
            return Some((Flaw::Content { slot, problem }, Tolerance::Refuse));
        };
        let is_padded = reading.slots[slot].converter.is_some();
        let kept = if is_padded { whole[from..to].trim_end_matches(' ').len() } else { to - from };
        cells.push(Cell::bare(line.start + from, line.start + from + kept));
    }
    let options = &reading.options;
    let tolerance = if found < expected { options.missing_fields } else { options.excess_fields };
    (found != expected).then_some((Flaw::LineLength { found, expected }, tolerance))
}

fn fits_bytes(line: &str, widths: &[Width]) -> bool {
    let mut end = 0;
    let on_boundaries = widths.iter().all(|width| {
        end += width.bytes;
        line.is_char_boundary(end)
    });
    on_boundaries && end == line.len()
}
