//! The one spelling that clean files use for a number or a moment, read straight from the bytes.

use super::Zoned;
use super::calendar::{Civil, DAY, MINUTE, SECOND, fraction_unit};

/// An optional minus and up to 19 digits with an optional point: the digits, and their scale.
#[inline]
pub fn plain_number(text: &[u8]) -> Option<(i64, u8)> {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text);
    if unsigned.len() > 19 || !unsigned.last()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut scale) = (0_u64, 0);
    for (index, byte) in unsigned.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..=9 => digits = digits * 10 + u64::from(digit),
            _ if *byte == b'.' && scale == 0 => scale = (unsigned.len() - index - 1) as u8,
            _ => return None,
        }
    }
    let digits = i64::try_from(digits).ok()?;
    Some((if unsigned.len() < text.len() { -digits } else { digits }, scale))
}

#[inline]
fn two_digits(tens: u8, units: u8) -> Option<u32> {
    let (tens, units) = (tens.wrapping_sub(b'0'), units.wrapping_sub(b'0'));
    (tens < 10 && units < 10).then(|| u32::from(tens) * 10 + u32::from(units))
}

#[inline]
pub fn iso_date(text: &[u8; 10]) -> Option<i32> {
    let [y1, y2, y3, y4, b'-' | b'/', m1, m2, b'-' | b'/', d1, d2] = *text else { return None };
    let year = (two_digits(y1, y2)? * 100 + two_digits(y3, y4)?) as i32;
    Civil { year, month: two_digits(m1, m2)?, day: two_digits(d1, d2)? }.to_days()
}

#[inline]
pub fn iso_timestamp(text: &[u8], precision: u8) -> Option<i64> {
    let (date, [b' ' | b'T', time @ ..]) = text.split_first_chunk()? else { return None };
    Some(i64::from(iso_date(date)?) * DAY + iso_time(time, precision)?)
}

#[inline]
pub fn iso_zoned(text: &[u8], precision: u8) -> Option<Zoned> {
    let (local, offset) = match *text {
        [ref local @ .., b'Z'] => (local, 0),
        [ref local @ .., sign @ (b'+' | b'-'), h1, h2, b':', m1, m2] => {
            let (hours, minutes) = (two_digits(h1, h2)?, two_digits(m1, m2)?);
            let size = (hours <= 14 && minutes < 60).then_some((hours * 60 + minutes) as i16)?;
            (local, if sign == b'-' { -size } else { size })
        }
        _ => return None,
    };
    Some(Zoned { utc: iso_timestamp(local, precision)? - i64::from(offset) * MINUTE, offset })
}

#[inline]
pub fn iso_time(text: &[u8], precision: u8) -> Option<i64> {
    let [h1, h2, b':', m1, m2, b':', s1, s2, ref rest @ ..] = *text else { return None };
    let (hour, minute, second) = (two_digits(h1, h2)?, two_digits(m1, m2)?, two_digits(s1, s2)?);
    let fraction = match rest {
        [] => 0,
        [b'.', digits @ ..] if (1..=usize::from(precision.min(6))).contains(&digits.len()) => {
            let append = |number: i64, byte: &u8| {
                byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0'))
            };
            digits.iter().try_fold(0, append)? * fraction_unit(digits.len() as u8)
        }
        _ => return None,
    };
    (hour < 24 && minute < 60 && second < 60)
        .then(|| i64::from(hour * 3600 + minute * 60 + second) * SECOND + fraction)
}
