//! Tells a header from data.

use std::collections::{HashMap, HashSet};

use super::block::{Block, Place};
use super::delimited::values;
use super::reading::Reading;
use super::rows::Row;
use crate::record::Format;

/// How many lines a title and a header are believed to take at most.
pub(super) const TOP_LINES: u64 = 30;

/// `Order No.` and `order_no` are the same name.
fn simplified(name: &str) -> String {
    name.chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn words(line: &str, reading: &Reading) -> Vec<String> {
    match reading.options.format {
        Format::Delimited => values(line, reading).iter().map(|it| simplified(it)).collect(),
        _ => line.split_whitespace().take(reading.slots.len()).map(simplified).collect(),
    }
}

fn names(reading: &Reading) -> Vec<String> {
    (0..reading.slots.len()).map(|slot| simplified(&reading.field(slot).name)).collect()
}

/// Whether most of the schema's names stand in `line`.
pub(super) fn holds_names(line: &str, reading: &Reading) -> bool {
    let words: HashSet<_> = words(line, reading).into_iter().collect();
    let found = names(reading).iter().filter(|it| !it.is_empty() && words.contains(*it)).count();
    2 * found > reading.slots.len()
}

/// Whether skipping the lines up to `place` would lose data, or the header is skipped already.
pub(super) fn is_past_header(block: &Block, place: Place) -> bool {
    let words = |place: &Place| words(block.text_of(*place), &block.reading);
    let is_header = |words: Vec<String>| {
        words.len() == block.reading.slots.len()
            && words.iter().all(|word| word.starts_with(char::is_alphabetic))
    };
    let mut earlier = block.places.iter().take_while(|other| other.line < place.line);
    !block.origin.is_first
        || block.reading.headings.is_some()
        || block.line_of(place) > TOP_LINES
        || block.skipped.last().map(words).is_some_and(is_header)
        || earlier.any(|it| words(it).iter().any(|word| word.starts_with(char::is_numeric)))
}

/// Whether a record at the top holds the schema's names, or opens the file with words above numbers.
pub(super) fn is_header(block: &Block, place: Place) -> bool {
    let reading = &block.reading;
    if is_past_header(block, place) {
        return false;
    }
    if holds_names(block.text_of(place), reading) {
        return true;
    }
    let next = block.places.iter().find(|other| other.line > place.line);
    let (Some(next), true) = (next, opens_file(block, place)) else { return false };
    let starts = |word: &String, test: fn(char) -> bool| word.starts_with(test);
    words(block.text_of(place), reading).iter().all(|word| starts(word, char::is_alphabetic))
        && words(block.text_of(*next), reading).iter().any(|word| starts(word, char::is_numeric))
}

/// Whether no good record comes before `place`.
pub(super) fn opens_file(block: &Block, place: Place) -> bool {
    block.origin.is_first && block.places.first().is_none_or(|first| first.line >= place.line)
}

/// Among the `skipped` rows, a header with a field that names another column of the schema than its
/// own: the row, the field's position and that column.
pub(super) fn misplaced<'r>(
    skipped: &'r [Row],
    reading: &Reading,
) -> Option<(&'r Row, usize, usize)> {
    let names = names(reading);
    let slots: HashMap<_, _> = names.iter().zip(0..).filter(|(name, _)| !name.is_empty()).collect();
    let words = |row: &Row| -> Vec<_> { row.values.iter().map(|it| simplified(it)).collect() };
    let known = |row: &Row| words(row).iter().filter(|word| slots.contains_key(word)).count();
    let header = skipped.iter().max_by_key(|row| known(row))?;
    let words = words(header);
    // One name may turn up in a title too.
    let is_all_words =
        words.len() >= names.len() && words.iter().all(|it| it.starts_with(char::is_alphabetic));
    if known(header) < 2 && !is_all_words {
        return None;
    }
    words.iter().enumerate().find_map(|(position, word)| {
        // A heading that the file repeats is in its place once.
        let slot = *slots.get(word).filter(|&&slot| words.get(slot) != Some(word))?;
        (names.get(position) != Some(word)).then_some((header, position, slot))
    })
}

/// How a skipped header with `fields` fields differs from the schema, to follow "the header".
pub(super) fn difference(block: &Block, fields: usize) -> Option<String> {
    let (reading, line) = (&block.reading, block.text_of(*block.skipped.last()?));
    let (words, names) = (words(line, reading), names(reading));
    if !holds_names(line, reading) || words.len() != fields.min(names.len() + 1) {
        return None;
    }
    let first_absent = |these: &[String], those: &[String]| {
        let those: HashSet<_> = those.iter().collect();
        these.iter().position(|name| !those.contains(name))
    };
    Some(if fields < names.len() {
        format!("lacks `{}`", reading.field(first_absent(&names, &words)?).name)
    } else {
        format!("has another column as field {}", first_absent(&words, &names)? + 1)
    })
}
