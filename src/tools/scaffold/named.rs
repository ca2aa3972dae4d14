//! A sample in JSON Lines or Parquet, whose fields have names, and in Parquet types.

use indexmap::IndexMap;

use super::codes::NO_SAMPLE;
use super::profile::Column;
use super::sample::{Sample, text_fields};
use super::{Choices, OddRecords, StatedType, names};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{DecimalMark, Format, Matching, ReadOptions};
use crate::storage::FileReader;
use crate::value::DataType;

/// Teradata's most.
const MOST_COLUMNS: usize = 2048;

pub(super) struct Named {
    pub headings: Vec<String>,
    /// For each, whether JSON ever writes it as a string.
    has_strings: Vec<bool>,
}

/// Puts into `request` what the format settles.
pub(super) fn settle(sample: &mut Sample, choices: &mut Choices) -> Result<Named> {
    choices.odd_records = Some(OddRecords::Load);
    choices.decimal_mark = Some(DecimalMark::Point);
    let named = if sample.options.format == Format::Parquet {
        let columns = FileReader::default().parquet_columns(&sample.path)?;
        let (headings, types): (Vec<_>, Vec<DataType>) = columns.into_iter().unzip();
        sample.binary_columns = (0..types.len()).filter(|&at| types[at].is_bytes()).collect();
        let stated = names::columns(&headings).into_iter().zip(types);
        choices.types.splice(..0, stated.map(|(column, data)| StatedType { column, data }));
        Named { has_strings: vec![false; headings.len()], headings }
    } else {
        let mut keys: IndexMap<String, bool> = IndexMap::new();
        let options = ReadOptions { fields: text_fields(1), ..sample.options.clone() };
        sample.read(
            &options,
            |block| block.keys(),
            |_, found| {
                for (key, has_string) in found {
                    if keys.len() <= MOST_COLUMNS {
                        *keys.entry(key).or_default() |= has_string;
                    }
                }
            },
        )?;
        let (headings, has_strings) = keys.into_iter().unzip();
        Named { headings, has_strings }
    };
    let problem = match named.headings.len() {
        0 => "has no JSON object on a line of its own",
        1..=MOST_COLUMNS => {
            sample.options.matching = Matching::ByHeading(named.headings.clone());
            return Ok(named);
        }
        _ => "has more fields than a table can have",
    };
    Err(Diagnostic::error(&NO_SAMPLE, format!("{} {problem}", sample.path.display()))
        .help("give a file with one record on each line; `jq -c '.[]'` makes one of an array"))
}

impl Named {
    /// Digits in quotes are a code, and not a number.
    pub fn keep_strings(&self, columns: &mut [Column]) {
        for (column, has_strings) in columns.iter_mut().zip(&self.has_strings) {
            if *has_strings && !column.is_stated && column.data.is_numeric() {
                column.data = DataType::TEXT;
            }
        }
    }
}
