//! Seeded properties of the readers and writers.

mod pace;
mod round_trip;

use std::ops::ControlFlow;
use std::path::Path;

use super::{Dialect, Encoding, Field, Format, Pace, Quotes, ReadOptions, Trim, read_file};
use crate::value::Value;

type Row = Vec<Value<'static>>;

/// Everything that reading a file tells its caller.
#[derive(Debug, Default, PartialEq)]
struct Seen {
    rows: Vec<Row>,
    /// The line and the bytes of each row.
    places: Vec<(u64, Vec<u8>)>,
    /// Each with the count of rows before it, its line, its bytes and its reason.
    bad: Vec<(usize, u64, Vec<u8>, String)>,
    skipped_rows: u64,
    blank_lines: u64,
    failure: Option<String>,
}

fn read(path: &Path, options: &ReadOptions, mut skip_rows: u64, pace: Pace) -> Seen {
    let mut seen = Seen::default();
    let outcome = read_file(
        path,
        options,
        &mut skip_rows,
        &pace,
        |block| block.len(),
        |block, length| {
            assert_eq!(block.len(), length);
            for bad in &block.bad {
                assert!(!seen.bad.is_empty() || block.diagnose(bad).help.is_some());
                let before = seen.rows.len() + bad.before;
                seen.bad.push((before, bad.line, block.bad_raw(bad).to_vec(), block.reason(bad)));
            }
            for row in 0..length {
                seen.rows.push(block.columns.iter().map(|it| it.get(row).into_owned()).collect());
                seen.places.push((block.line(row), block.raw(row).to_vec()));
            }
            seen.skipped_rows += block.skipped_rows;
            seen.blank_lines += block.blank_lines;
            Ok(ControlFlow::Continue(()))
        },
    );
    Seen { failure: outcome.err().map(|failure| failure.message), ..seen }
}

fn strict_options(
    fields: Vec<Field>,
    format: Format,
    dialect: Dialect,
    encoding: Encoding,
) -> ReadOptions {
    ReadOptions { format, indicators: true, encoding, dialect, ..ReadOptions::delimited(fields) }
}

fn pick<T: Clone>(random: &mut fastrand::Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn any_pace(random: &mut fastrand::Rng) -> Pace {
    Pace { threads: random.usize(1..4), block_size: pick(random, &[1, 2, 3, 7, 16, 50, 4096]) }
}

fn any_encoding(random: &mut fastrand::Rng) -> Encoding {
    pick(random, &["utf-8", "utf-8", "utf-16le", "utf-16be", "windows-1252"]).parse().unwrap()
}

fn any_quoted_dialect(random: &mut fastrand::Rng) -> Dialect {
    let marks = [["\""; 3], ["\""; 3], ["\"", "\"", "\\"], ["[", "]", "]"], ["<<", "]>", "\\"]];
    let [open, close, escape] = pick(random, &marks).map(String::from);
    Dialect {
        delimiter: pick(random, &[",", ",", "|", "\t", "||", "¦", "-"]).into(),
        escape: pick(random, &[None, None, Some("~".into())]),
        quotes: Some(Quotes { required: random.bool(), open, close, escape }),
        trim: Trim::NONE,
    }
}

/// Text that is thick with what any of those dialects gives a meaning.
fn awkward_text(random: &mut fastrand::Rng, length: usize) -> String {
    let characters: Vec<_> = "aab1é€  ,,||\t¦-~\"\"\\[]<>\n\r".chars().collect();
    (0..length).map(|_| pick(random, &characters)).collect()
}
