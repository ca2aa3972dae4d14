//! Finds a sample's delimiter and quotes, and whether it has a header, with DuckDB's sniffer.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::codes::{BAD_REQUEST, NO_SAMPLE};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{Dialect, Quotes, Trim};
use crate::storage::Database;
use crate::storage::emit::text_literal;
use crate::value::Value;

/// The dialect of `sample`, and how many fields most of its records have.
///
/// One title or malformed line misleads the sniffer about both the delimiter and that count, so
/// its delimiter gives way to one under which more records agree.
pub(super) fn dialect(sample: &str, stated: Option<&str>) -> Result<(Dialect, usize)> {
    const OTHERS: [&str; 7] = ["\t", "|", ";", ",", "~", "\u{1}", "\u{1F}"];
    let delimiter = match stated {
        Some(tab) if tab.eq_ignore_ascii_case("TAB") => "\t".into(),
        Some(text) if (1..=4).contains(&text.len()) && !text.contains(['\n', '\r', '"']) => {
            text.into()
        }
        Some(_) => {
            return Err(Diagnostic::error(&BAD_REQUEST, "--delimiter takes one to four bytes")
                .help(
                    "write the characters themselves, or TAB; a quote or a line end cannot be one",
                ));
        }
        None => {
            let sniffed = sniff(sample, None)?.delimiter;
            let agreeing = |delimiter| usual_count(sample, delimiter, b'"').records;
            let candidates = [sniffed.as_str()].into_iter().chain(OTHERS);
            candidates.min_by_key(|&it| Reverse(agreeing(it))).unwrap_or(&sniffed).to_owned()
        }
    };
    let Sniffed { quote, escape, .. } = sniff(sample, Some(&delimiter))?;
    // Tomorrow's file may quote a value even if today's has no need to.
    let quote = if quote == "'" { quote } else { "\"".into() };
    let fields = usual_count(sample, &delimiter, quote.as_bytes()[0]).fields;
    let escape = if escape == "\\" { escape } else { quote.clone() };
    let quotes = Some(Quotes { required: false, open: quote.clone(), close: quote, escape });

    let padded = [format!("{delimiter} "), format!(" {delimiter}")];
    let is_padded = delimiter != " "
        && fields > 1
        && sample.lines().all(|line| padded.iter().any(|it| line.contains(it)));
    let trim = Trim { leading: is_padded, trailing: is_padded, ..Trim::NONE };
    Ok((Dialect { delimiter, quotes, trim, escape: None }, fields))
}

/// `records` all have the same number of fields.
pub(super) fn starts_with_header(records: &str, dialect: &Dialect) -> Result<bool> {
    Ok(sniff(records, Some(&dialect.delimiter))?.has_header)
}

struct Count {
    fields: usize,
    records: usize,
}

/// The most frequent number of fields, or one field and no records if most lines do not split.
fn usual_count(sample: &str, delimiter: &str, quote: u8) -> Count {
    // The csv crate takes a delimiter of one byte, and no blank before a quote.
    let sample = sample.replace(delimiter, "\0").replace("\0 ", "\0");
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(0).quote(quote);
    let mut counts = IndexMap::new();
    for record in builder.from_reader(sample.as_bytes()).into_byte_records().flatten() {
        *counts.entry(record.len()).or_insert(0) += 1;
    }
    let unsplit = counts.shift_remove(&1).unwrap_or(0);
    let split: usize = counts.values().sum();
    let usual = counts.into_iter().min_by_key(|&(_, records)| Reverse(records));
    let (fields, records) = usual.filter(|_| split >= unsplit).unwrap_or((1, 0));
    Count { fields, records }
}

struct Sniffed {
    delimiter: String,
    quote: String,
    escape: String,
    has_header: bool,
}

fn sniff(sample: &str, delimiter: Option<&str>) -> Result<Sniffed> {
    let failure = |error| Diagnostic::error(&NO_SAMPLE, format!("cannot save a sample: {error}"));
    let copy = tempfile::NamedTempFile::new().map_err(failure)?;
    std::fs::write(&copy, sample).map_err(failure)?;
    let stated = delimiter.map(|it| format!(", delim = {}", text_literal(it))).unwrap_or_default();
    let found = Database::for_reading(copy.path())?.query(&format!(
        "SELECT Delimiter, Quote, Escape, HasHeader \
         FROM sniff_csv({}, ignore_errors = true, comment = ''{stated})",
        text_literal(&copy.path().to_string_lossy())
    ))?;
    let [delimiter, quote, escape] = [0, 1, 2].map(|column| found.text(0, column));
    Ok(Sniffed { delimiter, quote, escape, has_header: found.get(0, 3) == Value::Boolean(true) })
}
