//! Data types and their attributes.

use std::ops::RangeInclusive;

use super::literal::text;
use super::{Builder, Pair, Parts, disagreement, first};
use crate::diagnostic::Result;
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{TypePhrase, UsingField};
use crate::value::{DataType, IntervalType, IntervalUnit};

const LONGEST_STRING: u32 = 64_000;
const LONGEST_OBJECT: u32 = 2_097_088_000;
const MOST_DIGITS: u8 = 38;
const MOST_FRACTION_DIGITS: u8 = 6;

impl Builder<'_> {
    /// The data type and attributes directly inside `pair`, in any order.
    pub fn type_phrase(&self, pair: &Pair) -> Result<TypePhrase> {
        if let Some(second) = pair.all(Rule::data_type).nth(1) {
            return Err(self.mistake(&second, "a second data type", "keep one, or add a comma"));
        }
        let mut phrase = TypePhrase {
            data: pair.optional(Rule::data_type, |data| self.data_type(data))?,
            span: self.span(pair),
            ..TypePhrase::default()
        };
        for attribute in pair.all(Rule::type_attribute) {
            let string = attribute.find(Rule::text).as_ref().map(text);
            match first(attribute.children())?.as_rule() {
                Rule::kw_format => phrase.format = string,
                Rule::kw_title => phrase.title = string,
                Rule::kw_named => phrase.named = Some(self.name_in(&attribute)?),
                Rule::kw_not => phrase.case_specific = Some(false),
                Rule::kw_casespecific | Rule::kw_cs => phrase.case_specific = Some(true),
                Rule::kw_uppercase | Rule::kw_uc => phrase.uppercase = true,
                Rule::kw_character | Rule::kw_char => {
                    phrase.latin = Some(self.is_latin(&attribute.child(Rule::word)?)?);
                }
                _ => {}
            }
        }
        Ok(phrase)
    }

    pub fn using_field(&self, pair: &Pair) -> Result<UsingField> {
        let phrase = match pair.find(Rule::conversion) {
            Some(conversion) => self.type_phrase(&conversion.child(Rule::type_phrase)?)?,
            None => self.type_phrase(pair)?,
        };
        let untyped = || self.mistake(pair, "this field has no data type", "give it one");
        let value_type = phrase.applied_to(&phrase.data.clone().ok_or_else(untyped)?.into());
        Ok(UsingField { name: self.name_in(pair)?, value_type, by_name: pair.has(Rule::by_name) })
    }

    fn is_latin(&self, set: &Pair) -> Result<bool> {
        match set.as_str().to_ascii_uppercase().as_str() {
            "LATIN" => Ok(true),
            "UNICODE" | "GRAPHIC" | "KANJISJIS" | "KANJI1" => Ok(false),
            _ => {
                Err(self.mistake(set, "this is no server character set", "write LATIN or UNICODE"))
            }
        }
    }

    fn data_type(&self, pair: &Pair) -> Result<DataType> {
        if let Some(units) = pair.find(Rule::interval_units) {
            return Ok(DataType::Interval(self.interval_type(&units)?));
        }
        match self.plain_type(&pair.child(Rule::plain_type)?)? {
            plain if !pair.has(Rule::kw_period) => Ok(plain),
            bound @ (DataType::Date | DataType::Time { .. } | DataType::Timestamp { .. }) => {
                Ok(DataType::Period(Box::new(bound)))
            }
            _ => Err(self.mistake(
                pair,
                "a period of this type does not exist",
                "use DATE, TIME or TIMESTAMP",
            )),
        }
    }

    fn plain_type(&self, pair: &Pair) -> Result<DataType> {
        let written = pair.child(Rule::type_name)?.as_str().to_ascii_uppercase();
        let name = written.split_whitespace().collect::<Vec<_>>().join(" ");
        let length = |most| pair.optional(Rule::size, |size| self.length(size, most));
        let stated_length = || match length(LONGEST_STRING)? {
            None => {
                Err(self.mistake(pair, format!("{name} needs a length"), "give it in parentheses"))
            }
            length => Ok(length),
        };
        let digits = || pair.optional(Rule::size, |size| self.within(size, 1..=MOST_DIGITS));
        let scale = |most| pair.optional(Rule::number, |scale| self.within(scale, 0..=most));
        let fraction = || -> Result<u8> {
            let stated = pair.optional(Rule::size, |size| self.fraction_digits(size))?;
            Ok(stated.unwrap_or(MOST_FRACTION_DIGITS))
        };
        let zoned = pair.has(Rule::kw_zone);
        let data = match name.as_str() {
            "BYTEINT" => DataType::ByteInt,
            "SMALLINT" => DataType::SmallInt,
            "INTEGER" | "INT" => DataType::Integer,
            "BIGINT" => DataType::BigInt,
            "FLOAT" | "REAL" | "DOUBLE PRECISION" => DataType::Float,
            "DECIMAL" | "DEC" | "NUMERIC" => {
                let precision = digits()?.unwrap_or(5);
                DataType::Decimal { precision, scale: scale(precision)?.unwrap_or(0) }
            }
            "NUMBER" => {
                let precision = digits()?.unwrap_or(MOST_DIGITS);
                DataType::Number { precision, scale: scale(precision)?.or(digits()?.map(|_| 0)) }
            }
            "CHAR" | "CHARACTER" | "GRAPHIC" => {
                DataType::Char { length: length(LONGEST_STRING)?.unwrap_or(1) }
            }
            "VARCHAR" | "CHAR VARYING" | "CHARACTER VARYING" | "VARGRAPHIC" => {
                DataType::VarChar { length: stated_length()? }
            }
            "LONG VARCHAR" | "LONG VARGRAPHIC" => {
                DataType::VarChar { length: Some(LONGEST_STRING) }
            }
            "CLOB" | "CHARACTER LARGE OBJECT" => DataType::Clob { length: length(LONGEST_OBJECT)? },
            "JSON" => DataType::Json,
            "XML" => DataType::Xml,
            "BYTE" => DataType::Byte { length: length(LONGEST_STRING)?.unwrap_or(1) },
            "VARBYTE" => DataType::VarByte { length: stated_length()? },
            "BLOB" | "BINARY LARGE OBJECT" => DataType::Blob { length: length(LONGEST_OBJECT)? },
            "DATE" => DataType::Date,
            "TIME" => DataType::Time { precision: fraction()?, zoned },
            "TIMESTAMP" => DataType::Timestamp { precision: fraction()?, zoned },
            _ => return Err(disagreement()),
        };

        let sized = !(name.ends_with("INT") || name == "INTEGER" || data == DataType::Date);
        let fits = (sized || !pair.has(Rule::lparen))
            && (matches!(data, DataType::Decimal { .. } | DataType::Number { .. })
                || !pair.has(Rule::comma))
            && (matches!(data, DataType::Number { .. }) || !pair.has(Rule::star))
            && (matches!(data, DataType::Time { .. } | DataType::Timestamp { .. }) || !zoned);
        if !fits {
            return Err(self.mistake(
                pair,
                format!("{name} does not take this"),
                "remove what follows the type's name",
            ));
        }
        Ok(data)
    }

    pub(super) fn interval_type(&self, pair: &Pair) -> Result<IntervalType> {
        let (start, end) = (first(pair.children())?, first(pair.children().rev())?);
        let (leading, trailing) = (unit(&start)?, unit(&end)?);
        let ranged = pair.has(Rule::kw_to);
        if ranged
            && (leading >= trailing
                || leading <= IntervalUnit::Month && trailing > IntervalUnit::Month)
        {
            let help = "write YEAR TO MONTH, or a range within DAY TO SECOND";
            return Err(self.mistake(pair, "no interval has these units", help));
        }
        let precision = start.optional(Rule::number, |digits| self.within(digits, 1..=4))?;
        let fraction = match end.all(Rule::number).nth(usize::from(!ranged)) {
            _ if trailing != IntervalUnit::Second => 0,
            Some(digits) => self.fraction_digits(&digits)?,
            None => MOST_FRACTION_DIGITS,
        };
        Ok(IntervalType { leading, trailing, precision: precision.unwrap_or(2), fraction })
    }

    pub(super) fn fraction_digits(&self, pair: &Pair) -> Result<u8> {
        self.within(pair, 0..=MOST_FRACTION_DIGITS)
    }

    fn within(&self, pair: &Pair, range: RangeInclusive<u8>) -> Result<u8> {
        pair.as_str().parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let help = format!("write a number from {} to {}", range.start(), range.end());
            self.mistake(pair, "this number of digits is out of range", &help)
        })
    }

    fn length(&self, pair: &Pair, most: u32) -> Result<u32> {
        let written = pair.as_str().to_ascii_uppercase();
        let digits = written.trim_end_matches(['K', 'M', 'G']);
        let unit = match &written[digits.len()..] {
            "K" => 1 << 10,
            "M" => 1 << 20,
            "G" => 1 << 30,
            _ => 1,
        };
        let length =
            digits.trim_end().parse::<u32>().ok().and_then(|count| count.checked_mul(unit));
        length.filter(|length| (1..=most).contains(length)).ok_or_else(|| {
            self.mistake(
                pair,
                "this length is out of range",
                &format!("write one from 1 to {most}"),
            )
        })
    }
}

fn unit(pair: &Pair) -> Result<IntervalUnit> {
    Ok(match pair.child(Rule::time_unit)?.as_str().to_ascii_uppercase().as_str() {
        "YEAR" => IntervalUnit::Year,
        "MONTH" => IntervalUnit::Month,
        "DAY" => IntervalUnit::Day,
        "HOUR" => IntervalUnit::Hour,
        "MINUTE" => IntervalUnit::Minute,
        _ => IntervalUnit::Second,
    })
}
