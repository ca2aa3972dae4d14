//! Finds where a file's records start, and what its columns are called.

use std::ops::ControlFlow;

use super::codes::NO_SAMPLE;
use super::{Request, dialect};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{Block, Dialect, Field, Pace, ReadOptions, Tolerance, read_file};
use crate::value::{DataType, NULL_MARKS};

/// Enough to judge from, and few enough for the sniffer to be quick.
const SAMPLE_RECORDS: usize = 2000;

pub(super) struct Layout {
    pub dialect: Dialect,
    /// The lines before the first record: titles, and the header.
    pub skip_rows: u64,
    /// One for each field. Empty where the file has no header, or the header has no name.
    pub headings: Vec<String>,
    pub has_header: bool,
    /// False if the header has more or fewer fields than most records.
    pub header_fits: bool,
}

struct Record {
    line: u64,
    text: String,
    values: Vec<String>,
}

impl Record {
    fn is_full(&self) -> bool {
        2 * self.values.iter().filter(|value| !value.is_empty()).count() > self.values.len()
    }

    fn is_words(&self) -> bool {
        !self.values.iter().any(|value| value.parse::<f64>().is_ok())
    }
}

pub(super) fn of(request: &Request) -> Result<Layout> {
    let path = &request.file;
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Err(Diagnostic::error(&NO_SAMPLE, format!("{} is not a file", path.display()))
            .help("name a file that holds a sample of the records"));
    }
    // The sniffer knows fewer encodings and line ends than the job's reader, which so feeds it.
    let whole_lines = Dialect { delimiter: "\u{FFFF}".into(), ..Dialect::default() };
    let refuse = |block: &Block| block.bad.first().map_or(Ok(()), |bad| Err(block.diagnose(bad)));
    let lines = sample(request, &text_options(request, whole_lines, 1), refuse)?;
    let (dialect, fields) = dialect::dialect(&joined(&lines), request.delimiter.as_deref())?;

    let strict = text_options(request, dialect.clone(), fields);
    let records = sample(request, &strict, |_| Ok(()))?;
    let untitled = &records[titles(&records)..];
    let mending =
        ReadOptions { missing_fields: Tolerance::Mend, excess_fields: Tolerance::Mend, ..strict };
    let mended = sample(request, &mending, |_| Ok(()))?;
    // A header with another number of fields than the records have.
    let misfit = mended.iter().take_while(|it| it.line < untitled[0].line).find(|it| it.is_full());
    let misfit = misfit.filter(|_| !untitled[0].is_words());
    let has_header = match (request.header, misfit) {
        (Some(stated), _) => stated,
        (None, Some(misfit)) => misfit.is_words(),
        (None, None) => {
            has_words_over_numbers(untitled)
                || dialect::starts_with_header(&joined(untitled), &dialect)?
        }
    };
    // Without a header nothing is skipped, since tomorrow's file may have a record in that place.
    let (skip_rows, headings) = if has_header {
        let Record { line, text, values } = misfit.unwrap_or(&untitled[0]);
        let line_ends = text.replace("\r\n", "\n").matches(['\n', '\r']).count();
        (line + line_ends as u64, values.clone())
    } else {
        (0, vec![String::new(); fields])
    };
    let header_fits = !has_header || misfit.is_none();
    Ok(Layout { dialect, skip_rows, headings, has_header, header_fits })
}

/// Options that read `count` fields of unlimited text.
pub(super) fn text_options(request: &Request, dialect: Dialect, count: usize) -> ReadOptions {
    let fields = vec![Field::new("", DataType::TEXT.into()); count];
    ReadOptions { dialect, encoding: request.encoding, ..ReadOptions::delimited(fields) }
}

/// The first records that fit. There is at least one.
fn sample(
    request: &Request,
    options: &ReadOptions,
    check: impl Fn(&Block) -> Result<()>,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    read_file(
        &request.file,
        options,
        &mut 0,
        &Pace::new(1),
        |_| (),
        |block, ()| {
            check(&block)?;
            let record = |row| {
                let values = block.columns.iter().map(|column| column.get(row));
                let values = values.map(|it| it.as_text().unwrap_or("").to_owned()).collect();
                Record {
                    line: block.line(row),
                    text: block.framing().display(block.raw(row)),
                    values,
                }
            };
            let written = (0..block.len()).map(record).filter(|record| !record.text.is_empty());
            records.extend(written.take(SAMPLE_RECORDS));
            Ok(if records.len() < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        },
    )?;
    if records.is_empty() {
        let message = format!("found no records in {}", request.file.display());
        return Err(Diagnostic::error(&NO_SAMPLE, message)
            .help("give a delimited file with a few records; `--delimiter` names its delimiter"));
    }
    Ok(records)
}

fn joined(records: &[Record]) -> String {
    records.iter().flat_map(|record| [&record.text, "\n"]).collect()
}

/// Spreadsheets save a title as a record with few values, above a header that has many words.
fn titles(records: &[Record]) -> usize {
    const MOST_TITLES: usize = 10;
    let first_full = records.iter().take(MOST_TITLES + 1).position(Record::is_full);
    first_full.filter(|at| records[*at].is_words()).unwrap_or(0)
}

/// The sniffer overlooks such a header where it takes the numbers for text, as with decimal commas.
fn has_words_over_numbers(records: &[Record]) -> bool {
    let [first, others @ ..] = records else { return false };
    let is_number = |value: &str| value.trim_start_matches('-').starts_with(char::is_numeric);
    let heads_numbers = |(column, heading): (usize, &String)| {
        heading.starts_with(char::is_alphabetic)
            && !NULL_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(heading))
            && others.iter().all(|record| is_number(&record.values[column]))
    };
    !others.is_empty()
        && !first.values.iter().any(|value| is_number(value))
        && first.values.iter().enumerate().any(heads_numbers)
}
