//! Finds the delimiter under which most lines have the same number of fields.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::codes::{BAD_REQUEST, question, shown};
use super::quoting::quotes;
use super::sample::Sample;
use super::{Choices, Escape, Quote};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{ReadOptions, Row};

const USUAL: [&str; 8] = ["\t", "\u{1}", "\u{1F}", ";", ",", "|", "~", "^"];

/// How the top rows split.
#[derive(Clone, Copy)]
pub(super) struct Split {
    /// The usual number of fields.
    pub width: usize,
    /// How many rows have that many. None count if the file seems to have one column.
    agreeing: usize,
}

impl Split {
    /// Lines of a title are short, so a long row weighs more. One row alone weighs nothing.
    pub fn of(rows: &[Row]) -> Self {
        let splits = |row: &&Row| row.values.len() > 1;
        let mut counts = IndexMap::new();
        for row in rows.iter().filter(splits).filter(|row| !row.is_flawed) {
            *counts.entry(row.values.len()).or_insert(0) += 1;
        }
        let weight = |&(width, rows): &(usize, usize)| {
            Reverse(if rows > 1 { (width - 1) * rows } else { 0 })
        };
        let table = rows.iter().skip_while(|row| !splits(row));
        let mostly_splits = 2 * table.clone().filter(splits).count() >= table.count();
        let starts_split = rows.first().is_some_and(|row| splits(&row));
        match counts.into_iter().min_by_key(weight) {
            Some((width, agreeing)) if mostly_splits && (agreeing > 1 || starts_split) => {
                Self { width, agreeing }
            }
            _ => Self { width: 1, agreeing: 0 },
        }
    }
}

/// Sets the delimiter, and returns the usual number of fields.
pub(super) fn settle(sample: &mut Sample, choices: &Choices) -> Result<usize> {
    // Excel takes such a first line for the name of the delimiter.
    let declared = sample.opening.split(['\n', '\r']).next().and_then(|it| it.strip_prefix("sep="));
    let delimiter = match choices.delimiter.as_deref().or(declared.filter(|it| it.len() == 1)) {
        Some(tab) if tab.eq_ignore_ascii_case("TAB") || tab == "\\t" => "\t".into(),
        Some(text) if !text.is_empty() && !text.contains(['\n', '\r', '"', '\\']) => text.into(),
        Some(_) => {
            let help = "write the characters themselves, or TAB; a quote, a backslash or a line \
                        end cannot be one";
            return Err(Diagnostic::error(&BAD_REQUEST, "that is no delimiter").help(help));
        }
        None => judge(sample, choices)?.to_owned(),
    };
    let width = best_split(sample, choices, &delimiter).width;
    sample.options.dialect.delimiter = delimiter;
    Ok(width)
}

fn judge(sample: &Sample, choices: &Choices) -> Result<&'static str> {
    let is_quote = |it: &str| matches!(choices.quote, Some(Quote::Mark(mark)) if it.contains(mark));
    let present = USUAL.into_iter().filter(|it| sample.opening.contains(it) && !is_quote(it));
    let mut found: Vec<_> =
        present.map(|it| (it, best_split(sample, choices, it).agreeing)).collect();
    found.sort_by_key(|&(_, agreeing)| Reverse(agreeing));
    let has_only_decimal_commas = || {
        let mut triples = sample.opening.as_bytes().windows(3);
        triples.all(|it| it[1] != b',' || it[0].is_ascii_digit() && it[2].is_ascii_digit())
    };
    match found[..] {
        // One column: the delimiter is one that its values lack.
        [] | [(_, 0), ..] => Ok([",", "\t", "|"]
            .into_iter()
            .find(|it| !sample.opening.contains(it))
            .unwrap_or("\u{1F}")),
        [(";", _), (",", _), ..] if has_only_decimal_commas() => Ok(";"),
        // A control character is rarely a part of values.
        [(first, most), (second, next), ..]
            if most == next && !first.contains(char::is_control) =>
        {
            let problem =
                format!("the lines split evenly at {} and at {}", shown(first), shown(second));
            Err(question(
                problem,
                format!("pass `--delimiter '{first}'` or `--delimiter '{second}'`"),
            ))
        }
        [(first, _), ..] => Ok(first),
    }
}

/// Under the quoting that suits `delimiter` best, since that is not settled yet.
fn best_split(sample: &Sample, choices: &Choices, delimiter: &str) -> Split {
    let rows = |quote, backslashes| {
        let mut options = ReadOptions { backslashes, ..sample.options.clone() };
        (options.dialect.delimiter, options.dialect.quotes) = (delimiter.into(), quotes(quote));
        sample.top_rows(&options)
    };
    let usual = choices.quote.unwrap_or(Quote::Mark('"'));
    let plain = rows(usual, false);
    let mut splits = vec![Split::of(&plain)];
    if choices.escape != Some(Escape::None) && sample.opening.contains('\\') {
        splits.push(Split::of(&rows(usual, true)));
    }
    // A delimiter inside sound quotes is data, so other quotes compete only if there is a sign.
    if choices.quote.is_none() && plain.iter().any(|row| row.is_flawed) {
        splits.push(Split::of(&rows(Quote::None, false)));
    }
    if choices.quote.is_none() && sample.opening.contains(&format!("'{delimiter}'")) {
        splits.push(Split::of(&rows(Quote::Mark('\''), false)));
    }
    splits.iter().copied().min_by_key(|split| Reverse(split.agreeing)).unwrap_or(splits[0])
}
