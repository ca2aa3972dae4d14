//! Tells a header from data.

use super::block::{Block, Place};
use super::delimited::values;
use super::reading::Reading;
use crate::record::Format;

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
    let words = words(line, reading);
    let found = names(reading).iter().filter(|it| !it.is_empty() && words.contains(it)).count();
    2 * found > reading.slots.len()
}

/// Whether a record holds the schema's names, or opens the file with words above numbers.
pub(super) fn is_header(block: &Block, place: Place) -> bool {
    let reading = &block.reading;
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

/// The first field of a header that names another column of the schema than its own, and that column.
pub(super) fn misplaced(line: &str, reading: &Reading) -> Option<(usize, usize)> {
    let names = names(reading);
    words(line, reading).iter().enumerate().find_map(|(position, word)| {
        let slot = names.iter().position(|name| !name.is_empty() && name == word)?;
        (names.get(position) != Some(word)).then_some((position, slot))
    })
}
