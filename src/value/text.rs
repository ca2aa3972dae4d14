//! Case, length and repertoire of text.

use std::borrow::Cow;

/// The capital of a character. Unlike Rust's mapping it is one to one, and it equals DuckDB's.
#[inline]
pub(super) fn upper_character(character: char) -> char {
    if character.is_ascii() {
        return character.to_ascii_uppercase();
    }
    let shifted = |by| char::from_u32(u32::from(character) + by).unwrap_or(character);
    match character {
        'ß' => 'ẞ',
        // Greek letters with an iota below, which Rust spells out as two capitals.
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => shifted(8),
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => shifted(9),
        // Letters whose capitals are newer than DuckDB's tables, which are Unicode 15.
        '\u{19b}' | '\u{264}' | '\u{1c8a}' | '\u{a7cd}' | '\u{a7cf}' | '\u{a7d3}' | '\u{a7d5}' => {
            character
        }
        '\u{a7db}' | '\u{10d70}'..='\u{10d85}' | '\u{16ebb}'..='\u{16ed3}' => character,
        _ => {
            let mut capitals = character.to_uppercase();
            if capitals.len() == 1 { capitals.next().unwrap_or(character) } else { character }
        }
    }
}

pub(super) fn lower_character(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

pub(super) fn upper(text: &str) -> Cow<'_, str> {
    if text.chars().all(|character| upper_character(character) == character) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().map(upper_character).collect())
}

/// The first `count` characters, and the rest.
#[inline]
pub(super) fn split_at_character(text: &str, count: usize) -> (&str, &str) {
    if text.len() <= count {
        return (text, "");
    }
    text.split_at(text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset))
}

/// The blanks that `text` lacks to fill a CHAR(`length`).
#[inline]
pub(super) fn padding(text: &str, length: u32) -> usize {
    (length as usize).saturating_sub(text.chars().count())
}

/// Whether CHARACTER SET LATIN has the character. It keeps 0x1A to mark an error.
pub(super) fn is_latin(character: char) -> bool {
    matches!(character, '\0'..='\u{19}' | '\u{1b}'..='ÿ' | '€' | 'Š' | 'š' | 'Œ' | 'œ' | 'Ÿ')
}
