//! Reads the whole file as the job will, and gives each column a type that holds all its values.

use std::collections::BTreeSet;

use super::codes::DOUBTFUL_COLUMN;
use super::evidence::Numbers;
use super::notation::{self, Witness};
use super::remark::Remark;
use super::sample::{Sample, text_fields};
use super::survey::Survey;
use super::{Choices, names};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{DateOrder, Matching, Notation};
use crate::value::{DataType, Decimal};

pub(super) struct Column {
    pub name: String,
    pub heading: String,
    pub data: DataType,
    /// Whether `--type` gave it.
    pub is_stated: bool,
    pub remark: Option<Remark>,
    /// Its first few distinct values.
    pub values: BTreeSet<String>,
}

impl Column {
    pub fn doubt(&self) -> Option<Diagnostic> {
        let remark = self.remark.as_ref().filter(|remark| remark.is_doubt())?;
        let message = format!("the column `{}` is text, since {remark}", self.name);
        let help = format!("`--type {}=TYPE` gives it a type, and sets misfits aside", self.name);
        Some(Diagnostic::warning(&DOUBTFUL_COLUMN, message).help(help))
    }
}

/// A type, or why the column is text.
type Judged = std::result::Result<DataType, Option<Remark>>;

/// Also sets the notation in which the job reads their values.
pub(super) fn columns(
    sample: &mut Sample,
    choices: &Choices,
    headings: &[String],
) -> Result<Vec<Column>> {
    sample.options.fields = text_fields(headings.len());
    for &at in &sample.binary_columns {
        sample.options.fields[at].value_type = DataType::Blob { length: None }.into();
    }
    let (survey, mut width) = (Survey::of(sample, choices)?, headings.len());
    // A delimiter that ends every line, the header too, starts no column.
    if let Matching::ByHeading(wanted) = &mut sample.options.matching {
        let is_column = |&at: &usize| !headings[at].is_empty() || survey.is_used(at);
        wanted.truncate((0..headings.len()).rfind(is_column).map_or(1, |last| last + 1));
        width = wanted.len();
    }

    let names = names::columns(&headings[..width]);
    let position = |flag, name: &String| names::position(&names, headings, flag, name);
    let mut stated = vec![None; names.len()];
    for it in &choices.types {
        stated[position("--type", &it.column)?] = Some(&it.data);
    }
    if let Some(name) = &choices.operation {
        stated[position("--operation", name)?] = Some(&DataType::TEXT);
    }
    let is_stated: Vec<_> = stated.iter().map(Option::is_some).collect();
    let evidence = survey.evidence(choices, &is_stated)?;
    let key = choices.key.iter().map(|name| position("--key", name)).collect::<Result<Vec<_>>>()?;
    let witness =
        |at: usize| Witness { name: &names[at], evidence: &evidence[at], stated: stated[at] };
    let witnesses: Vec<_> = (0..names.len()).map(witness).collect();
    let mut notation = notation::of(&witnesses, choices, &sample.options)?;
    // `--date-order` speaks of what looks like a code only if it can speak of nothing else.
    let takes_codes = choices.date_order.is_some()
        && evidence.iter().all(|it| it.timings.unordered.is_none() || it.timings.is_like_code);

    let mut null_words = BTreeSet::new();
    let mut columns = Vec::new();
    for (at, witness) in witnesses.iter().enumerate() {
        let judged = match witness.stated {
            Some(data) => Ok(data.clone()),
            None => judge(witness, &notation, key.contains(&at), takes_codes),
        };
        if judged.as_ref().is_ok_and(|data| !data.is_text()) {
            null_words.extend(witness.evidence.null_words.iter().map(|&word| word.to_owned()));
        }
        columns.push(Column {
            name: witness.name.into(),
            heading: headings[at].clone(),
            data: judged.clone().unwrap_or(DataType::TEXT),
            is_stated: witness.stated.is_some(),
            remark: judged.err().flatten(),
            values: witness.evidence.values.clone(),
        });
    }
    null_words.extend(sample.options.exact.take().into_iter().flat_map(|it| it.null_words));
    notation.null_words = null_words.into_iter().collect();
    sample.options.exact = Some(notation);
    Ok(columns)
}

fn judge(column: &Witness<'_>, notation: &Notation, is_key: bool, takes_codes: bool) -> Judged {
    let evidence = column.evidence;
    let (marks, orders) = (column.marks(), column.orders());
    if let Some(&first) = marks.first() {
        let mark = notation.decimal_mark.unwrap_or(first);
        let is_priced_alike =
            evidence.currencies.iter().all(|&it| notation.currency.as_deref() == Some(it));
        let numbers = evidence.numbers[mark as usize];
        return match marks.contains(&mark) && is_priced_alike {
            true if is_key && numbers.has_fraction => Err(Some(Remark::FractionInKey)),
            true => number_type(numbers).ok_or(Some(Remark::TooManyDigits)),
            false => Err(Some(Remark::MixedNotation)),
        };
    }
    if !orders.is_empty() {
        return moment_type(column, &orders, notation.date_order, takes_codes);
    }
    let numbers = evidence.numbers.iter().map(|it| it.count).max().unwrap_or(0);
    let dates = evidence.timings.valid.into_iter().max().unwrap_or(0);
    Err(match &evidence.misfit {
        _ if !evidence.is_used => Some(Remark::NoValue),
        _ if evidence.count == 0 => None,
        _ if numbers + evidence.leading_zeros == evidence.count => Some(Remark::Codes),
        None => Some(Remark::MixedNotation),
        Some(misfit) if 4 * numbers.max(dates) >= 3 * evidence.count => {
            Some(Remark::Misfit(misfit.clone()))
        }
        Some(_) => None,
    })
}

/// With room for larger numbers than were seen.
fn number_type(numbers: Numbers) -> Option<DataType> {
    if numbers.has_exponent && numbers.has_fraction && !numbers.exceeds_float {
        return Some(DataType::Float);
    }
    let scale = if numbers.has_fraction { numbers.scale } else { 0 };
    let scale = u8::try_from(scale).ok().filter(|_| !numbers.has_rounded)?;
    match (numbers.whole_digits + u32::from(scale), scale) {
        (..=19, 0) if !numbers.exceeds_bigint => Some(DataType::BigInt),
        (..=15, ..=6) => Some(DataType::Decimal { precision: 18, scale }),
        (..=38, _) => Some(DataType::Decimal { precision: Decimal::MAX_DIGITS, scale }),
        _ => None,
    }
}

fn moment_type(
    column: &Witness<'_>,
    orders: &[DateOrder],
    file_order: Option<DateOrder>,
    takes_codes: bool,
) -> Judged {
    let timings = &column.evidence.timings;
    let order = if timings.unordered.is_some() { file_order } else { orders.first().copied() };
    if timings.is_like_score || timings.is_like_code && !timings.has_short_year {
        return Err(None);
    }
    if timings.is_like_code && !takes_codes || order.is_none_or(|it| column.has_far_year(it)) {
        return Err(Some(Remark::ShortYears));
    }
    let count = column.evidence.count - timings.zeros;
    let is_all_or_none = |some: u64| some == 0 || some == count;
    if !order.is_some_and(|it| orders.contains(&it))
        || !is_all_or_none(timings.zones)
        || !is_all_or_none(timings.dates)
        || timings.zeros > 0 && timings.dates < count
    {
        return Err(Some(Remark::MixedNotation));
    }
    let (precision, zoned) = (if timings.has_fraction { 6 } else { 0 }, timings.zones > 0);
    Ok(match (timings.dates, timings.clocks) {
        // All were zeros, so it may get dates or timestamps.
        (0, 0) => return Err(None),
        (_, 0) => DataType::Date,
        (0, _) => DataType::Time { precision, zoned },
        _ => DataType::Timestamp { precision, zoned },
    })
}
