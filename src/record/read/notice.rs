//! Warnings for a file that loads, but probably not as its author meant.

use super::advice::fitting_dialect;
use super::block::{Block, Content, Place};
use super::delimited::values;
use super::header::{TOP_LINES, holds_names, is_past_header};
use super::lookahead;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::record::codes::{
    BLANKS_AS_DATA, CORRUPT_FILE, DOUBTFUL_TEXT, EMPTY_RECORD, EXTRA_HEADING, HEADER_AS_DATA,
    OTHER_DELIMITER, QUOTES_AS_DATA,
};
use crate::record::{Encoding, Format};

/// A record, what is odd about it, and what to do.
type Notice = (Place, String, String);
type Check = fn(&Block) -> Option<Notice>;

static CHECKS: [(&Code, Check); 7] = [
    (&EXTRA_HEADING, extra_headings),
    (&HEADER_AS_DATA, header_as_data),
    (&QUOTES_AS_DATA, quotes_as_data),
    (&BLANKS_AS_DATA, blanks_as_data),
    (&OTHER_DELIMITER, other_delimiter),
    (&EMPTY_RECORD, empty_record),
    (&DOUBTFUL_TEXT, doubtful_text),
];

/// Adds the warnings that this file has not had yet.
pub(super) fn warn(block: &mut Block, given: &mut Vec<&'static Code>) {
    for (code, check) in CHECKS {
        if !given.contains(&code)
            && let Some((place, problem, help)) = check(block)
        {
            given.push(code);
            let warning = Diagnostic::warning(code, block.message(place, &problem)).help(help);
            block.warnings.push(warning);
        }
    }
}

fn extra_headings(block: &Block) -> Option<Notice> {
    let extra = Some(block.extra_headings()).filter(|extra| !extra.is_empty())?;
    let end = block.reading.heading()?.end;
    let place = *block.skipped.iter().rfind(|&&place| block.line_of(place) <= end)?;
    let problem = format!("the schema lacks `{}`, which is not loaded", extra.join("`, `"));
    Some((place, problem, "to load such a column, add it to the schema and to the table".into()))
}

fn header_as_data(block: &Block) -> Option<Notice> {
    let top = block.places.iter().take_while(|&&place| block.line_of(place) <= TOP_LINES);
    let top = top.filter(|_| block.reading.headings.is_none());
    top.copied().find(|&place| holds_names(block.text_of(place), &block.reading)).map(|place| {
        let help = match is_past_header(block, place) {
            true => "if files were joined, delete the line, or leave it out with a WHERE".into(),
            false => format!(
                "set SkipRows = {}, and SkipRowsEveryFile = 'Yes' if there are several files",
                block.line_of(place)
            ),
        };
        (place, "this looks like a header, and is read as a record".into(), help)
    })
}

/// Only the first record with a quote is looked at in each block, to cost nothing per record.
fn quotes_as_data(block: &Block) -> Option<Notice> {
    let (Content::Text(decoded), options) = (&block.content, &block.reading.options) else {
        return None;
    };
    if options.format != Format::Delimited
        || options.dialect.quotes.is_some()
        || options.exact.is_some()
    {
        return None;
    }
    let from = block.places.first()?.range().start;
    let quote = from + memchr::memchr(b'"', &decoded.text.as_bytes()[from..])?;
    let place = *block.places.get(block.places.partition_point(|it| it.range().end <= quote))?;
    let line = block.text_of(place);
    let fields = values(line, &block.reading);
    let closes = line.ends_with('"') || line.contains(&format!("\"{}", options.dialect.delimiter));
    (closes && fields.iter().any(|field| field.starts_with('"'))).then(|| {
        let help = "if they only wrap the values, set QuotedData = 'Optional'";
        (place, "the quotes in this record are read as data".into(), help.into())
    })
}

/// One text that starts with a blank may be meant, so every field after a delimiter must.
fn blanks_as_data(block: &Block) -> Option<Notice> {
    let is_delimited = block.framing().format == Format::Delimited && !block.reading.trim().leading;
    let place = *block.places.first().filter(|_| block.origin.is_first && is_delimited)?;
    let fields = values(block.text_of(place), &block.reading);
    let later = fields.get(1..).filter(|later| later.len() > 1)?;
    let is_padded = later.iter().all(|field| field.starts_with(' '));
    (is_padded && later.iter().any(|it| it.trim_start().starts_with(char::is_alphabetic))).then(
        || {
            let help = "if they only pad the values, set TrimColumns = 'Both'";
            (place, "the blanks after each delimiter are read as data".into(), help.into())
        },
    )
}

fn other_delimiter(block: &Block) -> Option<Notice> {
    let place = block.first_unsplit?;
    block.places.binary_search_by_key(&place.line, |good| good.line).ok()?;
    let help = fitting_dialect(block.text_of(place), &block.reading)?;
    Some((place, "the whole line is read as the first field".into(), help))
}

fn empty_record(block: &Block) -> Option<Notice> {
    let help = "if the line is an empty row of a spreadsheet, delete it, or leave it out with \
                `WHERE field IS NOT NULL` after the reader";
    Some((block.first_empty?, "every field of this record is empty".into(), help.into()))
}

fn doubtful_text(block: &Block) -> Option<Notice> {
    let Content::Text(decoded) = &block.content else { return None };
    let encoding = block.framing().encoding;
    if let Some(replacement) = block.reading.options.replacement
        && let Some(&place) =
            block.places.iter().find(|place| decoded.undecodable.binary_search(&place.line).is_ok())
    {
        let problem = format!("bytes that are not {encoding} are read as `{replacement}`");
        let help = "ValidUTF8 asks for that; to keep them, name their encoding with `--encoding`";
        return Some((place, problem, help.into()));
    }
    let place = looks_like_utf8(block)?;
    let problem = format!("the text is read as {encoding}, but looks like UTF-8");
    Some((place, problem, "if its letters are garbled here, pass `--encoding utf-8`".into()))
}

/// The first record that is not ASCII, in a block that is valid UTF-8 and is read as something else.
fn looks_like_utf8(block: &Block) -> Option<Place> {
    let Content::Text(decoded) = &block.content else { return None };
    let bytes = decoded.bytes();
    if decoded.encoding.is_unicode() || bytes.is_ascii() || Encoding::UTF8.decode(bytes).is_none() {
        return None;
    }
    first_beyond_ascii(block)
}

fn first_beyond_ascii(block: &Block) -> Option<Place> {
    block.places.iter().copied().find(|&place| !block.text_of(place).is_ascii())
}

/// Under ExactValues, fails where a warning would leave garbled text in the table. It is settled at
/// the first record that is not ASCII. In a set with several bytes a character, UTF-8 proves nothing.
pub(super) fn check_encoding(block: &Block, is_settled: &mut bool) -> Result<()> {
    let (Content::Text(decoded), false) = (&block.content, *is_settled) else { return Ok(()) };
    let is_checked = block.reading.options.exact.is_some() && decoded.encoding.is_single_byte();
    if !is_checked || decoded.bytes().is_ascii() {
        return Ok(());
    }
    let Some(place) = first_beyond_ascii(block) else { return Ok(()) };
    *is_settled = true;
    let sample = lookahead::beyond_ascii(&block.reading)?;
    if !is_mostly_utf8(sample.as_deref().unwrap_or(decoded.bytes())) {
        return Ok(());
    }
    let problem = format!("the job reads {}, but this file is UTF-8", decoded.encoding);
    Err(Diagnostic::error(&CORRUPT_FILE, block.message(place, &problem))
        .help("pass `--encoding utf-8`"))
}

/// A stray byte does not make UTF-8 another set, nor does a chance pair make another set UTF-8.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut characters, mut strays) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        characters += chunk.valid().chars().filter(|it| !it.is_ascii()).count();
        strays += usize::from(!chunk.invalid().is_empty());
    }
    characters > 2 * strays
}
