//! The decimal mark, the currency and the order of dates: one of each for the whole file.

use super::Choices;
use super::codes::{question, shown};
use super::evidence::{Evidence, first_year};
use crate::diagnostic::Result;
use crate::record::{DateOrder, DecimalMark, Notation, ReadOptions};
use crate::value::DataType;

/// A column, as far as the notation goes.
pub(super) struct Witness<'a> {
    pub name: &'a str,
    pub evidence: &'a Evidence,
    pub stated: Option<&'a DataType>,
}

impl Witness<'_> {
    /// The choices under which all its values fit. Most will do, if the user states such a type.
    fn fitting<T>(
        &self,
        choices: impl IntoIterator<Item = T>,
        counts: &[u64],
        is_of_kind: fn(&DataType) -> bool,
    ) -> Vec<T> {
        let needed = match self.stated {
            None => self.evidence.count,
            Some(data) if is_of_kind(data) => counts.iter().copied().max().unwrap_or(0),
            Some(_) => 0,
        };
        let fits = |(choice, &count): (T, &u64)| (count == needed && count > 0).then_some(choice);
        choices.into_iter().zip(counts).filter_map(fits).collect()
    }

    pub fn marks(&self) -> Vec<DecimalMark> {
        let is_code = |at: usize| self.evidence.numbers[at].like_codes == self.evidence.count;
        let count = |at| {
            if is_code(at) && self.stated.is_none() { 0 } else { self.evidence.numbers[at].count }
        };
        self.fitting(DecimalMark::ALL, &[count(0), count(1)], DataType::is_numeric)
    }

    pub fn orders(&self) -> Vec<DateOrder> {
        self.fitting(DateOrder::ALL, &self.evidence.timings.valid, DataType::is_moment)
    }

    pub fn has_far_year(&self, order: DateOrder) -> bool {
        self.stated.is_none() && self.evidence.timings.has_far_year[order as usize]
    }
}

pub(super) fn of(
    columns: &[Witness<'_>],
    choices: &Choices,
    options: &ReadOptions,
) -> Result<Notation> {
    let numeric = columns.iter().filter(|column| !column.marks().is_empty());
    let has_short_year = columns.iter().any(|column| column.evidence.timings.has_short_year);
    Ok(Notation {
        decimal_mark: match choices.decimal_mark {
            None => decimal_mark(columns, &options.dialect.delimiter)?,
            stated => stated,
        },
        currency: numeric.flat_map(|it| it.evidence.currencies.first()).next().map(|&it| it.into()),
        date_order: match choices.date_order {
            None => date_order(columns)?,
            stated => stated,
        },
        first_year: has_short_year.then(|| first_year(choices.year)),
        null_words: Vec::new(),
        serial_dates: serial_dates(columns)?,
        ..options.exact.clone().unwrap_or_default()
    })
}

/// Whether a column of dates has a spreadsheet's numbers for them.
fn serial_dates(columns: &[Witness<'_>]) -> Result<bool> {
    const ANYWHERE: [&str; 4] = ["date", "datum", "fecha", "dob"];
    const LAST: [&str; 9] =
        ["day", "dt", "on", "at", "since", "created", "updated", "modified", "joined"];
    let is_open = |it: &&Witness<'_>| {
        let mut words = it.name.trim_end_matches('_').split('_');
        it.stated.is_none()
            && it.evidence.count > 0
            && it.evidence.serials == it.evidence.count
            && (words.clone().any(|word| ANYWHERE.contains(&word))
                || words.next_back().is_some_and(|word| LAST.contains(&word)))
    };
    if let Some(Witness { name, .. }) = columns.iter().find(is_open) {
        return Err(question(
            format!("the numbers in the column `{name}` may be a spreadsheet's dates"),
            format!(
                "pass `--type {name}=DATE` if 45292 is 1 January 2024, or `--type {name}=BIGINT`"
            ),
        ));
    }
    Ok(columns.iter().any(|it| it.stated == Some(&DataType::Date) && it.evidence.serials > 0))
}

/// None if no number needs one, or if each shows its own.
fn decimal_mark(columns: &[Witness<'_>], delimiter: &str) -> Result<Option<DecimalMark>> {
    let is_proved = |mark: &DecimalMark| columns.iter().any(|column| column.marks() == [*mark]);
    let proved: Vec<_> = DecimalMark::ALL.into_iter().filter(is_proved).collect();
    let numeric = columns.iter().filter(|column| !column.marks().is_empty());
    let mut open = numeric.filter_map(|it| Some((it, it.evidence.two_way_number.as_deref()?)));
    // Those who write a decimal comma part their fields with something else, and nobody counts
    // dollars or pounds in thousandths.
    let has_point = |(column, value): (&Witness<'_>, &str)| match value.contains('.') {
        true => delimiter == ",",
        false => ["$", "£"].iter().any(|sign| column.evidence.currencies.contains(sign)),
    };
    match (&proved[..], open.clone().next()) {
        (&[only], _) => Ok(Some(only)),
        (_, None) => Ok(None),
        ([], _) if open.any(has_point) => Ok(Some(DecimalMark::Point)),
        (_, Some((column, value))) => Err(question(
            format!(
                "{} in the column `{}` may have decimals or thousands",
                shown(value),
                column.name
            ),
            "pass `--decimal point` for numbers like 1,234.5, or `--decimal comma` for 1.234,5",
        )),
    }
}

/// None if every date shows its own.
fn date_order(columns: &[Witness<'_>]) -> Result<Option<DateOrder>> {
    let open = columns.iter().filter(|column| {
        (column.stated.is_some() || !column.evidence.timings.is_like_code)
            && column.orders().into_iter().any(|order| !column.has_far_year(order))
    });
    let open: Vec<_> =
        open.filter_map(|it| Some((it, it.evidence.timings.unordered.as_deref()?))).collect();
    let Some((column, value)) = open.first() else { return Ok(None) };
    let fits_all = |order: &DateOrder| open.iter().all(|(it, _)| it.orders().contains(order));
    let mut orders: Vec<_> = DateOrder::ALL.into_iter().filter(fits_all).collect();
    let problem = match orders[..] {
        [only] => return Ok(Some(only)),
        [] => {
            orders = vec![DateOrder::Dmy, DateOrder::Mdy];
            "the columns of dates differ in their order; those in the other one will be text".into()
        }
        _ => format!("{} in the column `{}` may be more than one date", shown(value), column.name),
    };
    let option = |order: &DateOrder| format!("`--date-order {}`", order.name().to_lowercase());
    let options: Vec<_> = orders.iter().map(option).collect();
    Err(question(problem, format!("pass {}", options.join(" or "))))
}
