//! ExactValues: reads numbers and dates as files write them, and alters none.
//!
//! Teradata's conversions drop, round and guess, so a job that must not cannot use them.

mod numeral;
mod plain;
mod timing;

pub use numeral::Numeral;
use timing::Clock;
pub use timing::{Timing, serial_date};

use std::borrow::Cow;

use super::{DecimalMark, Notation};
use crate::value::calendar::{Civil, DAY, SECOND};
use crate::value::{Conversion, DataType, Decimal, Value};

/// Why a text is not a value of a type.
type Refusal = &'static str;

const TOO_LARGE: Refusal = "too large for its type";

/// Reads the values of one field.
#[derive(Debug)]
pub(super) struct Exact {
    pub data: DataType,
    pub notation: Notation,
    /// From text in Teradata's own form.
    pub conversion: Conversion,
}

impl Exact {
    #[inline]
    pub fn read(&self, text: &str) -> Result<Value<'static>, Refusal> {
        match self.read_plain(text) {
            Some(value) => Ok(value),
            None => self.read_any(text),
        }
    }

    fn read_any(&self, text: &str) -> Result<Value<'static>, Refusal> {
        self.read_narrow(text).or_else(|refusal| match narrowed(text) {
            Cow::Owned(narrow) => self.read_narrow(&narrow),
            Cow::Borrowed(_) => Err(refusal),
        })
    }

    fn read_narrow(&self, text: &str) -> Result<Value<'static>, Refusal> {
        let text = text.trim();
        if text.is_empty() || self.is_null_word(text) {
            Ok(Value::Null)
        } else if self.data.is_numeric() {
            self.number(self.numeral(text)?)
        } else if self.data.is_moment() {
            self.moment(text)
        } else {
            self.converted(text)
        }
    }

    #[inline]
    fn is_null_word(&self, text: &str) -> bool {
        self.notation.null_words.iter().any(|it| it.eq_ignore_ascii_case(text))
    }

    fn converted(&self, text: &str) -> Result<Value<'static>, Refusal> {
        match self.conversion.apply(text.into()) {
            Ok((value, None)) => Ok(value.into_owned()),
            Ok(_) => Err("its type would alter it"),
            Err(fault) => Err(fault.reason()),
        }
    }

    fn numeral(&self, text: &str) -> Result<Numeral, Refusal> {
        let read = |mark| Numeral::read(text, mark, self.notation.currency.as_deref());
        let Some(mark) = self.notation.decimal_mark else {
            return match read(DecimalMark::Point) {
                Ok(plain) if !plain.has_marks => Ok(plain),
                Ok(first) if read(DecimalMark::Comma).is_ok_and(|it| it.scale != first.scale) => {
                    Err("a number that reads in two ways, and no DecimalMark says which")
                }
                Ok(only) => Ok(only),
                Err(refusal) => read(DecimalMark::Comma).map_err(|_| refusal),
            };
        };
        read(mark).map_err(|refusal| match read(mark.other()) {
            Ok(_) => "a number with another decimal mark than DecimalMark",
            Err(_) => refusal,
        })
    }

    fn number(&self, numeral: Numeral) -> Result<Value<'static>, Refusal> {
        if self.data == DataType::Float {
            return numeral.float().map(Value::Float).ok_or("FLOAT does not hold all its digits");
        }
        if numeral.is_rounded() {
            return Err("a long number that lost its last digits, as in a spreadsheet");
        }
        let own_scale = numeral.scale.clamp(0, Decimal::MAX_DIGITS.into()) as u8;
        let (precision, scale) = self.data.digits().unwrap_or((Decimal::MAX_DIGITS, own_scale));
        let shift = i32::from(scale) - numeral.scale;
        let unscaled = match 10_i128.checked_pow(shift.unsigned_abs()) {
            _ if shift == 0 || numeral.unscaled == 0 => numeral.unscaled,
            unit if shift > 0 => {
                unit.and_then(|it| it.checked_mul(numeral.unscaled)).ok_or(TOO_LARGE)?
            }
            Some(unit) if numeral.unscaled % unit == 0 => numeral.unscaled / unit,
            _ if scale == 0 => return Err("not a whole number"),
            _ => return Err("has more decimals than its type"),
        };
        let integer = match self.data {
            DataType::ByteInt => i8::try_from(unscaled).map(i64::from),
            DataType::SmallInt => i16::try_from(unscaled).map(i64::from),
            DataType::Integer => i32::try_from(unscaled).map(i64::from),
            DataType::BigInt => i64::try_from(unscaled),
            _ if unscaled.unsigned_abs() >= 10_u128.pow(precision.into()) => return Err(TOO_LARGE),
            DataType::Number { scale: None, .. } => {
                return Ok(Value::Decimal(Decimal { unscaled, scale }.normalized()));
            }
            _ => return Ok(Value::Decimal(Decimal { unscaled, scale })),
        };
        integer.map(Value::Integer).map_err(|_| TOO_LARGE)
    }

    fn moment(&self, text: &str) -> Result<Value<'static>, Refusal> {
        let (malformed, precision, zoned) = match self.data {
            DataType::Time { precision, zoned } => ("not a valid time", precision, zoned),
            DataType::Timestamp { precision, zoned } => ("not a valid timestamp", precision, zoned),
            _ => ("not a valid date", 0, false),
        };
        let Some(timing) = Timing::read(text) else {
            return match (serial_date(text), &self.data) {
                (Some(days), DataType::Date) if self.notation.serial_dates => Ok(Value::Date(days)),
                (Some(_), DataType::Date) => Err("a spreadsheet's count of days needs SerialDates"),
                _ => Err(malformed),
            };
        };
        if timing.date.is_some() == matches!(self.data, DataType::Time { .. }) {
            return Err(malformed);
        }
        if timing.is_zero() {
            return Ok(Value::Null);
        }
        let Notation { date_order, first_year, .. } = self.notation;
        let days = timing.date.map(|date| date.days(date_order, first_year)).transpose()?;
        let Clock { microseconds, zone, .. } = timing.clock.unwrap_or_default();
        match (days, zone) {
            (Some(days), None) if self.data == DataType::Date && microseconds == 0 => {
                Ok(Value::Date(days))
            }
            _ if self.data == DataType::Date => Err("has a time of day, which a DATE lacks"),
            _ if microseconds % 10_i64.pow(6 - u32::from(precision.min(6))) != 0 => {
                Err("has more decimals in its seconds than its type")
            }
            (_, Some(zone)) if zoned => self.converted(&iso(days, microseconds, precision, zone)),
            (_, Some(_)) => Err("has a time zone, which its type lacks"),
            _ if zoned => Err("lacks the time zone that its type has"),
            (Some(days), None) => Ok(Value::Timestamp(i64::from(days) * DAY + microseconds)),
            (None, None) => Ok(Value::Time(microseconds)),
        }
    }
}

impl DecimalMark {
    pub const ALL: [Self; 2] = [Self::Point, Self::Comma];

    pub fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// `text` with ASCII in place of the full-width digits and marks of East Asian keyboards.
pub fn narrowed(text: &str) -> Cow<'_, str> {
    const SHIFT: u32 = '０' as u32 - '0' as u32;
    let is_wide = |it: char| ('！'..='：').contains(&it);
    if text.is_ascii() || !text.contains(is_wide) {
        return text.into();
    }
    let narrow =
        |it: char| if is_wide(it) { char::from((u32::from(it) - SHIFT) as u8) } else { it };
    text.chars().map(narrow).collect::<String>().into()
}

/// `zone` is in minutes east of UTC.
fn iso(days: Option<i32>, microseconds: i64, precision: u8, zone: i32) -> String {
    let date = days.map(Civil::from_days);
    let date = date.map(|it| format!("{:04}-{:02}-{:02} ", it.year, it.month, it.day));
    let seconds = microseconds / SECOND;
    let fraction = format!(".{:06}", microseconds % SECOND);
    format!(
        "{}{:02}:{:02}:{:02}{}{}{:02}:{:02}",
        date.unwrap_or_default(),
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60,
        if precision == 0 { "" } else { &fraction[..=usize::from(precision.min(6))] },
        if zone < 0 { '-' } else { '+' },
        zone.abs() / 60,
        zone.abs() % 60
    )
}
