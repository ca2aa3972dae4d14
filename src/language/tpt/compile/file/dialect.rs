//! Delimiters, quotes and trimming.

use super::all_known;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::language::tpt::operator::Attributes;
use crate::record::{Dialect, Encoding, Format, Quotes, Trim};

const MARKS: &[&str] = &[
    "TextDelimiter",
    "TextDelimiterHex",
    "EscapeTextDelimiter",
    "OpenQuoteMark",
    "CloseQuoteMark",
    "EscapeQuoteDelimiter",
];

/// What is wrong with the dialect in any encoding.
pub(super) fn check(attributes: &Attributes, format: Format) -> Option<Diagnostic> {
    if format != Format::Delimited || !all_known(attributes, MARKS) {
        return None;
    }
    match dialect(attributes, format, None) {
        Err(problem) => Some(problem),
        Ok(dialect) if dialect.delimiter == "\\t" => {
            let message = "'\\t' is a backslash and a letter, not a tab";
            let problem = attributes.invalid("TextDelimiter", message).help("write 'TAB'");
            Some(Diagnostic { severity: Severity::Warning, ..problem })
        }
        Ok(_) => None,
    }
}

/// `encoding` is None while it is not known.
pub(super) fn dialect(
    attributes: &Attributes,
    format: Format,
    encoding: Option<Encoding>,
) -> Result<Dialect> {
    if format != Format::Delimited {
        return Ok(Dialect::default());
    }
    let delimiter = delimiter(attributes, encoding)?;
    let escape = mark(attributes, "EscapeTextDelimiter")?;
    if escape.as_deref().is_some_and(|escape| overlap(escape, &delimiter)) {
        return Err(clash(attributes, "EscapeTextDelimiter", "the delimiter"));
    }
    let quotes = quotes(attributes, &delimiter)?;
    Ok(Dialect { delimiter, escape, quotes, trim: trim(attributes)? })
}

/// TextDelimiterHex wins, since templates always supply a TextDelimiter.
fn delimiter(attributes: &Attributes, encoding: Option<Encoding>) -> Result<String> {
    const HEX: &str = "TextDelimiterHex";
    let Some(digits) = attributes.text(HEX).map(str::trim) else {
        let delimiter = mark(attributes, "TextDelimiter")?.unwrap_or_default();
        return Ok(if delimiter.eq_ignore_ascii_case("TAB") { "\t".into() } else { delimiter });
    };
    // Pairs are taken from the end, since one generator of scripts leaves out a leading zero.
    let byte = |pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
    let bytes: Option<Vec<u8>> = digits.as_bytes().rchunks(2).rev().map(byte).collect();
    let bytes = bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(|| {
        attributes
            .invalid(HEX, "TextDelimiterHex takes hexadecimal digits")
            .help("write two digits a byte, with no prefix: '09' is a tab")
    })?;
    // One ASCII byte names its character in UTF-16 too.
    let delimiter = match encoding.filter(|_| bytes.len() > 1 || !bytes.is_ascii()) {
        None => bytes.iter().map(|&byte| char::from(byte)).collect(),
        Some(encoding) => encoding.decode(&bytes).map(String::from).ok_or_else(|| {
            attributes
                .invalid(HEX, format!("the bytes {digits} are not a character in {encoding}"))
                .help("name the file's encoding, as in `--encoding windows-1252`")
        })?,
    };
    without_line_end(attributes, HEX, delimiter)
}

fn quotes(attributes: &Attributes, delimiter: &str) -> Result<Option<Quotes>> {
    let required = match attributes.choice("QuotedData") {
        Some("Yes") => true,
        Some("Optional") => false,
        _ => return Ok(None),
    };
    let quote_mark = |name| match mark(attributes, name)? {
        Some(mark) if overlap(&mark, delimiter) => Err(clash(attributes, name, "the delimiter")),
        mark => Ok(mark),
    };
    let open = quote_mark("OpenQuoteMark")?.unwrap_or_default();
    let close = quote_mark("CloseQuoteMark")?.unwrap_or_default();
    if open != close && overlap(&open, &close) {
        return Err(clash(attributes, "CloseQuoteMark", "OpenQuoteMark"));
    }
    let escape = quote_mark("EscapeQuoteDelimiter")?.unwrap_or_else(|| close.clone());
    Ok(Some(Quotes { required, open, close, escape }))
}

fn trim(attributes: &Attributes) -> Result<Trim> {
    let (leading, trailing) = match attributes.choice("TrimColumns") {
        Some("Leading") => (true, false),
        Some("Trailing") => (false, true),
        Some("Both") => (true, true),
        _ => return Ok(Trim::NONE),
    };
    let character = mark(attributes, "TrimChar")?.and_then(|text| text.parse().ok());
    let character = character.ok_or_else(|| {
        attributes
            .invalid("TrimChar", "TrimChar takes one character")
            .help("the default is a blank")
    })?;
    Ok(Trim { leading, trailing, character })
}

fn mark(attributes: &Attributes, name: &str) -> Result<Option<String>> {
    attributes.text(name).map(|text| without_line_end(attributes, name, text.into())).transpose()
}

fn without_line_end(attributes: &Attributes, name: &str, mark: String) -> Result<String> {
    if mark.contains(['\n', '\r']) {
        let problem = attributes.invalid(name, format!("{name} holds a line end"));
        return Err(problem.help("LF, CRLF and CR always end a record; choose other characters"));
    }
    Ok(mark)
}

fn overlap(first: &str, second: &str) -> bool {
    first.contains(second) || second.contains(first)
}

fn clash(attributes: &Attributes, name: &str, other: &str) -> Diagnostic {
    attributes
        .invalid(name, format!("{name} cannot be told apart from {other}"))
        .help("neither may contain the other")
}
