//! What the user says about the file.

use std::path::PathBuf;
use std::str::FromStr;

use crate::diagnostic::{MappedText, SourceMap};
use crate::record::{DateOrder, DecimalMark, Encoding};
use crate::sql::syntax::{self, ast};
use crate::value::DataType;

/// What is None must be proved by the file.
#[derive(Clone, Debug)]
pub struct Choices {
    pub file: PathBuf,
    pub table: String,
    pub key: Vec<String>,
    pub operation: Option<String>,
    pub newer: Option<String>,
    pub delimiter: Option<String>,
    pub quote: Option<Quote>,
    pub escape: Option<Escape>,
    pub header: Option<bool>,
    /// The lines above the header, or above the first record.
    pub skip: Option<u64>,
    pub odd_records: Option<OddRecords>,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    pub types: Vec<StatedType>,
    pub encoding: Encoding,
    /// The year that two-digit years are taken to be near.
    pub year: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quote {
    None,
    Mark(char),
}

/// How a value holds a quote, and perhaps other characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Escape {
    /// Nothing has a meaning but a doubled quote.
    None,
    Mark(char),
}

/// What becomes of a row of totals, and of a first or last record that is unlike the others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OddRecords {
    Load,
    SetAside,
}

/// `COLUMN=TYPE`.
#[derive(Clone, Debug)]
pub struct StatedType {
    pub column: String,
    pub data: DataType,
}

impl FromStr for OddRecords {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "load" => Ok(Self::Load),
            "aside" => Ok(Self::SetAside),
            _ => Err("write load or aside"),
        }
    }
}

impl FromStr for Quote {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.to_ascii_lowercase().as_str() {
            "" | "none" | "no" => Self::None,
            "double" => Self::Mark('"'),
            "single" => Self::Mark('\''),
            _ => Self::Mark(mark(text).filter(|&it| it != '\\').ok_or("write a mark, or `none`")?),
        })
    }
}

impl FromStr for Escape {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.to_ascii_lowercase().as_str() {
            "" | "none" | "no" | "double" => Self::None,
            "backslash" | "\\\\" => Self::Mark('\\'),
            _ => Self::Mark(mark(text).ok_or("write a mark, `backslash` or `none`")?),
        })
    }
}

fn mark(text: &str) -> Option<char> {
    text.parse().ok().filter(|it: &char| !it.is_alphanumeric() && !it.is_whitespace())
}

impl FromStr for StatedType {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const FORM: &str = "write a column and its type, as in zip=VARCHAR(10) or day=DATE";
        let (column, written) = text.rsplit_once('=').ok_or(FORM)?;
        if ["TEXT", "VARCHAR"].iter().any(|word| word.eq_ignore_ascii_case(written.trim())) {
            return Ok(Self { column: column.into(), data: DataType::TEXT });
        }
        let cast = format!("CAST(NULL AS {written})");
        let source = SourceMap::default().add("", &cast);
        let parsed = syntax::parse_expression(&MappedText::whole(source, &cast));
        match parsed.map_err(|mistake| format!("{}; {FORM}", mistake.message))?.kind {
            ast::ExpressionKind::Cast { target, .. } if target.format.is_none() => {
                Ok(Self { column: column.into(), data: target.data.ok_or(FORM)? })
            }
            _ => Err(FORM.into()),
        }
    }
}
