//! The types that a column of text may turn out to have.
//!
//! The sniffer's own types will not do: it reads money as floating point, drops the zeros of a
//! code, and knows other date formats than the job will.

use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Result;
use crate::value::{Conversion, DataType, DateForm, Purpose, Settings, Type, VarDate};

#[derive(Debug)]
pub(super) enum Kind {
    Number(Notation),
    /// A date, a time or a timestamp that its type's FORMAT reads.
    Moment {
        value_type: Type,
        conversion: Conversion,
    },
    /// One with short years or without leading zeros, which only VARDATE reads.
    LooseMoment {
        data: DataType,
        format: String,
        vardate: VarDate,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// `-1234.5`
    Plain,
    /// `-1,234.5`, with or without a dollar sign
    Grouped,
    /// `-1.234,5`
    DecimalComma,
    /// `-1.2345E3`
    Scientific,
}

/// A whole part with a leading zero or a plus sign marks a code or a telephone number.
static NOTATIONS: LazyLock<[Option<Regex>; 4]> = LazyLock::new(|| {
    [
        r"^-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)$",
        r"^-?\$?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(,[0-9]{3})+)(\.[0-9]+)?$",
        r"^-?(0|[1-9][0-9]*|[1-9][0-9]{0,2}(\.[0-9]{3})+)(,[0-9]+)?$",
        r"^-?((0|[1-9][0-9]*)(\.[0-9]+)?|[0-9](\.[0-9]+[eE][-+]?|[eE][-+])[0-9]{1,2})$",
    ]
    .map(|pattern| Regex::new(pattern).ok())
});

const ISO_DATE: &str = "YYYY-MM-DD";
/// Any separator fits any other. Day-first comes first, and so is assumed where both fit.
const DATE_FORMATS: [&str; 5] =
    [ISO_DATE, "DD/MM/YYYY", "MM/DD/YYYY", "DD-MMM-YYYY", "MMMBDD,BYYYY"];
const SHORT_DATE_FORMATS: [&str; 3] = ["DD/MM/YY", "MM/DD/YY", "DD-MMM-YY"];
const CLOCKS: [&str; 5] = ["", "BHH:MI:SS", "BHH:MI", "BHH:MI:SSBT", "BHH:MIBT"];

impl Kind {
    /// In order of preference.
    pub fn all() -> Result<Vec<Kind>> {
        let notations =
            [Notation::Plain, Notation::Grouped, Notation::DecimalComma, Notation::Scientific];
        let mut kinds: Vec<_> = notations.into_iter().map(Kind::Number).collect();
        kinds.push(Kind::moment(DataType::Date, None)?);
        for (zoned, precision) in [(false, 0), (false, 6), (true, 0), (true, 6)] {
            kinds.push(Kind::moment(DataType::Timestamp { precision, zoned }, None)?);
            kinds.push(Kind::moment(DataType::Time { precision, zoned }, None)?);
        }
        for format in CLOCKS[2..].iter().map(|clock| clock[1..].to_owned()) {
            kinds.push(Kind::moment(DataType::Time { precision: 0, zoned: false }, Some(format))?);
        }
        let with_clocks = |date: &'static str| {
            CLOCKS.map(|clock| {
                let timestamp = DataType::Timestamp { precision: 0, zoned: false };
                (
                    if clock.is_empty() { DataType::Date } else { timestamp },
                    format!("{date}{clock}"),
                )
            })
        };
        for (data, format) in DATE_FORMATS.into_iter().flat_map(with_clocks) {
            kinds.push(Kind::moment(data, Some(format))?);
        }
        for (data, format) in
            DATE_FORMATS.into_iter().chain(SHORT_DATE_FORMATS).flat_map(with_clocks)
        {
            let vardate = VarDate::new(&format, iso_format(&data))?;
            kinds.push(Kind::LooseMoment { data, format, vardate });
        }
        Ok(kinds)
    }

    fn moment(data: DataType, format: Option<String>) -> Result<Kind> {
        let value_type = Type { format, ..data.into() };
        let settings = Settings { date_form: DateForm::Ansi, ..Settings::default() };
        let conversion =
            Conversion::new(&DataType::TEXT.into(), &value_type, Purpose::Store, &settings)?;
        Ok(Kind::Moment { value_type, conversion })
    }

    /// Whether `text` is of this kind, with nothing lost.
    pub fn fits(&self, text: &str) -> bool {
        match self {
            Kind::Number(notation) => {
                NOTATIONS[*notation as usize].as_ref().is_some_and(|pattern| pattern.is_match(text))
            }
            Kind::Moment { value_type, conversion } => {
                let drops_zone = has_zone(text)
                    && !matches!(
                        value_type.data,
                        DataType::Time { zoned: true, .. }
                            | DataType::Timestamp { zoned: true, .. }
                    );
                !drops_zone && matches!(conversion.apply(text.into()), Ok((_, None)))
            }
            Kind::LooseMoment { format, vardate, .. } => {
                // Else `1.2.3` and `10.0.1` would be dates.
                let year = if format.contains("YYYY") { 4 } else { 2 };
                text.split(|it: char| !it.is_ascii_digit()).any(|digits| digits.len() == year)
                    && vardate.rewrite(text, &mut String::new()).is_ok()
            }
        }
    }

    /// The format in which the file has a date, unless that is ISO's.
    pub fn format(&self) -> Option<&str> {
        match self {
            Kind::Number(_) => None,
            Kind::Moment { value_type, .. } => value_type.format.as_deref(),
            Kind::LooseMoment { format, .. } => Some(format),
        }
    }
}

pub(super) fn iso_format(data: &DataType) -> &'static str {
    if *data == DataType::Date { ISO_DATE } else { "YYYY-MM-DDBHH:MI:SS" }
}

fn has_zone(text: &str) -> bool {
    text.split_once(':').is_some_and(|(_, after_hour)| after_hour.contains(['+', '-', 'Z', 'z']))
}
