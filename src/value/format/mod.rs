//! FORMAT phrases, and their relatives: VARDATE and the formats of TO_CHAR and TO_DATE.

mod moment;
mod moment_model;
mod moment_reading;
mod number;
mod number_model;
mod symbols;
mod token;
mod vardate;
mod words;

pub(super) use moment::MomentFormat;
pub(super) use moment_reading::{Years, read_iso};
pub(super) use number::NumberFormat;
pub(super) use number_model::{NumberModel, shortest};
pub use vardate::VarDate;

use super::DataType;
use super::codes::INVALID_FORMAT;
use crate::diagnostic::{Diagnostic, Result};

/// The longest format. Teradata allows 30 characters.
const MAX_LENGTH: usize = 255;

/// Checks that `format` is a FORMAT phrase for values of the type.
///
/// Text may carry a number's or a date's, which says how to read it when it is converted.
pub fn check_format(format: &str, data: &DataType) -> Result<()> {
    match data {
        number if number.is_numeric() => NumberFormat::new(format, data).map(drop),
        moment if moment.is_moment() => MomentFormat::new(format, data).map(drop),
        DataType::Period(element) => check_format(format, element),
        DataType::Interval(_) | DataType::Boolean => Ok(()),
        _ if text_length(format).is_some()
            || check_format(format, &DataType::NUMBER).is_ok()
            || check_format(format, &DataType::TIMESTAMP).is_ok() =>
        {
            Ok(())
        }
        _ => Err(invalid(format, format_args!("it does not describe {data}"))
            .help("the format of text is X(n), where n is its length")),
    }
}

/// The length that a format such as `X(10)` or `XXX` gives.
fn text_length(format: &str) -> Option<usize> {
    let (mut rest, mut length) = (format.trim(), 0_usize);
    while !rest.is_empty() {
        rest = rest.strip_prefix(['X', 'x'])?;
        let (count, after) =
            rest.strip_prefix('(').map_or(Some(("1", rest)), |r| r.split_once(')'))?;
        (length, rest) = (length.checked_add(count.parse().ok()?)?, after);
    }
    Some(length)
}

fn check_length(format: &str) -> Result<()> {
    match format.len() {
        0 => Err(invalid(format, "it is empty")),
        1..=MAX_LENGTH => Ok(()),
        _ => Err(invalid(format, format_args!("it is longer than {MAX_LENGTH} characters"))),
    }
}

fn invalid(format: &str, why: impl std::fmt::Display) -> Diagnostic {
    let shown: String = format.chars().take(60).collect();
    Diagnostic::error(&INVALID_FORMAT, format!("invalid format '{shown}': {why}"))
        .database_code(crate::diagnostic::number::INVALID_FORMAT)
}

/// `text` without `prefix`, in any case.
fn strip_prefix_blind<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
