//! Values as text, FORMAT aside: in a delimited file, and for people.

use std::io::Write;

use super::calendar::Civil;
use super::moment::Moment;
use super::text::padding;
use super::{DataType, Decimal, Type, Value};

/// Appends a value as the file writer spells it. NULL is nothing.
#[inline(always)]
pub fn write_text(value: &Value<'_>, value_type: &Type, out: &mut Vec<u8>) {
    let data = &value_type.data;
    match value {
        Value::Null => {}
        Value::Boolean(boolean) => out.extend_from_slice(if *boolean { b"true" } else { b"false" }),
        Value::Integer(integer) => write_integer(*integer, out),
        Value::Decimal(decimal) if matches!(data, DataType::Number { .. }) => {
            write_decimal(decimal.normalized(), out)
        }
        Value::Decimal(decimal) => write_decimal(*decimal, out),
        Value::Float(float) => write_float(*float, out),
        Value::Text(text) => {
            out.extend_from_slice(text.as_bytes());
            if let DataType::Char { length } = data {
                out.resize(out.len() + padding(text, *length), b' ');
            }
        }
        Value::Bytes(bytes) => write_hexadecimal(bytes, out),
        Value::Date(days) => write_date(*days, out),
        Value::Time(_) | Value::ZonedTime(_) => {
            write_time(Moment::of(value).unwrap_or_default(), data, out)
        }
        Value::Timestamp(_) | Value::ZonedTimestamp(_) => {
            let moment = Moment::of(value).unwrap_or_default();
            write_date(moment.days, out);
            out.push(b' ');
            write_time(moment, data, out);
        }
        Value::Interval(amount) => match data {
            DataType::Interval(interval) => interval.write(*amount, out),
            _ => write_integer(*amount, out),
        },
    }
}

/// A value as `pintail sql` and messages show it: numbers plainly, dates in ISO form.
pub fn display(value: &Value<'_>, value_type: &Type) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::Text(text) => text.to_string(),
        Value::Decimal(decimal) if value_type.data.digits().is_none() => {
            decimal.normalized().to_string()
        }
        Value::Decimal(decimal) => decimal.to_string(),
        Value::Float(float) if *float == 0.0 || (1e-6..1e16).contains(&float.abs()) => {
            float.to_string()
        }
        Value::Float(float) => format!("{float:E}"),
        other => written(other, value_type),
    }
}

/// What `write_text` writes.
pub(super) fn written(value: &Value<'_>, value_type: &Type) -> String {
    let mut bytes = Vec::new();
    write_text(value, value_type, &mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

#[inline]
pub(super) fn write_integer(integer: i64, out: &mut Vec<u8>) {
    if integer < 0 {
        out.push(b'-');
    }
    write_digits(integer.unsigned_abs(), 1, out);
}

/// Appends at least `width` digits.
#[inline]
fn write_digits(number: u64, width: usize, out: &mut Vec<u8>) {
    const GROUP: u64 = 100_000_000;
    let mut width = width;
    if number >= GROUP || width > 8 {
        write_digits(number / GROUP, width.saturating_sub(8), out);
        width = 8;
    }
    // Halves, then pairs, then digits, each in its own lanes of one word, the first digit lowest.
    let number = number % GROUP;
    let halves = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((halves * 10_486) >> 20) & 0x7F_0000_007F;
    let pairs = hundreds | ((halves - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000F_000F_000F_000F;
    let digits = tens | ((pairs - tens * 10) << 8);
    let skipped = (digits.trailing_zeros() / 8).min(8 - width as u32);
    // A copy of fixed length is one instruction, and one of any length is a call.
    let text = (digits | u64::from_le_bytes([b'0'; 8])).unbounded_shr(8 * skipped);
    out.extend_from_slice(&text.to_le_bytes());
    out.truncate(out.len() - skipped as usize);
}

/// As on Teradata, no zero stands before the point.
#[inline]
pub(super) fn write_decimal(Decimal { unscaled, scale }: Decimal, out: &mut Vec<u8>) {
    if unscaled < 0 {
        out.push(b'-');
    }
    let (magnitude, scale) = (unscaled.unsigned_abs(), usize::from(scale));
    match u64::try_from(magnitude) {
        Ok(small) => write_digits(small, scale.max(1), out),
        // Writing to a vector cannot fail.
        Err(_) => drop(write!(out, "{magnitude:0scale$}")),
    }
    if scale > 0 {
        let point = out.len() - scale;
        out.push(b'.');
        (point..out.len() - 1).rev().for_each(|at| out.swap(at, at + 1));
    }
}

/// Fifteen digits, or as many more as it takes to read the same number back.
fn write_float(float: f64, out: &mut Vec<u8>) {
    const WIDTH: usize = "1.00000000000000".len();
    if float < 0.0 {
        out.push(b'-');
    }
    let start = out.len();
    // Writing to a vector cannot fail.
    let _ = write!(out, "{:E}", float.abs());
    let Some(mark) = memchr::memchr(b'E', &out[start..]) else { return };
    let exponent = &out[start + mark + 1..];
    let sign = if exponent.starts_with(b"-") { b'-' } else { b'+' };
    let digits = exponent.iter().filter(|byte| byte.is_ascii_digit());
    let size = digits.fold(0, |size, digit| size * 10 + u32::from(digit - b'0'));
    out.truncate(start + mark);
    if mark == 1 {
        out.push(b'.');
    }
    out.resize(out.len().max(start + WIDTH), b'0');
    out.extend_from_slice(&[b'E', sign, b'0' + (size / 100) as u8]);
    write_two_digits(size, out);
}

pub(super) fn write_hexadecimal(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
    out.extend(bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]));
}

#[inline]
fn two_digits(number: u32) -> [u8; 2] {
    const PAIRS: [[u8; 2]; 100] = {
        let (mut pairs, mut number) = ([[0; 2]; 100], 0);
        while number < 100 {
            pairs[number as usize] = [b'0' + number / 10, b'0' + number % 10];
            number += 1;
        }
        pairs
    };
    PAIRS[number as usize % 100]
}

pub(super) fn write_two_digits(number: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(&two_digits(number));
}

#[inline]
fn write_date(days: i32, out: &mut Vec<u8>) {
    let Civil { year, month, day } = Civil::from_days(days);
    let [[m1, m2], [d1, d2]] = [month, day].map(two_digits);
    if let Ok(year @ 0..=9999) = u32::try_from(year) {
        let [[y1, y2], [y3, y4]] = [year / 100, year].map(two_digits);
        out.extend_from_slice(&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]);
    } else {
        // Only a table made by another DuckDB client holds such a year.
        write_integer(year.into(), out);
        out.extend_from_slice(&[b'-', m1, m2, b'-', d1, d2]);
    }
}

#[inline]
fn write_time(moment: Moment, data: &DataType, out: &mut Vec<u8>) {
    let [hour, minute, second, microsecond] = moment.clock();
    let [[h1, h2], [m1, m2], [s1, s2]] = [hour, minute, second].map(two_digits);
    out.extend_from_slice(&[h1, h2, b':', m1, m2, b':', s1, s2]);
    write_fraction(microsecond, data.fraction_digits(), out);
    if let Some(offset) = moment.offset {
        out.extend_from_slice(&offset_text(offset));
    }
}

/// Minutes east of UTC, as in `-03:30`.
pub(super) fn offset_text(offset: i16) -> [u8; 6] {
    let minutes = u32::from(offset.unsigned_abs());
    let [[h1, h2], [m1, m2]] = [minutes / 60, minutes % 60].map(two_digits);
    [if offset < 0 { b'-' } else { b'+' }, h1, h2, b':', m1, m2]
}

/// The point and `digits` of a fraction of a second, or nothing for no digits.
#[inline]
pub(super) fn write_fraction(microsecond: u32, digits: u8, out: &mut Vec<u8>) {
    if digits > 0 {
        let [[a, b], [c, d], [e, f]] =
            [microsecond / 10_000, microsecond / 100, microsecond].map(two_digits);
        out.extend_from_slice(&[b'.', a, b, c, d, e, f]);
        out.truncate(out.len() - usize::from(6 - digits.min(6)));
    }
}
