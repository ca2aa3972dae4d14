//! Functions of regular expressions.

use std::cell::RefCell;
use std::rc::Rc;

use fancy_regex::{Captures, Match, Regex, RegexBuilder};

use super::perl::from_perl;

use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Integer, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::position_at;
use crate::value::text::split_at_character;
use crate::value::{Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("REGEXP_SIMILAR", &[Text, Text, Text], returns::integer, |call| {
        let whole = compiled(call.text(1), call.text(2), true)?;
        Ok(Value::Integer(whole.is_match(call.text(0)).map_err(|_| Fault::BadPattern)?.into()))
    })
    .requiring(2)
    .taking_nulls_after(2),
    Function::new(
        "REGEXP_SUBSTR",
        &[Unpadded, Text, Integer, Integer, Text],
        returns::part,
        |call| {
            let (_, found) = occurrence(call, call.text(4))?;
            let found = found.map(|found| found.as_str()).filter(|found| !found.is_empty());
            Ok(found.map(str::to_owned).into())
        },
    )
    .requiring(2)
    .taking_nulls_after(4),
    Function::new(
        "REGEXP_INSTR",
        &[Unpadded, Text, Integer, Integer, Integer, Text],
        returns::integer,
        |call| {
            let (start, found) = occurrence(call, call.text(5))?;
            let edge =
                found.map(|found| if call.integer(4) == 0 { found.start() } else { found.end() });
            Ok(position_at(call.text(0), edge.map(|edge| start + edge)))
        },
    )
    .requiring(2)
    .taking_nulls_after(5),
    Function::new(
        "REGEXP_REPLACE",
        &[Unpadded, Text, Text, Integer, Integer, Text],
        returns::text,
        replace,
    )
    .requiring(2)
    .taking_nulls_after(2),
];

/// Compiles a pattern once for all the rows that use it. A `whole` one must match all the text.
pub(super) fn compiled(pattern: &str, flags: &str, whole: bool) -> Result<Rc<Regex>, Fault> {
    const KEPT: usize = 64;
    type Written = (String, String, bool);
    thread_local! {
        static RECENT: RefCell<Vec<(Written, Rc<Regex>)>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        let is_it = |known: &Written| (&*known.0, &*known.1, known.2) == (pattern, flags, whole);
        if let Some((_, regex)) = recent.iter().find(|(known, _)| is_it(known)) {
            return Ok(Rc::clone(regex));
        }
        let (start, end) = if whole { (r"\A(?:", r")\z") } else { ("", "") };
        let mut builder = RegexBuilder::new(&[start, &from_perl(pattern), end].concat());
        for flag in flags.chars() {
            match flag {
                'i' | 'c' => builder.case_insensitive(flag == 'i'),
                'n' => builder.dot_matches_new_line(true),
                'm' => builder.multi_line(true),
                'x' => builder.ignore_whitespace(true),
                // Teradata's way to get NULL for a text that is too long for it.
                'l' => continue,
                _ => return Err(Fault::BadArgument),
            };
        }
        let regex = Rc::new(builder.build().map_err(|_| Fault::BadPattern)?);
        if recent.len() == KEPT {
            recent.remove(0);
        }
        recent.push(((pattern.to_owned(), flags.to_owned(), whole), Rc::clone(&regex)));
        Ok(regex)
    })
}

/// The byte offset at which the search starts, and the wanted match in the text from there.
fn occurrence<'a>(call: &'a Call<'_>, flags: &str) -> Result<(usize, Option<Match<'a>>), Fault> {
    let (skipped, text) = split_at_character(call.text(0), call.ordinal(2)? - 1);
    let (regex, wanted) = (compiled(call.text(1), flags, false)?, call.ordinal(3)?);
    let found =
        regex.find_iter(text).zip(1..).find(|(found, nth)| found.is_err() || *nth == wanted);
    Ok((skipped.len(), found.map(|(found, _)| found).transpose().map_err(|_| Fault::BadPattern)?))
}

fn replace(call: &Call<'_>) -> Evaluated {
    let (skipped, text) = split_at_character(call.text(0), call.ordinal(3)? - 1);
    let only = (call.integer(4) != 0).then(|| call.ordinal(4)).transpose()?;
    let (mut result, mut copied) = (skipped.to_owned(), 0);
    for (groups, nth) in compiled(call.text(1), call.text(5), false)?.captures_iter(text).zip(1..) {
        let groups = groups.map_err(|_| Fault::BadPattern)?;
        if only.is_some_and(|only| only != nth) {
            continue;
        }
        // `\K` inside a look-behind can start a match before the end of the last.
        let found =
            groups.get(0).filter(|found| found.start() >= copied).ok_or(Fault::BadPattern)?;
        result.push_str(&text[copied..found.start()]);
        expand(call.text(2), &groups, &mut result)?;
        copied = found.end();
    }
    Ok((result + &text[copied..]).into())
}

/// Appends a replacement, in which `\1` to `\9` are groups and `\\` is a backslash.
fn expand(replacement: &str, groups: &Captures<'_, str>, out: &mut String) -> Result<(), Fault> {
    let mut characters = replacement.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped =
            characters.next_if(|next| character == '\\' && matches!(next, '0'..='9' | '\\'));
        match escaped.and_then(|digit| digit.to_digit(10)) {
            Some(group) => out.extend(groups.get(group as usize).map(|group| group.as_str())),
            None => out.push(character),
        }
        check_size(out.len())?;
    }
    Ok(())
}
