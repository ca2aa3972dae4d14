//! Numbers as text: what Teradata reads as one, and how it fits a numeric type.

use std::ops::RangeInclusive;

use super::decimal::{Digits, Rounding, limit};
use super::fault::ValueResult;
use super::{Alteration, DataType, Decimal, Fault, Value};

/// What a FORMAT adds to the usual reading of a number.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Style {
    /// The digits after a `V`, which are the fraction of a text that has no point.
    pub implied_scale: u8,
    /// The last digit may carry the sign, as `S` says.
    pub zoned: bool,
    /// A currency sign other than `$`.
    pub currency: Option<char>,
    /// A `B` stands among the digits.
    pub inner_blanks: bool,
    /// A comma may stand anywhere before the point, as on Teradata.
    pub any_commas: bool,
}

/// The last digit of a zoned number, from 0 to 9, when it is positive and when it is negative.
pub(super) const ZONED_DIGITS: [&[u8; 10]; 2] = [b"{ABCDEFGHI", b"}JKLMNOPQR"];

/// Reads a number, with the blanks, signs, currency and separators that Teradata allows.
pub(super) fn read(text: &str, style: Style) -> ValueResult<Digits> {
    let is_sign = |character| matches!(character, '+' | '-');
    let is_currency = |character| character == '$' || Some(character) == style.currency;
    let mut digits = Digits::default();
    let mut rest = text.trim_matches(' ');
    let (mut signed, mut priced, mut dropped) = (false, false, false);
    while let Some(first) = rest.chars().next() {
        if is_sign(first) && !signed {
            (signed, digits.negative) = (true, first == '-');
        } else if is_currency(first) && !priced {
            priced = true;
        } else {
            break;
        }
        rest = rest[first.len_utf8()..].trim_start_matches(' ');
    }
    let mut zoned_digit = None;
    while let Some(last) = rest.chars().next_back() {
        if is_sign(last) && !signed {
            (signed, digits.negative) = (true, last == '-');
        } else if is_currency(last) && !priced {
            priced = true;
        } else if last == '%' && !dropped {
            dropped = true;
        } else if let Some((negative, digit)) = unzone(last).filter(|_| style.zoned && !signed) {
            (signed, digits.negative, zoned_digit) = (true, negative, Some(b'0' + digit));
        } else {
            break;
        }
        rest = rest[..rest.len() - last.len_utf8()].trim_end_matches(' ');
    }
    let (mantissa, exponent) = match rest.split_once(['E', 'e']) {
        Some((mantissa, exponent)) => (mantissa, Some(read_exponent(exponent)?)),
        None => (rest, None),
    };
    let (whole, fraction) = match mantissa.split_once('.') {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (mantissa, None),
    };
    let plain = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let mut has_stray_comma = false;
    let valid_whole = if plain(whole) {
        true
    } else if whole.contains(',') {
        has_stray_comma = !grouped_by_thousands(whole);
        !has_stray_comma || style.any_commas && whole.split(',').all(plain)
    } else if style.inner_blanks && whole.split(' ').all(plain) {
        true
    } else {
        dropped = true;
        let mut parts = whole.split(['-', '/', ':']);
        fraction.is_none() && exponent.is_none() && parts.all(|p| !p.is_empty() && plain(p))
    };
    if !valid_whole || !fraction.is_none_or(plain) {
        return Err(Fault::BadNumber);
    }

    let mut count = 0_i32;
    for byte in mantissa.bytes().chain(zoned_digit).filter(u8::is_ascii_digit) {
        digits.push_fraction(byte - b'0');
        count = count.saturating_add(1);
    }
    let places = match fraction {
        Some(fraction) => fraction.len() + usize::from(zoned_digit.is_some()),
        None => style.implied_scale.into(),
    };
    digits.shift(count.saturating_sub(places as i32).saturating_add(exponent.unwrap_or(0)));
    match count {
        0 if priced || dropped || has_stray_comma => Err(Fault::BadNumber),
        0 => Ok((Digits::default(), Some(Alteration::BlankAsZero))),
        _ if has_stray_comma => Ok((digits, Some(Alteration::CommaDropped))),
        _ => Ok((digits, dropped.then_some(Alteration::SeparatorDropped))),
    }
}

/// Reads a number as programs write it, with none of those allowances.
pub(super) fn read_plain(text: &str) -> Option<Digits> {
    let plain = text.parse::<f64>().is_ok();
    read(text, Style::default()).ok().filter(|_| plain).map(|(digits, _)| digits)
}

fn unzone(character: char) -> Option<(bool, u8)> {
    let find = |digits: &[u8; 10]| digits.iter().position(|&digit| char::from(digit) == character);
    let [positive, negative] = ZONED_DIGITS.map(find);
    Some((negative.is_some(), positive.or(negative)? as u8))
}

/// Anything else may be a decimal comma, which must not be read as a number ten times too large.
fn grouped_by_thousands(whole: &str) -> bool {
    whole.split(',').enumerate().all(|(index, group)| {
        let sized = if index == 0 { (1..=3).contains(&group.len()) } else { group.len() == 3 };
        sized && group.bytes().all(|byte| byte.is_ascii_digit())
    }) && !whole.starts_with("0,")
}

fn read_exponent(text: &str) -> Result<i32, Fault> {
    let digits = text.strip_prefix(['+', '-', ' ']).unwrap_or(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(Fault::BadNumber);
    }
    let size = digits.parse::<u16>().unwrap_or(u16::MAX);
    Ok(if text.starts_with('-') { -i32::from(size) } else { size.into() })
}

/// The numeric type that a number is made to fit.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum NumberTarget {
    Integer(RangeInclusive<i64>),
    Fixed {
        precision: u8,
        scale: u8,
        rounding: Rounding,
    },
    /// A floating NUMBER that is kept in a table, at a fixed scale. It never rounds.
    StoredFloating,
    Floating,
    Float,
}

impl NumberTarget {
    pub fn of(data: &DataType) -> Option<Self> {
        Some(match *data {
            DataType::Decimal { precision, scale } => {
                Self::Fixed { precision, scale, rounding: Rounding::HalfEven }
            }
            DataType::Number { precision, scale: Some(scale) } => {
                Self::Fixed { precision, scale, rounding: Rounding::HalfAway }
            }
            DataType::Number { scale: None, .. } => Self::Floating,
            DataType::Float => Self::Float,
            _ => Self::Integer(data.integer_range()?),
        })
    }

    #[inline]
    pub fn fit(&self, digits: Digits) -> ValueResult<Value<'static>> {
        let rounded = |(decimal, inexact): (Decimal, bool)| {
            (Value::Decimal(decimal), inexact.then_some(Alteration::FractionRounded))
        };
        let fitted = match self {
            Self::Integer(range) => {
                digits.round(0, Rounding::TowardZero).and_then(|(whole, inexact)| {
                    let whole = i64::try_from(whole).ok().filter(|whole| range.contains(whole))?;
                    Some((Value::Integer(whole), inexact.then_some(Alteration::FractionDropped)))
                })
            }
            &Self::Fixed { precision, scale, rounding } => digits
                .round(scale.into(), rounding)
                .filter(|(unscaled, _)| unscaled.unsigned_abs() < limit(precision))
                .map(|(unscaled, inexact)| rounded((Decimal { unscaled, scale }, inexact))),
            Self::StoredFloating => match digits.floating(DataType::STORED_NUMBER_SCALE) {
                Some((_, true)) => return Err(Fault::TooPrecise),
                exact => exact
                    .filter(|(decimal, _)| decimal.rescale(DataType::STORED_NUMBER_SCALE).is_some())
                    .map(rounded),
            },
            Self::Floating => digits.floating(Decimal::MAX_DIGITS).map(rounded),
            Self::Float => Some(digits.to_float())
                .filter(|float| float.is_finite())
                .map(|float| (Value::Float(float), None)),
        };
        fitted.ok_or(Fault::Overflow)
    }
}

/// The digits of any number.
#[inline]
pub(super) fn digits_of(value: &Value<'_>) -> Result<Digits, Fault> {
    match value {
        Value::Float(float) => Digits::from_float(*float).ok_or(Fault::Overflow),
        other => other.as_decimal().map(Digits::from).ok_or(Fault::BadNumber),
    }
}
