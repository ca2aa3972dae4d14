//! Order, equality and hashing of values, which all agree.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::Hasher;

use super::calendar::DAY;
use super::moment::Moment;
use super::text::{upper, upper_character};
use super::{TextRule, Value};

/// `None` if either value is NULL, or if their types do not compare.
///
/// Integers and decimals mix exactly. Beside a FLOAT, they count as the nearest FLOAT.
#[inline]
pub fn compare(left: &Value<'_>, right: &Value<'_>, rule: TextRule) -> Option<Ordering> {
    match (left, right) {
        (Value::Integer(left), Value::Integer(right))
        | (Value::Time(left), Value::Time(right))
        | (Value::Timestamp(left), Value::Timestamp(right))
        | (Value::Interval(left), Value::Interval(right)) => Some(left.cmp(right)),
        (Value::Text(left), Value::Text(right)) => Some(compare_text(left, right, rule)),
        (Value::Date(left), Value::Date(right)) => Some(left.cmp(right)),
        _ => compare_rarer(left, right),
    }
}

fn compare_rarer(left: &Value<'_>, right: &Value<'_>) -> Option<Ordering> {
    match (left, right) {
        (Value::Boolean(left), Value::Boolean(right)) => Some(left.cmp(right)),
        (Value::Bytes(left), Value::Bytes(right)) => Some(left.cmp(right)),
        (Value::ZonedTime(left), Value::ZonedTime(right))
        | (Value::ZonedTimestamp(left), Value::ZonedTimestamp(right)) => {
            Some(left.utc.cmp(&right.utc))
        }
        (Value::Date(_), Value::Timestamp(_) | Value::ZonedTimestamp(_))
        | (Value::Timestamp(_) | Value::ZonedTimestamp(_), Value::Date(_)) => {
            Some(Moment::of(left)?.utc().cmp(&Moment::of(right)?.utc()))
        }
        (Value::Float(_), _) | (_, Value::Float(_)) => {
            let (left, right) = (left.as_float()?, right.as_float()?);
            // As in DuckDB, whose tables may hold one, NaN equals itself and sorts last.
            left.partial_cmp(&right).or(Some(left.is_nan().cmp(&right.is_nan())))
        }
        _ => Some(left.as_decimal()?.order(right.as_decimal()?)),
    }
}

/// Equality for unique keys and duplicate rows, where NULL equals NULL.
#[inline]
pub fn same_key(left: &Value<'_>, right: &Value<'_>, rule: TextRule) -> bool {
    match (left, right) {
        (Value::Null, Value::Null) => true,
        (Value::Text(left), Value::Text(right)) if left == right => true,
        _ => compare(left, right, rule) == Some(Ordering::Equal),
    }
}

/// Hashes so that values with the same key hash alike.
///
/// That holds across integers, decimals and scales. A FLOAT hashes like another number only if
/// it is whole, so convert the other side of a FLOAT key first.
#[inline(always)]
pub fn hash_key(value: &Value<'_>, rule: TextRule, hasher: &mut impl Hasher) {
    match value {
        Value::Null => hasher.write_u8(0xff),
        Value::Boolean(boolean) => hasher.write_u8(u8::from(*boolean)),
        Value::Integer(integer)
        | Value::Time(integer)
        | Value::Timestamp(integer)
        | Value::Interval(integer) => hasher.write_i64(*integer),
        Value::ZonedTime(zoned) | Value::ZonedTimestamp(zoned) => hasher.write_i64(zoned.utc),
        Value::Date(days) => hasher.write_i64(i64::from(*days).wrapping_mul(DAY)),
        Value::Decimal(decimal) => {
            let decimal = decimal.normalized();
            match i64::try_from(decimal.unscaled) {
                Ok(small) => hasher.write_i64(small ^ (i64::from(decimal.scale) << 56)),
                Err(_) => hasher.write_i128(decimal.unscaled),
            }
        }
        Value::Float(float) if *float as i64 as f64 == *float => hasher.write_i64(*float as i64),
        Value::Float(float) => hasher.write_u64(if float.is_nan() { 0 } else { float.to_bits() }),
        Value::Text(text) => hash_text(text, rule, hasher),
        Value::Bytes(bytes) => hash_bytes(bytes, hasher),
    }
}

#[inline]
fn hash_bytes(bytes: &[u8], hasher: &mut impl Hasher) {
    hasher.write(bytes);
    hasher.write_usize(bytes.len());
}

#[inline]
fn hash_text(text: &str, rule: TextRule, hasher: &mut impl Hasher) {
    let text = significant(text, rule);
    if rule != TextRule::CaseBlind {
        hash_bytes(text.as_bytes(), hasher);
    } else if text.is_ascii() {
        hash_without_case(text.as_bytes(), hasher);
    } else {
        hash_without_case(upper(text).as_bytes(), hasher);
    }
}

/// Eight bytes at a time, with the lower-case ASCII letters among them made capitals.
#[inline]
fn hash_without_case(bytes: &[u8], hasher: &mut impl Hasher) {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let capitals = |word: u64| {
        let low = word & (EACH * 0x7f);
        let from_a = low + EACH * u64::from(0x80 - b'a');
        let past_z = low + EACH * u64::from(0x7f - b'z');
        word ^ ((from_a & !past_z & !word & (EACH * 0x80)) >> 2)
    };
    let (words, rest) = bytes.as_chunks::<8>();
    for word in words {
        hasher.write_u64(capitals(u64::from_le_bytes(*word)));
    }
    let last = rest.iter().fold(1, |word, byte| word << 8 | u64::from(*byte));
    hasher.write_u64(capitals(last));
}

/// The form in which text compares byte by byte: DuckDB's `upper(rtrim(text, ' '))` if case-blind.
pub fn fold(text: &str, rule: TextRule) -> Cow<'_, str> {
    let text = significant(text, rule);
    if rule == TextRule::CaseBlind { upper(text) } else { Cow::Borrowed(text) }
}

#[inline]
fn significant(text: &str, rule: TextRule) -> &str {
    if rule == TextRule::Exact || !text.ends_with(' ') { text } else { text.trim_end_matches(' ') }
}

fn compare_text(left: &str, right: &str, rule: TextRule) -> Ordering {
    let (left, right) = (significant(left, rule), significant(right, rule));
    if rule != TextRule::CaseBlind {
        return left.cmp(right);
    }
    left.chars().map(upper_character).cmp(right.chars().map(upper_character))
}
