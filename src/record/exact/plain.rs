//! Reads the values that nearly all files consist of: bare numbers, and moments in ISO form.
//!
//! Any other text is left to the general reader, so this changes the speed and never the result.

use super::Exact;
use crate::record::DecimalMark;
use crate::value::plain::{iso_date, iso_time, iso_timestamp, plain_number};
use crate::value::{DataType, Decimal, Value};

impl Exact {
    #[inline]
    pub(super) fn read_plain(&self, text: &str) -> Option<Value<'static>> {
        if self.is_null_word(text) {
            return None;
        }
        let bytes = text.as_bytes();
        let is_iso = || matches!(bytes, [_, _, _, _, b'-', _, _, b'-', ..]);
        let integer = |low: i64, high: i64| match self.plain_number(bytes)? {
            (integer, 0) if (low..=high).contains(&integer) => Some(Value::Integer(integer)),
            _ => None,
        };
        match self.data {
            DataType::ByteInt => integer(i8::MIN.into(), i8::MAX.into()),
            DataType::SmallInt => integer(i16::MIN.into(), i16::MAX.into()),
            DataType::Integer => integer(i32::MIN.into(), i32::MAX.into()),
            DataType::BigInt => integer(i64::MIN, i64::MAX),
            DataType::Decimal { precision, scale } => {
                let (digits, places) = self.plain_number(bytes)?;
                let unit = 10_i64.checked_pow(scale.checked_sub(places)?.into())?;
                let unscaled = digits.checked_mul(unit)?;
                let fits = unscaled.unsigned_abs().checked_ilog10() < Some(precision.into());
                fits.then_some(Value::Decimal(Decimal { unscaled: unscaled.into(), scale }))
            }
            DataType::Date if is_iso() => iso_date(bytes.try_into().ok()?).map(Value::Date),
            DataType::Time { precision, zoned: false } => {
                iso_time(bytes, precision).map(Value::Time)
            }
            DataType::Timestamp { precision, zoned: false } if is_iso() => {
                iso_timestamp(bytes, precision).map(Value::Timestamp)
            }
            _ => None,
        }
    }

    /// A leading zero makes a code, and a point may stand between thousands.
    #[inline]
    fn plain_number(&self, text: &[u8]) -> Option<(i64, u8)> {
        if matches!(text, [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..]) {
            return None;
        }
        let has_point = self.notation.decimal_mark == Some(DecimalMark::Point);
        plain_number(text).filter(|(_, places)| *places == 0 || has_point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Notation;
    use crate::record::trial::pick;
    use crate::value::{Conversion, Purpose, Settings};

    const TEXTS: [&str; 16] = [
        "0",
        "127",
        "-128",
        "32767",
        "-2147483648",
        "9223372036854775807",
        "999.99",
        "-0.5",
        "1.234",
        "1000",
        "2024-02-29",
        "9999-12-31",
        "23:59:59",
        "10:20:30.123",
        "2023-12-31 23:59:59.999999",
        "0001-01-01T00:00:00",
    ];

    /// One of `TEXTS`, with up to two characters added, replaced or dropped.
    fn any_text(random: &mut fastrand::Rng) -> String {
        let mut text = pick(random, &TEXTS).to_owned();
        for _ in 0..random.u8(..3) {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..2));
            let marks = ["", "0", "0", "1", "8", "9", ".", ",", "-", "/", ":", " "];
            text.replace_range(start..end, pick(random, &marks));
        }
        text
    }

    #[test]
    fn a_plain_value_reads_as_any_other_would() {
        use DataType::{BigInt, ByteInt, Date, Integer, SmallInt};
        let decimals = [(5, 2), (3, 0), (4, 4), (19, 0), (38, 10)]
            .map(|(precision, scale)| DataType::Decimal { precision, scale });
        let moments = [0, 3, 6].into_iter().flat_map(|precision| {
            let zoned = false;
            [DataType::Time { precision, zoned }, DataType::Timestamp { precision, zoned }]
        });
        let types = [ByteInt, SmallInt, Integer, BigInt, Date].into_iter().chain(decimals);
        let random = &mut fastrand::Rng::with_seed(1);
        for data in types.chain(moments) {
            let mut compared = 0;
            for decimal_mark in [None, Some(DecimalMark::Point), Some(DecimalMark::Comma)] {
                let null_words = vec!["1000".into(), "9999-12-31".into()];
                let notation = Notation { decimal_mark, null_words, ..Notation::default() };
                let (from, to) = (DataType::TEXT.into(), data.clone().into());
                let conversion =
                    Conversion::new(&from, &to, Purpose::Store, &Settings::default()).unwrap();
                let exact = Exact { data: data.clone(), notation, conversion };
                for text in (0..3000).map(|_| any_text(random)) {
                    if let Some(value) = exact.read_plain(&text) {
                        assert_eq!(Ok(value), exact.read_any(&text), "{text} as {data}");
                        compared += 1;
                    }
                }
            }
            assert!(compared > 100, "{compared} as {data}");
        }
    }
}
