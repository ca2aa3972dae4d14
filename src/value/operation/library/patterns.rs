//! Functions of regular expressions.

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Match, Regex, RegexBuilder};

use crate::value::operation::call::{Call, Evaluated, check_size};
use crate::value::operation::function::Parameter::{Integer, Text, Unpadded};
use crate::value::operation::function::{Function, returns};
use crate::value::operation::strings::position_at;
use crate::value::text::split_at_character;
use crate::value::{Fault, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("REGEXP_SIMILAR", &[Unpadded, Text, Text], returns::integer, |call| {
        let whole = compiled(&format!(r"\A(?:{})\z", call.text(1)), call.text(2))?;
        Ok(Value::Integer(whole.is_match(call.text(0)).into()))
    })
    .requiring(2)
    .taking_nulls_after(2),
    Function::new(
        "REGEXP_SUBSTR",
        &[Unpadded, Text, Integer, Integer, Text],
        returns::part,
        |call| {
            let (_, found) = occurrence(call, call.text(4))?;
            Ok(found.map(|found| found.as_str().to_owned()).into())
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

/// Compiles a pattern once for all the rows that use it.
fn compiled(pattern: &str, flags: &str) -> Result<Rc<Regex>, Fault> {
    const KEPT: usize = 64;
    thread_local! {
        static RECENT: RefCell<Vec<(String, Rc<Regex>)>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        let known =
            recent.iter().find(|(known, regex)| known == flags && regex.as_str() == pattern);
        if let Some((_, regex)) = known {
            return Ok(Rc::clone(regex));
        }
        let mut builder = RegexBuilder::new(pattern);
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
        recent.push((flags.to_owned(), Rc::clone(&regex)));
        Ok(regex)
    })
}

/// The byte offset at which the search starts, and the wanted match in the text from there.
fn occurrence<'a>(call: &'a Call<'_>, flags: &str) -> Result<(usize, Option<Match<'a>>), Fault> {
    let (skipped, text) = split_at_character(call.text(0), call.ordinal(2)? - 1);
    let found = compiled(call.text(1), flags)?.find_iter(text).nth(call.ordinal(3)? - 1);
    Ok((skipped.len(), found))
}

fn replace(call: &Call<'_>) -> Evaluated {
    let (skipped, text) = split_at_character(call.text(0), call.ordinal(3)? - 1);
    let (before, count) = match call.integer(4) {
        0 => (0, usize::MAX),
        _ => (call.ordinal(4)? - 1, 1),
    };
    let (mut result, mut copied) = (skipped.to_owned(), 0);
    for groups in compiled(call.text(1), call.text(5))?.captures_iter(text).skip(before).take(count)
    {
        let found = groups.get_match();
        result.push_str(&text[copied..found.start()]);
        expand(call.text(2), &groups, &mut result)?;
        copied = found.end();
    }
    Ok((result + &text[copied..]).into())
}

/// Appends a replacement, in which `\1` to `\9` are groups and `\\` is a backslash.
fn expand(replacement: &str, groups: &Captures<'_>, out: &mut String) -> Result<(), Fault> {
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
