//! Turns a chunk of lines into records, for the formats Delimited and Text.

use std::sync::Arc;

use super::arrange::{Arranger, Intruder};
use super::block::{Block, Content, Halt, Place};
use super::cut::{Chunk, Remainder};
use super::delimited::{Extent, Splitter, Unfinished};
use super::fixed;
use super::flaw::Flaw;
use super::reading::Reading;
use super::records::Records;
use super::simple::SimpleSplitter;
use super::text::{Decoded, count_line_ends, is_blank, line_end};
use crate::record::{Format, RECORD_LIMIT, Tolerance};
use crate::value::{Column, Storage};

pub(super) fn parse(reading: &Arc<Reading>, mut chunk: Chunk) -> Block {
    let options = &reading.options;
    let encoding = chunk.origin.framing.encoding;
    let decoded = Decoded::new(std::mem::take(&mut chunk.bytes), encoding, options.replacement);
    let text = decoded.text.as_str();
    let mut records = Records::new(reading, &decoded.text);
    let mut splitter = Splitter::new(text, options, reading.most_cells(), chunk.is_final());
    splitter.trim = reading.trim();
    let mut simple = SimpleSplitter::new(text, options, splitter.trim, reading.most_cells());
    let mut arranger = Arranger::new(text, reading);
    let mut undecodable = decoded.undecodable.iter().peekable();
    let is_delimited = options.format == Format::Delimited;
    let empty_line_is_null =
        reading.slots.len() == 1 && reading.headings.is_none() && options.exact.is_none();

    let (mut start, mut line) = (0, 0);
    while start < text.len() {
        let split = simple.as_mut().and_then(|it| it.split(start, &mut splitter.cells));
        let (end, next) = split.unwrap_or_else(|| line_end(text.as_bytes(), start));
        // Files that were joined end to end keep their byte order marks.
        let content = text[start..end].strip_prefix('\u{feff}').unwrap_or(&text[start..end]);
        let mut extent = Extent { start: end - content.len(), end, next };
        let is_skipped = (line as usize) < chunk.skip;
        if !is_skipped
            && is_blank(content, &options.dialect.delimiter)
            && !(empty_line_is_null && content.is_empty())
        {
            records.draft.blank_lines += 1;
            (start, line) = (next, line + 1);
            continue;
        }

        let misfit = match split {
            _ if !is_delimited => {
                fixed::split(text, extent.start..end, reading, &mut splitter.cells)
            }
            Some(_) if extent.start == start => {
                arranger.misfit(&splitter.cells, splitter.cells.len())
            }
            _ => match splitter.split(&mut extent) {
                Ok(None) => arranger.misfit(&splitter.cells, splitter.count),
                Ok(Some(flaw)) => Some((flaw, Tolerance::Refuse)),
                Err(Unfinished) => {
                    let (bytes, skip) = (decoded.rest(start, line).to_vec(), chunk.skip);
                    let skip = skip.saturating_sub(line as usize);
                    records.draft.unfinished = Some(Remainder { bytes, skip });
                    break;
                }
            },
        };
        let place = Place::new(start..extent.end, line);
        let mut last_line = line;
        if extent.end > end {
            last_line += count_line_ends(&text[start..extent.end]) as u32;
            if decoded.raw(place.range(), line).len() > RECORD_LIMIT {
                records.draft.halt = Some((place, Halt::TooLong));
                break;
            }
        }
        while undecodable.next_if(|&&number| number < line).is_some() {}
        let decodes = undecodable.peek().is_none_or(|&&number| number > last_line);
        let is_flawed = matches!(misfit, Some((ref flaw, _)) if flaw.is_of_quoting());
        if is_skipped {
            // A header is skipped whole. A stray quote in a title must not take records with it.
            match (last_line as usize) < chunk.skip || misfit.is_none() {
                true => records.draft.skip(place, last_line - line + 1),
                false => records.draft.refuse(place, Flaw::SkippedInPart),
            }
        } else if !decodes && options.replacement.is_none() {
            records.draft.refuse(place, Flaw::Undecodable);
        } else {
            match arranger.intruder(&splitter.cells, content).filter(|_| !is_flawed) {
                None => records.take(place, arranger.arrange(&splitter.cells), misfit),
                Some(Intruder::EmptyRow) => records.draft.blank_lines += 1,
                Some(Intruder::SameHeading) => records.draft.refuse(place, Flaw::RepeatedHeading),
                Some(Intruder::Totals) => records.draft.refuse(place, Flaw::Totals),
                Some(Intruder::OtherHeading) => {
                    records.draft.halt = Some((place, Halt::OtherHeading));
                    break;
                }
            }
        }
        (start, line) = (extent.next, last_line + 1);
    }

    let Records { columns, draft, .. } = records;
    let column = |(texts, nulls)| Column::from_parts(Storage::Texts(texts), nulls);
    let columns = columns.into_iter().map(column).collect();
    draft.finish(reading, &chunk, Content::Text(decoded), columns, line)
}
