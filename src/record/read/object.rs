//! Splits a line of JSON into its members. Each key and value is checked by serde_json.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::flaw::Flaw;

#[derive(Debug)]
pub(super) struct Member<'a> {
    /// All from the value before it, or from the start of the line, to its colon.
    lead: &'a str,
    /// With its quotes.
    pub key: &'a str,
    /// Its place in the chunk.
    pub value: Range<usize>,
}

/// Files that were joined end to end keep their byte order marks.
pub(super) fn is_filler(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\u{feff}')
}

/// Splits the object in `line` of `text`.
///
/// `found` comes with the members of an earlier line. Most lines repeat its keys letter for letter,
/// and those are not checked again.
pub(super) fn members<'a>(
    text: &'a str,
    line: Range<usize>,
    found: &mut Vec<Member<'a>>,
) -> Result<(), Flaw> {
    let (mut rest, mut count) = (&text[line.clone()], 0);
    loop {
        if found.get(count).is_none_or(|known| !rest.starts_with(known.lead)) {
            found.truncate(count);
            let Some(member) = next_member(rest, count == 0)? else { return Ok(()) };
            found.push(member);
        }
        let member = &mut found[count];
        let (written, following) = value(&rest[member.lead.len()..])?;
        let end = line.end - following.len();
        member.value = end - written.len()..end;
        (rest, count) = (following, count + 1);
    }
}

/// The member that `text` starts with, as yet with no value. None at the end of the object.
fn next_member(text: &str, is_first: bool) -> Result<Option<Member<'_>>, Flaw> {
    let rest = match is_first {
        true => (text.trim_start_matches(is_filler).strip_prefix('{'))
            .ok_or(Flaw::NotJson("the line is not a JSON object"))?,
        false => text,
    };
    match after(rest, '}') {
        Some(more) if more.trim().is_empty() => return Ok(None),
        Some(_) => return Err(Flaw::NotJson("the line goes on after its object")),
        None => {}
    }
    let rest =
        if is_first { rest } else { after(rest, ',').ok_or_else(|| malformed(rest.trim()))? };
    let (key, following) = value(rest)?;
    let colon = after(following, ':').filter(|_| key.starts_with('"'));
    let lead = &text[..text.len() - colon.ok_or_else(|| malformed(following))?.len()];
    Ok(Some(Member { lead, key, value: 0..0 }))
}

/// The value that `text` starts with, and the rest.
#[inline]
fn value(text: &str) -> Result<(&str, &str), Flaw> {
    let text = unindented(text);
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => Ok(text.split_at(values.byte_offset())),
        Some(Err(error)) if !error.is_eof() => Err(malformed(text)),
        _ => Err(malformed("")),
    }
}

#[inline]
fn unindented(text: &str) -> &str {
    &text[text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}

#[inline]
fn after(text: &str, mark: char) -> Option<&str> {
    unindented(text).strip_prefix(mark)
}

fn malformed(rest: &str) -> Flaw {
    match rest {
        "" => Flaw::NotJson("the line ends inside its object"),
        _ => Flaw::NotJson("the line is not valid JSON"),
    }
}

/// None if it has half of a surrogate pair.
#[inline]
pub(super) fn unquoted(string: &str) -> Option<Cow<'_, str>> {
    match memchr::memchr(b'\\', string.as_bytes()) {
        Some(_) => serde_json::from_str::<String>(string).ok().map(Cow::Owned),
        None => Some(string[1..string.len() - 1].into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Map, Value};

    use super::*;
    use crate::record::Encoding;
    use crate::record::read::text::lines;
    use crate::record::trial::pick;

    /// Most lines have the same keys, and some have a piece added, replaced or dropped.
    fn any_line(random: &mut fastrand::Rng) -> String {
        let values = ["1", "-2.50", "null", r#""a""#, r#""\"}""#, r#"[1, {"b":2}]"#, " true"];
        let [one, other] = [(); 2].map(|()| pick(random, &values));
        let mut pieces = vec!["{", r#""a""#, ":", one, ",", r#" "b""#, ":", other, "}"];
        for _ in 0..random.u8(..4).saturating_sub(1) {
            let start = random.usize(..pieces.len());
            let piece = pick(random, &["", " ", "{", "}", ",", ":", "\"", "7", r#""c""#]);
            pieces.splice(start..start + random.usize(..2), [piece]);
        }
        pieces.concat() + "\n"
    }

    #[test]
    fn a_line_splits_as_serde_json_reads_it_whatever_came_before() {
        let random = &mut fastrand::Rng::with_seed(1);
        let text: String = (0..5000).map(|_| any_line(random)).collect();
        let (mut found, mut objects) = (Vec::new(), 0);
        for line in lines(text.as_bytes(), Encoding::UTF8) {
            let split = members(&text, line.clone(), &mut found).ok().map(|()| {
                let pair = |Member { key, value, .. }: &Member<'_>| {
                    let value = serde_json::from_str(&text[value.clone()]).unwrap();
                    (unquoted(key).unwrap().into_owned(), value)
                };
                found.iter().map(pair).collect::<Map<String, Value>>()
            });
            objects += usize::from(split.is_some());
            assert_eq!(split, serde_json::from_str(&text[line.clone()]).ok(), "{}", &text[line]);
        }
        assert!((2000..4000).contains(&objects), "{objects}");
    }
}
