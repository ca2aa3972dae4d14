//! The reader's attributes that are Pintail's own.

use super::all_known;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::tpt::operator::Attributes;
use crate::record::{Codes, DateOrder, DecimalMark, Field, Format, Matching, Notation};

/// Each attribute, and the flag without which it would be passed over in silence.
const DEPENDENT: [(&str, &str); 9] = [
    ("Headings", "MatchByName"),
    ("DecimalMark", "ExactValues"),
    ("CurrencySign", "ExactValues"),
    ("DateOrder", "ExactValues"),
    ("FirstYear", "ExactValues"),
    ("NullText", "ExactValues"),
    ("QuotedNulls", "ExactValues"),
    ("SerialDates", "ExactValues"),
    ("RejectTotals", "ExactValues"),
];

/// `fields` is None if the schema comes from a table.
pub(super) fn check(
    attributes: &Attributes,
    format: Format,
    fields: Option<&[Field]>,
) -> Result<()> {
    for name in ["MatchByName", "BackslashEscapes", "BareQuotes", "ExactValues"] {
        let suits_names = ["MatchByName", "ExactValues"].contains(&name) && format.has_names();
        if attributes.flag(name) && format != Format::Delimited && !suits_names {
            let problem = attributes.invalid(name, format!("{name} is for delimited files"));
            return Err(problem.help("remove it, or set Format = 'Delimited'"));
        }
    }
    if format.has_names() && attributes.flag("TruncateColumnData") {
        let problem =
            attributes.invalid("TruncateColumnData", format!("a {format} field is never cut"));
        return Err(problem.help("remove it, and lengthen the column in the schema"));
    }
    for (name, flag) in DEPENDENT {
        if attributes.is_set(name) && !attributes.flag(flag) && !attributes.is_unknown(flag) {
            let problem = attributes.invalid(name, format!("{name} has no effect without {flag}"));
            return Err(problem.help(format!("add `{flag} = 'Yes'`")));
        }
    }
    if let Some(fields) = fields.filter(|_| all_known(attributes, &["CodeField", "Codes"])) {
        let at = |name| move |it: Diagnostic| it.or_label(attributes.span(name), "set here");
        matching(attributes).headings(fields).map_err(at("Headings"))?;
        codes(attributes)?.map(|it| it.place(fields)).transpose().map_err(at("CodeField"))?;
    }
    Ok(())
}

pub(super) fn matching(attributes: &Attributes) -> Matching {
    match attributes.choice("MatchByName") {
        None => Matching::Checked,
        Some("Yes") => Matching::ByHeading(texts(attributes, "Headings")),
        Some(_) => Matching::ByPosition,
    }
}

pub(super) fn notation(attributes: &Attributes) -> Option<Notation> {
    attributes.flag("ExactValues").then(|| Notation {
        decimal_mark: attributes.choice("DecimalMark").map(|mark| match mark {
            "," => DecimalMark::Comma,
            _ => DecimalMark::Point,
        }),
        currency: attributes.text("CurrencySign").map(String::from),
        date_order: attributes.choice("DateOrder").map(|order| match order {
            "DMY" => DateOrder::Dmy,
            "MDY" => DateOrder::Mdy,
            _ => DateOrder::Ymd,
        }),
        first_year: attributes.integer("FirstYear").and_then(|year| year.try_into().ok()),
        null_words: texts(attributes, "NullText"),
        quoted_nulls: attributes.flag("QuotedNulls"),
        serial_dates: attributes.flag("SerialDates"),
        refuses_totals: attributes.flag("RejectTotals"),
    })
}

pub(super) fn codes(attributes: &Attributes) -> Result<Option<Codes>> {
    let known = texts(attributes, "Codes");
    match attributes.text("CodeField") {
        None if known.is_empty() => Ok(None),
        None => Err(attributes.missing("CodeField")),
        Some(_) if known.is_empty() => Err(attributes.missing("Codes")),
        Some(field) => Ok(Some(Codes { field: field.into(), known })),
    }
}

fn texts(attributes: &Attributes, name: &str) -> Vec<String> {
    attributes.values(name).iter().map(|value| value.as_str().to_owned()).collect()
}
