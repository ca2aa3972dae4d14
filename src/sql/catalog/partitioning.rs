//! PARTITION BY. It changes no storage, but a row must fall into a partition at every level.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::sql::syntax::lexer::tokens;

/// The most partitions that a level has which is neither RANGE_N nor CASE_N.
const NUMBERED_PARTITIONS: u32 = 65_535;

/// Expressions are Teradata text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partitioning {
    pub levels: Vec<Level>,
    /// The columns that the levels read.
    pub columns: Vec<String>,
    /// What CURRENT_TIMESTAMP means in the levels, until ALTER TABLE .. TO CURRENT.
    pub resolved: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ranges {
        value: String,
        ranges: Vec<Range>,
        leftovers: Leftovers,
    },
    Cases(String),
    /// An expression that gives the partition's number.
    Number(String),
    /// COLUMN, which takes every row, or a hash, which only Teradata can compute.
    Unchecked(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    /// A bound, or `*`.
    pub start: String,
    /// Without one, the range ends before the next starts.
    pub end: Option<String>,
    pub each: Option<String>,
}

/// The partitions for the rows that no range or case takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leftovers {
    /// NO RANGE or NO CASE.
    pub unmatched: bool,
    pub unknown: bool,
    /// The two are one partition.
    pub shared: bool,
}

impl Partitioning {
    /// What holds for a row that has a partition, unless every row has one.
    pub fn condition(&self) -> Option<String> {
        let levels: Vec<_> = self.levels.iter().filter_map(Level::condition).collect();
        (!levels.is_empty()).then(|| self.at_resolved_time(&levels.join(" AND ")))
    }

    /// `text` with constants for CURRENT_DATE and CURRENT_TIMESTAMP.
    pub fn at_resolved_time(&self, text: &str) -> String {
        let date = self.resolved.split(' ').next().unwrap_or_default();
        let words: Vec<_> = tokens(text).collect();
        let text_at = |place: usize| words.get(place).map_or("", |word| word.text);
        let (mut resolved, mut copied) = (String::new(), 0);
        for (place, word) in words.iter().enumerate() {
            let is_bound = ["BETWEEN", "AND"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(text_at(place.wrapping_sub(1))));
            let (constant, last) = match word.text.to_ascii_uppercase().as_str() {
                "CURRENT_DATE" => (format!("DATE '{date}'"), place),
                "DATE" if is_bound && !text_at(place + 1).starts_with('\'') => {
                    (format!("DATE '{date}'"), place)
                }
                "CURRENT_TIMESTAMP" => {
                    let has_precision =
                        text_at(place + 1) == "(" && text_at(place + 2).parse::<u8>().is_ok();
                    (
                        format!("TIMESTAMP '{}'", self.resolved),
                        place + if has_precision { 3 } else { 0 },
                    )
                }
                _ => continue,
            };
            resolved += text.get(copied..word.range.start).unwrap_or_default();
            resolved += &constant;
            copied = words.get(last).map_or(text.len(), |last| last.range.end);
        }
        resolved + &text[copied..]
    }
}

impl Level {
    pub fn condition(&self) -> Option<String> {
        Some(match self {
            Self::Unchecked(_) => return None,
            Self::Ranges { leftovers, .. } if leftovers.unmatched && leftovers.unknown => {
                return None;
            }
            Self::Ranges { value, ranges, leftovers } => {
                // Which partition a row is in does not matter, and would cost more to find.
                let ranges = ranges.iter().map(|it| Range { each: None, ..it.clone() }).collect();
                let whole = Self::Ranges { value: value.clone(), ranges, leftovers: *leftovers };
                format!("{whole} IS NOT NULL")
            }
            Self::Cases(text) => format!("{text} IS NOT NULL"),
            Self::Number(text) => {
                format!(
                    "COALESCE(CAST(({text}) AS INTEGER), 0) BETWEEN 1 AND {NUMBERED_PARTITIONS}"
                )
            }
        })
    }

    /// The text that may name columns.
    pub(super) fn text_mut(&mut self) -> &mut String {
        let (Self::Ranges { value: text, .. }
        | Self::Cases(text)
        | Self::Number(text)
        | Self::Unchecked(text)) = self;
        text
    }
}

impl fmt::Display for Partitioning {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels: Vec<_> = self.levels.iter().map(Level::to_string).collect();
        match levels.as_slice() {
            [only] => write!(out, "PARTITION BY {only}"),
            _ => write!(out, "PARTITION BY ({})", levels.join(", ")),
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, ranges, leftovers) = match self {
            Self::Ranges { value, ranges, leftovers } => (value, ranges, leftovers),
            Self::Cases(text) | Self::Number(text) | Self::Unchecked(text) => {
                return out.write_str(text);
            }
        };
        let range = |Range { start, end, each }: &Range| {
            let part = |word, text: &Option<String>| {
                text.as_ref().map_or(String::new(), |text| format!(" {word} {text}"))
            };
            format!("{start}{}{}", part("AND", end), part("EACH", each))
        };
        let rest = match (leftovers.unmatched, leftovers.unknown) {
            _ if leftovers.shared => ", NO RANGE OR UNKNOWN",
            (true, true) => ", NO RANGE, UNKNOWN",
            (true, false) => ", NO RANGE",
            (false, true) => ", UNKNOWN",
            (false, false) => "",
        };
        let ranges: Vec<_> = ranges.iter().map(range).collect();
        write!(out, "RANGE_N({value} BETWEEN {}{rest})", ranges.join(", "))
    }
}
