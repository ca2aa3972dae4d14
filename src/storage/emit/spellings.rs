//! Where the texts lie that equal a given one, when case and trailing blanks do not count.
//!
//! DuckDB skips the parts of a table whose least and greatest value rule a range out. It cannot do
//! that for a comparison of folded texts.

use super::emitter::{Emitter, joined};
use super::expression::is_constant;
use super::text_literal;
use crate::diagnostic::Result;
use crate::sql::bind::{Comparison, Expression, ExpressionKind, Row};
use crate::value::TextRule;

/// Each letter adds a range or two to test.
const MOST_LETTERS: usize = 4;

impl Emitter<'_> {
    /// A conjunct of a WHERE. One that looks for a text in a column of an index gains its ranges.
    pub(super) fn conjunct(&mut self, conjunct: &Expression) -> Result<String> {
        let sql = self.expression(conjunct)?;
        Ok(match self.any_spelling(conjunct)? {
            // DuckDB may take the operands of the AND in either order.
            Some(within) => format!("({within} AND CASE WHEN {within} THEN {sql} ELSE false END)"),
            None => sql,
        })
    }

    /// A test of ranges that holds wherever such a conjunct does.
    pub(super) fn any_spelling(&mut self, conjunct: &Expression) -> Result<Option<String>> {
        let Some((column, value, rule)) = self.index_equality(conjunct) else { return Ok(None) };
        let is_folded = column.value_type.data.is_text() && rule != TextRule::Exact;
        let text = value.evaluate(&mut Row(&[])).ok().filter(|_| is_folded && !self.portable);
        let Some(ranges) = text.and_then(|text| ranges(text.as_text()?, rule)) else {
            return Ok(None);
        };
        let column = self.expression(column)?;
        let between = |(low, high): (String, String)| {
            format!("{column} BETWEEN {} AND {}", text_literal(&low), text_literal(&high))
        };
        Ok(Some(format!("({})", joined(ranges.into_iter().map(between), " OR "))))
    }

    /// The parts of `column = constant`, for a column of the primary index or of a unique one.
    pub(super) fn index_equality<'a>(
        &self,
        conjunct: &'a Expression,
    ) -> Option<(&'a Expression, &'a Expression, TextRule)> {
        let ExpressionKind::Compare { operator: Comparison::Equal, left, right, rule } =
            &conjunct.kind
        else {
            return None;
        };
        let (column, value) = if is_constant(left) { (right, left) } else { (left, right) };
        let ExpressionKind::Column { relation, index } = &column.kind else { return None };
        // A lake is handed no condition on a text.
        let table = self.tables.get(relation).filter(|table| !table.is_in_lake())?;
        let mut keys = table.unique_keys.iter().flat_map(|key| &key.columns);
        let is_indexed = table.primary_index.contains(index) || keys.any(|it| it == index);
        (is_indexed && is_constant(value)).then_some((&**column, &**value, *rule))
    }
}

/// Ranges, with their ends, that hold every spelling of `text`. None if it could start with anything.
///
/// A spelling is `text` and some blanks, or else it has a first letter at which it differs. Most
/// tables have only the spelling that a script uses, so the other ranges are empty.
fn ranges(text: &str, rule: TextRule) -> Option<Vec<(String, String)>> {
    let text = text.trim_end_matches(' ');
    let (mut ranges, mut letters) = (Vec::new(), 0);
    for (at, character) in text.char_indices().filter(|_| rule == TextRule::CaseBlind) {
        letters += usize::from(character.is_ascii_alphabetic());
        let start = &text[..at];
        if !character.is_ascii() || letters > MOST_LETTERS {
            ranges.push(starting_with(start)?);
            return Some(ranges);
        }
        let others = cases(character).filter(|other| *other != character);
        ranges.extend(others.filter_map(|other| starting_with(&format!("{start}{other}"))));
    }
    ranges.push((text.to_owned(), format!("{text}!")));
    Some(ranges)
}

/// The characters that have the same capital as an ASCII one.
fn cases(character: char) -> impl Iterator<Item = char> {
    let (upper, lower) = (character.to_ascii_uppercase(), character.to_ascii_lowercase());
    let rare = [('I', 'ı'), ('S', 'ſ')].into_iter().filter(move |(capital, _)| *capital == upper);
    [upper, lower].into_iter().chain(rare.map(|(_, letter)| letter))
}

fn starting_with(start: &str) -> Option<(String, String)> {
    let mut high = start.to_owned();
    let last = high.pop()?;
    high.push(char::from_u32(u32::from(last) + 1)?);
    Some((start.to_owned(), high))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::fold;

    #[test]
    fn every_character_with_an_ascii_capital_is_known() {
        for character in '\0'..=char::MAX {
            let text = format!("{character}.");
            let capital = fold(&text, TextRule::CaseBlind).chars().next().unwrap();
            assert!(!capital.is_ascii() || cases(capital).any(|it| it == character), "{character}");
        }
    }
}
