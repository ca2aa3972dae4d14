//! Turns a chunk of JSON Lines into records, whose fields go by name.
//!
//! A value is kept as it is written, since a number that went through a float would lose digits.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::block::{Block, Content, Place};
use super::cut::Chunk;
use super::flaw::Flaw;
use super::heading_key;
use super::object::{Member, is_filler, members, unquoted};
use super::reading::Reading;
use super::records::Records;
use super::text::{Decoded, line_end};
use crate::value::{Column, DataType, Storage};

/// A slot, and whether the key spells its name exactly.
type Match = Option<(usize, bool)>;

pub(super) fn parse(reading: &Arc<Reading>, mut chunk: Chunk) -> Block {
    let (options, encoding) = (&reading.options, chunk.origin.framing.encoding);
    let decoded = Decoded::new(std::mem::take(&mut chunk.bytes), encoding, options.replacement);
    let text = decoded.text.as_str();
    let Records { mut columns, mut draft, .. } = Records::new(reading, &decoded.text);
    let mut matcher = Matcher { reading, known: Vec::new(), unread: None };
    let (mut found, mut values) = (Vec::new(), Vec::new());
    let (mut start, mut line) = (0, 0);
    while start < text.len() {
        let (end, next) = line_end(text.as_bytes(), start);
        let place = Place::new(start..end, line);
        if (line as usize) < chunk.skip {
            draft.skip(place, 1);
        } else if text[start..end].trim_start_matches(is_filler).is_empty() {
            draft.blank_lines += 1;
        } else if options.replacement.is_none() && decoded.undecodable.binary_search(&line).is_ok()
        {
            draft.refuse(place, Flaw::Undecodable);
        } else if let Err(flaw) = members(text, start..end, &mut found)
            .and_then(|()| matcher.arrange(text, &found, &mut values))
        {
            draft.refuse(place, flaw);
        } else {
            for ((texts, nulls), value) in columns.iter_mut().zip(&values) {
                nulls.push(value.is_none());
                match value {
                    Some(Text::Shared(range)) => texts.push_shared(range.clone()),
                    Some(Text::Own(own)) => texts.push(own),
                    None => texts.push_shared(0..0),
                }
            }
            draft.places.push(place);
        }
        (start, line) = (next, line + 1);
    }
    let unread = matcher.unread.filter(|_| reading.told_of_unread.set(()).is_ok());
    let column = |(texts, nulls)| Column::from_parts(Storage::Texts(texts), nulls);
    let columns = columns.into_iter().map(column).collect();
    let mut block = draft.finish(reading, &chunk, Content::Text(decoded), columns, line);
    block.warnings.extend(unread.map(|key| reading.unread_warning(&[key])));
    block
}

enum Text {
    Shared(Range<usize>),
    Own(Cow<'static, str>),
}

struct Matcher<'a> {
    reading: &'a Reading,
    /// The keys of the last record, which the next mostly has in the same places.
    known: Vec<(&'a str, Match)>,
    /// The first key that the schema lacks.
    unread: Option<String>,
}

impl<'a> Matcher<'a> {
    /// Gives each slot its value. A key that is missing is NULL.
    fn arrange(
        &mut self,
        text: &str,
        found: &[Member<'a>],
        values: &mut Vec<Option<Text>>,
    ) -> Result<(), Flaw> {
        let is_known = found.len() == self.known.len()
            && found
                .iter()
                .zip(&self.known)
                .all(|(member, known)| std::ptr::eq(member.key, known.0) || member.key == known.0);
        if !is_known {
            self.learn(found).inspect_err(|_| self.known.clear())?;
        }
        if self.known.iter().all(|(_, slot)| slot.is_none()) {
            return Err(Flaw::NotJson("the object has none of the schema's fields"));
        }
        values.clear();
        values.resize_with(self.reading.slots.len(), || None);
        for (member, (_, slot)) in found.iter().zip(&self.known) {
            if let Some((slot, _)) = *slot {
                values[slot] = self.value(text, member.value.clone(), slot)?;
            }
        }
        Ok(())
    }

    fn learn(&mut self, found: &[Member<'a>]) -> Result<(), Flaw> {
        let reading = self.reading;
        let mut taken: Vec<Option<usize>> = vec![None; reading.slots.len()];
        self.known.clear();
        for (position, Member { key: written, .. }) in found.iter().enumerate() {
            let key = unquoted(written).unwrap_or_default();
            let exact = reading.keys.exact.get(&*key).map(|slot| (*slot, true));
            let mut own =
                exact.or_else(|| Some((*reading.keys.alike.get(&heading_key(&key))?, false)));
            if let Some((slot, is_exact)) = own {
                match taken[slot].and_then(|rival| Some((rival, self.known[rival].1?.1))) {
                    Some((_, was_exact)) if was_exact == is_exact => {
                        return Err(Flaw::Content {
                            slot,
                            problem: "is in the object twice".into(),
                        });
                    }
                    Some((_, true)) => own = None,
                    Some((rival, false)) => {
                        (self.known[rival].1, taken[slot]) = (None, Some(position))
                    }
                    None => taken[slot] = Some(position),
                }
            }
            if own.is_none() {
                self.unread.get_or_insert_with(|| key.into_owned());
            }
            self.known.push((*written, own));
        }
        Ok(())
    }

    #[inline]
    fn value(&self, text: &str, range: Range<usize>, slot: usize) -> Result<Option<Text>, Flaw> {
        let (written, data) = (&text[range.clone()], &self.reading.field(slot).value_type.data);
        let value = match written {
            "null" => return Ok(None),
            "true" | "false" if data.is_numeric() => {
                Text::Own(if written == "true" { "1" } else { "0" }.into())
            }
            _ if !written.starts_with('"') || *data == DataType::Json => Text::Shared(range),
            _ => {
                let broken = || Flaw::Content { slot, problem: "has half of a character".into() };
                let whole = unquoted(written).ok_or_else(broken)?;
                let kept = if self.reading.slots[slot].padded {
                    whole.trim_end_matches(' ')
                } else {
                    &*whole
                };
                match &whole {
                    _ if kept.is_empty() && !self.reading.slots[slot].may_be_empty => {
                        return Ok(None);
                    }
                    Cow::Borrowed(_) => Text::Shared(range.start + 1..range.start + 1 + kept.len()),
                    Cow::Owned(_) => Text::Own(kept.to_owned().into()),
                }
            }
        };
        let flaw = self.reading.too_long(
            slot,
            match &value {
                Text::Shared(range) => &text[range.clone()],
                Text::Own(own) => own.as_ref(),
            },
        );
        flaw.map_or(Ok(Some(value)), Err)
    }
}

impl Block {
    /// The keys of its JSON objects, each with whether it ever has a string for its value.
    pub fn keys(&self) -> IndexMap<String, bool> {
        let (mut keys, mut found) = (IndexMap::new(), Vec::new());
        let Content::Text(decoded) = &self.content else { return keys };
        let (text, mut start) = (decoded.text.as_str(), 0);
        while start < text.len() {
            let (end, next) = line_end(text.as_bytes(), start);
            if members(text, start..end, &mut found).is_ok() {
                for Member { key, value, .. } in &found {
                    let has_string =
                        keys.entry(unquoted(key).unwrap_or_default().into_owned()).or_insert(false);
                    *has_string |= text[value.clone()].starts_with('"');
                }
            }
            start = next;
        }
        keys
    }
}
