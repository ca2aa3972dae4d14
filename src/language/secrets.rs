//! Finds the passwords in scripts and variables.
//!
//! It reads raw text and not tokens: a password must stay hidden inside a comment or an SQL
//! string, and after a stray quote. When in doubt it hides too much.

use std::collections::HashMap;
use std::ops::Range;

use crate::diagnostic::{SourceId, SourceMap, Span};

/// A name that holds one of these, in lower case, is a secret's.
const MARKS: &[&str] =
    &["passw", "pasw", "passord", "pwd", "secret", "logonmechdata", "connectstring", "initstr"];

/// Hides the values of secret attributes and variables, and of the variables that feed them.
pub fn hide_secrets(sources: &mut SourceMap, read: &[SourceId]) {
    let mut values: HashMap<String, Vec<(SourceId, usize)>> = HashMap::new();
    for &source in read {
        for password in url_passwords(sources.text(source)) {
            sources.hide(Span::new(source, password));
        }
        for (name, start) in assignments(sources.text(source)) {
            values.entry(name.to_lowercase()).or_default().push((source, start));
        }
    }
    let secret = |name: &&String| MARKS.iter().any(|mark| name.contains(mark));
    let mut pending: Vec<String> = values.keys().filter(secret).cloned().collect();
    while let Some(name) = pending.pop() {
        let mut covered = Span::default();
        for (source, start) in values.remove(&name).unwrap_or_default() {
            if covered.source == source && start < covered.end {
                continue;
            }
            let value = Value::at(sources.text(source), start);
            covered = Span::new(source, start..value.end);
            pending.extend(value.variables);
            value.literals.into_iter().for_each(|range| sources.hide(Span::new(source, range)));
        }
    }
}

/// `text` with stars for its secrets. It is an argument that was perhaps meant for `-u`.
pub fn masked(text: &str) -> String {
    let mut sources = SourceMap::default();
    let source = sources.add("", text);
    hide_secrets(&mut sources, &[source]);
    sources.masked_text(source)
}

/// In `postgresql://user:password@host`, up to the word's last `@`.
fn url_passwords(text: &str) -> Vec<Range<usize>> {
    let mut searched = 0;
    let password = |(at, _)| {
        let is_postgres = ["postgres", "postgresql"].iter().any(|it| text[..at].ends_with(it));
        let start = Some(at + "://".len()).filter(|start| is_postgres && *start > searched)?;
        let word = text[start..].split(char::is_whitespace).next()?;
        searched = start + word.len();
        let (first, end) = (word.find(':')? + 1, word.rfind('@')?);
        (first < end).then_some(start + first..start + end)
    };
    text.match_indices("://").filter_map(password).collect()
}

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$' | '#')
}

fn name_at(text: &str) -> &str {
    &text[..text.find(|letter| !in_name(letter)).unwrap_or(text.len())]
}

/// Skips blanks and short comments. Bounding both keeps the whole search linear.
fn skip_blanks(mut text: &str) -> &str {
    const LONGEST_COMMENT: usize = 500;
    for _ in 0..8 {
        text = text.trim_start();
        let closer: &[u8] = match text.as_bytes() {
            [b'/', b'*', ..] => b"*/",
            [b'-', b'-', ..] => b"\n",
            _ => break,
        };
        let window = &text.as_bytes()[..text.len().min(LONGEST_COMMENT)];
        match memchr::memmem::find(window, closer) {
            Some(end) => text = &text[end + closer.len()..],
            None => break,
        }
    }
    text
}

/// Each `name =`, with the place where its value starts.
fn assignments(text: &str) -> impl Iterator<Item = (&str, usize)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(in_name)?..];
            let name = name_at(rest);
            rest = &rest[name.len()..];
            let after = skip_blanks(rest.strip_prefix('"').unwrap_or(rest));
            let signs = after.trim_start_matches(['=', ':']);
            let forgot_sign = || {
                let quoted = after.len() < rest.len() && after.starts_with(['\'', '@']);
                quoted && name.to_lowercase().ends_with("password")
            };
            if signs.len() < after.len() || forgot_sign() {
                return Some((name, text.len() - skip_blanks(signs).len()));
            }
        }
    })
}

#[derive(Default)]
struct Value {
    literals: Vec<Range<usize>>,
    variables: Vec<String>,
    end: usize,
}

impl Value {
    fn at(text: &str, start: usize) -> Self {
        let mut value = Self::default();
        let mut rest = &text[start..];
        loop {
            let start = text.len() - rest.len();
            let length = match rest.strip_prefix('@').map(name_at) {
                Some(name) if !name.is_empty() => 1 + name.len(),
                // A field in SQL, as in `SET password = :password`, holds nothing to hide.
                _ if rest.starts_with(':') => 0,
                _ => {
                    let hidden = literal(rest);
                    value.literals.push(start + hidden.start..start + hidden.end);
                    hidden.end + hidden.start.min(usize::from(rest[hidden.end..].starts_with('\'')))
                }
            };
            // A literal may really be the end of an SQL string: `'PASSWORD = ' || @p || ';'`.
            let used = rest[..length].split('@').skip(1);
            value.variables.extend(used.map(|name| name_at(name).to_lowercase()));
            value.end = start + length;
            rest = skip_blanks(&rest[length..]);
            match rest.strip_prefix("||") {
                Some(next) => rest = skip_blanks(next),
                None if length > 0 && rest.starts_with(['\'', '@']) => {}
                None => return value,
            }
        }
    }
}

/// The part to hide of the literal that `text` starts with.
fn literal(text: &str) -> Range<usize> {
    let line_end =
        |from: usize| text[from..].find(['\n', '\r']).map_or(text.len(), |end| from + end);
    if !text.starts_with('\'') {
        let mut stops = text.match_indices([',', ';', '\n', '\r']);
        let stop = stops.find(|(at, sign)| sign.trim().is_empty() || ends_value(&text[*at..]));
        return 0..stop.map_or(text.len(), |(at, _)| at);
    }
    // A lone quote inside a password is a common mistake, so only a quote that is followed by
    // the end of a value closes it. Failing that, the end of the line does.
    let mut lone_quote = None;
    let mut index = 1;
    while let Some(found) = text[index..].find(['\'', '\n', '\r']).map(|found| index + found) {
        index = found + 1;
        if !text[found..].starts_with('\'') {
            if lone_quote.is_some() {
                return 1..found;
            }
        } else if text[index..].starts_with('\'') {
            index += 1;
        } else if ends_value(&text[index..]) {
            return 1..found;
        } else {
            lone_quote = Some(found);
        }
    }
    1..line_end(lone_quote.unwrap_or(1))
}

/// Whether `text` is what may follow a value: the next assignment, `||`, or the end of a list.
fn ends_value(text: &str) -> bool {
    let rest = text.trim_start_matches([' ', '\t']);
    let starts_entry = |text: &str| {
        let name = name_at(text);
        !name.is_empty() && text[name.len()..].starts_with([' ', '\t', '=', '\r', '\n'])
    };
    let is_more_of_it = |text: &str| {
        let word = name_at(text.trim_start());
        !word.is_empty() && text.trim_start()[word.len()..].starts_with('\'')
    };
    match rest.as_bytes() {
        [b',' | b';' | b')', b' ', ..] if is_more_of_it(&rest[1..]) => false,
        [] | [b'\n' | b'\r', ..] | [b'|', b'|', ..] | [b'/', b'*', ..] => true,
        [b'-', b'-', b' ', ..] | [b')', b')' | b';' | b',', ..] => true,
        [b',' | b';' | b')', after @ ..] => {
            after.first().is_none_or(u8::is_ascii_whitespace) || starts_entry(&rest[1..])
        }
        _ => false,
    }
}
