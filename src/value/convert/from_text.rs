//! Text into dates, times, bytes and booleans, and the FORMAT by which text is read.

use super::Purpose;
use crate::diagnostic::Result;
use crate::value::fault::ValueResult;
use crate::value::format::{MomentFormat, NumberFormat, Years, read_iso};
use crate::value::numeral::Style;
use crate::value::{DataType, DateForm, Fault, Settings, TextRule, Type, Value, Zone};

/// The FORMATs that may say how to read text, the weightier first.
///
/// A cast's own FORMAT outweighs one that the text carries, which outweighs a column's.
fn formats<'a>(from: &'a Type, to: &'a Type, purpose: Purpose) -> impl Iterator<Item = &'a str> {
    let [first, second] = if purpose.is_explicit() { [to, from] } else { [from, to] };
    first.format.as_deref().into_iter().chain(second.format.as_deref())
}

pub(super) fn number_style(from: &Type, to: &Type, purpose: Purpose) -> Style {
    formats(from, to, purpose)
        .find_map(|format| NumberFormat::new(format, &to.data).ok())
        .map_or_else(Style::default, |format| format.style())
}

/// Reads a date, a time or a timestamp by its FORMAT, or else in ISO form.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct MomentReader {
    pub data: DataType,
    format: Option<MomentFormat>,
    /// False if the format takes ISO text for something else, as `YYYY-DD-MM` does.
    pub takes_iso: bool,
    /// In a comparison, a date stands for its midnight.
    takes_date: bool,
    years: Years,
    zone: Zone,
}

impl MomentReader {
    pub fn new(from: &Type, to: &Type, purpose: Purpose, settings: &Settings) -> Result<Self> {
        let data = to.data.clone();
        let mut format = formats(from, to, purpose).find_map(|f| MomentFormat::new(f, &data).ok());
        if format.is_none() && data == DataType::Date && settings.date_form == DateForm::Integer {
            format = Some(MomentFormat::new(INTEGER_DATE_FORMAT, &data)?);
        }
        let years = Years::from(settings);
        // Other DuckDB clients keep an instant in a plain TIMESTAMP as UTC.
        let foreign =
            to.rule == TextRule::Exact && matches!(purpose, Purpose::Store | Purpose::Compare);
        let zone = if foreign && !data.is_zoned() { Zone::UTC } else { settings.zone_for(&data) };
        let sample = match data {
            DataType::Date => "2001-02-03",
            DataType::Time { .. } => "04:05:06",
            _ => "2001-02-03 04:05:06",
        };
        let by_format =
            format.as_ref().and_then(|format| format.read(sample)?.value(&data, years, &zone));
        let as_iso = read_iso(sample, &data).and_then(|reading| reading.value(&data, years, &zone));
        // Teradata goes by the FORMAT alone, except for that of a column under ansiDate or of a time.
        let is_binding = purpose.is_explicit() && to.format.is_some()
            || data == DataType::Date && settings.date_form == DateForm::Integer;
        let takes_iso = match by_format {
            None => !(settings.as_teradata && is_binding && format.is_some()),
            read => read == as_iso,
        };
        let takes_date = purpose == Purpose::Implicit && matches!(data, DataType::Timestamp { .. });
        Ok(Self { data, format, takes_iso, takes_date, years, zone })
    }

    pub fn read(&self, text: &str) -> ValueResult<Value<'static>> {
        let text = text.trim_matches(' ');
        let (data, years, zone) = (&self.data, self.years, &self.zone);
        let as_iso = || read_iso(text, data).filter(|_| self.takes_iso)?.value(data, years, zone);
        let by_format = || self.format.as_ref()?.read(text)?.value(data, years, zone);
        let as_date = || {
            read_iso(text, &DataType::Date).filter(|_| self.takes_date)?.value(data, years, zone)
        };
        as_iso().or_else(by_format).or_else(as_date).ok_or(match data {
            DataType::Date => Fault::BadDate,
            DataType::Time { .. } => Fault::BadTime,
            _ => Fault::BadTimestamp,
        })
    }
}

/// The format of a date without a FORMAT, under DateForm integerDate.
pub(super) const INTEGER_DATE_FORMAT: &str = "YY/MM/DD";

/// The bytes that pairs of hexadecimal digits spell.
pub(super) fn parse_hexadecimal(text: &str) -> Option<Vec<u8>> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    let (pairs, []) = text.trim_matches(' ').as_bytes().as_chunks() else { return None };
    pairs.iter().map(|[high, low]| Some((digit(high)? * 16 + digit(low)?) as u8)).collect()
}

/// The words that DuckDB takes for a BOOLEAN, and the numbers 1 and 0.
pub(super) fn boolean(value: &Value<'_>) -> Result<bool, Fault> {
    let is = |words: [&str; 5], number: f64| match value {
        Value::Text(text) => words.iter().any(|w| text.trim_matches(' ').eq_ignore_ascii_case(w)),
        other => other.as_float() == Some(number),
    };
    match (is(["true", "t", "yes", "y", "1"], 1.0), is(["false", "f", "no", "n", "0"], 0.0)) {
        (false, false) => Err(Fault::BadBoolean),
        (truth, _) => Ok(truth),
    }
}
