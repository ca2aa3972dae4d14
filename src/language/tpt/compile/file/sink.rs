//! A DataConnector consumer.

use std::num::NonZeroU64;
use std::path::Path;

use super::{dialect, file_name, format};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::tpt::operator::Attributes;
use crate::plan::FileSink;
use crate::record::{
    Compression, Encoding, Field, Format, WriteOptions, check_writable, in_folder,
};

/// What can be refused before the job starts. `fields` is None if the schema comes from a table.
pub fn check_writer(attributes: &Attributes, fields: Option<&[Field]>) -> Vec<Diagnostic> {
    let mut problems = vec![size_limit(attributes).err(), appends(attributes).err()];
    if let Ok(format) = format(attributes) {
        problems.push(dialect::check(attributes, format));
        problems.push(whole_file(attributes, format).err());
        problems.push(byte_order_mark(attributes, format, Encoding::UTF8).err());
    }
    // What cannot be written as delimited text cannot be written in any format.
    let format = format(attributes).unwrap_or(Format::Delimited);
    problems.push(fields.and_then(|fields| writable(attributes, fields, format).err()));
    problems.into_iter().flatten().collect()
}

pub fn file_sink(
    operator: &str,
    attributes: &Attributes,
    instances: usize,
    encoding: Encoding,
) -> Result<FileSink> {
    let format = format(attributes)?;
    let directory = Path::new(attributes.text("DirectoryPath").unwrap_or_default());
    let delimited = format == Format::Delimited;
    let write = WriteOptions {
        path: in_folder(directory, file_name(attributes)?),
        format,
        indicators: attributes.flag("IndicatorMode"),
        encoding,
        dialect: dialect::dialect(attributes, format, Some(encoding))?,
        append: appends(attributes)?,
        header: delimited && attributes.flag("AddHeaderRow"),
        byte_order_mark: byte_order_mark(attributes, format, encoding)?,
        trailing_delimiter: delimited && attributes.flag("AppendDelimiter"),
        accepts_loss: accepts_loss(attributes, format),
        size_limit: size_limit(attributes)?,
        instances: if format == Format::Parquet { 1 } else { instances.max(1) },
    };
    Ok(FileSink {
        operator: operator.into(),
        fields: Vec::new(),
        write,
        makes_folders: attributes.is_set("AccessModuleName"),
        span: attributes.span("Format"),
    })
}

/// A Parquet file ends with an index of its rows, so it is written in one piece.
fn whole_file(attributes: &Attributes, format: Format) -> Result<()> {
    let name = match format {
        Format::Parquet if appends(attributes)? => "OpenMode",
        Format::Parquet if size_limit(attributes)?.is_some() => "FileSizeMax",
        _ => return Ok(()),
    };
    let problem = attributes.invalid(name, "a Parquet file cannot be appended to or split");
    Err(problem.help(format!("remove {name}, and write a file for each run")))
}

fn accepts_loss(attributes: &Attributes, format: Format) -> bool {
    let declines = |name| attributes.is_set(name) && attributes.choice(name) == Some("No");
    match format {
        Format::Delimited => declines("QuotedData"),
        Format::Text => false,
        _ => attributes.is_set("IndicatorMode"),
    }
}

fn writable(attributes: &Attributes, fields: &[Field], format: Format) -> Result<()> {
    check_writable(fields, format)
        .map_err(|problem| problem.or_label(attributes.span("Format"), "written in this format"))
}

fn appends(attributes: &Attributes) -> Result<bool> {
    let appends = attributes.choice("OpenMode") == Some("WriteAppend");
    let name = Path::new(attributes.text("FileName").unwrap_or_default());
    if appends && Compression::of(name) == Compression::Zip {
        let problem = attributes.invalid("OpenMode", "a zip file cannot be appended to");
        return Err(problem.help("use OpenMode = 'Write', or a FileName that ends in `.gz`"));
    }
    Ok(appends)
}

fn byte_order_mark(attributes: &Attributes, format: Format, encoding: Encoding) -> Result<bool> {
    let wanted = attributes.flag("WriteBOM");
    if wanted && !(format.is_text() && encoding.is_unicode()) {
        let message = format!("a {format} file in {encoding} has no byte order mark");
        let help = "WriteBOM needs Format 'Delimited' or 'Text', and UTF-8 or UTF-16";
        return Err(attributes.invalid("WriteBOM", message).help(help));
    }
    Ok(wanted)
}

fn size_limit(attributes: &Attributes) -> Result<Option<NonZeroU64>> {
    let Some(text) = attributes.text("FileSizeMax") else { return Ok(None) };
    let text = text.trim().to_ascii_uppercase();
    let digits = text.trim_end_matches(|character: char| !character.is_ascii_digit());
    let unit = match text[digits.len()..].trim_start().trim_end_matches('B') {
        "" => Some(1),
        "K" => Some(1 << 10),
        "M" => Some(1 << 20),
        "G" => Some(1 << 30),
        _ => None,
    };
    match digits.parse::<u64>().ok().zip(unit).and_then(|(count, unit)| count.checked_mul(unit)) {
        Some(bytes) => Ok(NonZeroU64::new(bytes)),
        None => Err(attributes
            .invalid("FileSizeMax", "FileSizeMax takes a number of bytes")
            .help("write a whole number, with K, M or G if you like: '500M'")),
    }
}
