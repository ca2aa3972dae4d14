//! Finds a file's delimiter, quotes and header with DuckDB's sniffer.

use std::ops::ControlFlow;

use super::Request;
use super::codes::{BAD_REQUEST, NO_SAMPLE};
use crate::db::Database;
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::text_literal;
use crate::record::{Dialect, Field, Pace, Quotes, ReadOptions, Trim, read_file};
use crate::value::{DataType, Value};

pub(super) struct Layout {
    pub dialect: Dialect,
    /// The lines before the first record: titles, and the header.
    pub skip_rows: u64,
    /// One for each field. Empty where the file has no header, or the header has no name.
    pub headings: Vec<String>,
    pub has_header: bool,
}

/// A line that is not blank, with its number.
type Line = (u64, String);

pub(super) fn layout(request: &Request) -> Result<Layout> {
    let lines = sample(request)?;
    let guess = sniff(&lines, request.delimiter.as_deref())?;
    let first = first_record(request, &guess)?;
    let from_first = &lines[lines.partition_point(|(number, _)| *number < first.line)..];
    // Titles blur the difference between a header and the records below it.
    let has_header = match request.header {
        Some(stated) => stated,
        None if from_first.len() == lines.len() => guess.has_header,
        None => sniff(from_first, Some(&guess.dialect.delimiter))?.has_header,
    };
    let (skip_rows, headings) = match has_header {
        true => (first.line + first.further_lines, first.values),
        false => (first.line - 1, vec![String::new(); first.values.len()]),
    };
    Ok(Layout { dialect: guess.dialect, skip_rows, headings, has_header })
}

/// Options that read `count` fields of unlimited text.
pub(super) fn text_options(request: &Request, dialect: Dialect, count: usize) -> ReadOptions {
    let fields = vec![Field::new("", DataType::TEXT.into()); count];
    ReadOptions { dialect, encoding: request.encoding, ..ReadOptions::delimited(fields) }
}

/// The first lines, through the job's own reader: the sniffer knows fewer encodings and line ends.
fn sample(request: &Request) -> Result<Vec<Line>> {
    const SAMPLE_BYTES: usize = 1 << 20;
    let path = &request.file;
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Diagnostic::error(&NO_SAMPLE, format!("{} is not a file", path.display()))
            .help("name a file that holds a sample of the records"));
    }
    let whole_lines = Dialect { delimiter: "\u{FFFF}".into(), ..Dialect::default() };
    let options = text_options(request, whole_lines, 1);
    let (mut lines, mut bytes) = (Vec::new(), 0);
    read_file(
        path,
        &options,
        &mut 0,
        &Pace::new(1),
        |_| (),
        |block, ()| {
            if let Some(bad) = block.bad.first() {
                return Err(block.diagnose(bad));
            }
            for row in 0..block.len() {
                if let Some(text) = block.columns[0].get(row).as_text() {
                    bytes += text.len();
                    lines.push((block.line(row), text.to_owned()));
                }
            }
            Ok(if bytes < SAMPLE_BYTES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        },
    )?;
    if lines.is_empty() { Err(no_records(request)) } else { Ok(lines) }
}

struct Guess {
    dialect: Dialect,
    fields: usize,
    has_header: bool,
}

fn sniff(lines: &[Line], delimiter: Option<&str>) -> Result<Guess> {
    let text: String = lines.iter().flat_map(|(_, line)| [line, "\n"]).collect();
    let failure = |error| Diagnostic::error(&NO_SAMPLE, format!("cannot save a sample: {error}"));
    let copy = tempfile::NamedTempFile::new().map_err(failure)?;
    std::fs::write(&copy, &text).map_err(failure)?;

    let delimiter = delimiter.map(|it| if it.eq_ignore_ascii_case("TAB") { "\t" } else { it });
    if delimiter.is_some_and(|it| it.is_empty() || it.len() > 4 || it.contains(['\n', '\r', '"'])) {
        return Err(Diagnostic::error(&BAD_REQUEST, "--delimiter takes one to four bytes")
            .help("write the characters themselves, or TAB; a quote or a line end cannot be one"));
    }
    let stated = delimiter.map(|it| format!(", delim = {}", text_literal(it))).unwrap_or_default();
    let found = Database::for_reading(copy.path())?.query(&format!(
        "SELECT Delimiter, Quote, Escape, len(Columns), HasHeader \
         FROM sniff_csv({}, ignore_errors = true, comment = ''{stated})",
        text_literal(&copy.path().to_string_lossy())
    ))?;

    let mark = |column| Some(found.text(0, column)).filter(|mark| mark.chars().count() == 1);
    // Tomorrow's file may quote a value even if today's has no need to.
    let quote = mark(1).or_else(|| (!text.contains('"')).then(|| "\"".into()));
    let quotes = quote.map(|quote| Quotes {
        required: false,
        escape: mark(2).filter(|escape| escape == "\\").unwrap_or_else(|| quote.clone()),
        open: quote.clone(),
        close: quote,
    });
    let delimiter = delimiter.map_or_else(|| found.text(0, 0), String::from);
    let has_blank = |line: &str| {
        line.contains(&format!("{delimiter} ")) || line.contains(&format!(" {delimiter}"))
    };
    let is_padded = delimiter != " " && lines.iter().all(|(_, line)| has_blank(line));
    let trim = Trim { leading: is_padded, trailing: is_padded, ..Trim::NONE };
    Ok(Guess {
        dialect: Dialect { delimiter, quotes, trim, escape: None },
        fields: found.count(0, 3).max(1) as usize,
        has_header: found.get(0, 4) == Value::Boolean(true),
    })
}

struct Record {
    line: u64,
    further_lines: u64,
    values: Vec<String>,
}

/// The header or the first record. A line with one value among several fields is a title.
fn first_record(request: &Request, guess: &Guess) -> Result<Record> {
    let options = text_options(request, guess.dialect.clone(), guess.fields);
    let mut first = None;
    read_file(
        &request.file,
        &options,
        &mut 0,
        &Pace::new(1),
        |_| (),
        |block, ()| {
            let mut records = (0..block.len()).map(|row| {
                let values = block.columns.iter().map(|column| column.get(row));
                let values: Vec<_> =
                    values.map(|it| it.as_text().unwrap_or("").to_owned()).collect();
                let line_ends = values.concat().replace("\r\n", "\n").matches(['\n', '\r']).count();
                Record { line: block.line(row), further_lines: line_ends as u64, values }
            });
            let filled = |record: &Record| record.values.iter().filter(|it| !it.is_empty()).count();
            let enough = if guess.fields > 2 { 2 } else { 1 };
            first = records.find(|record| filled(record) >= enough);
            Ok(if first.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        },
    )?;
    first.ok_or_else(|| no_records(request))
}

fn no_records(request: &Request) -> Diagnostic {
    Diagnostic::error(&NO_SAMPLE, format!("found no records in {}", request.file.display()))
        .help("give a delimited file with a few records; `--delimiter` names its delimiter")
}
