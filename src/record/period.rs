//! The bounds of a period in a binary record.
//!
//! A date is an integer date. A time is the microseconds of its minute in four bytes, then a byte
//! each for the hour and the minute. A timestamp has its year in two bytes, its month and its day
//! before that hour.

use crate::value::calendar::{Civil, DAY, HOUR, MINUTE};
use crate::value::{DataType, Value, date_from_integer, date_to_integer, period};

/// The bytes of both bounds. None for a type with a time zone, whose layout is not known.
pub(super) fn width(element: &DataType) -> Option<usize> {
    match element {
        DataType::Date => Some(8),
        DataType::Time { zoned: false, .. } => Some(12),
        DataType::Timestamp { zoned: false, .. } => Some(20),
        _ => None,
    }
}

pub(super) fn read(bytes: &[u8], element: &DataType) -> Option<String> {
    let (begin, end) = bytes.split_at(width(element).filter(|&all| all == bytes.len())? / 2);
    period::join(&read_bound(begin)?, &read_bound(end)?, element).ok()
}

fn read_bound(bytes: &[u8]) -> Option<Value<'static>> {
    let (&number, rest) = bytes.split_first_chunk()?;
    let number = i64::from(i32::from_le_bytes(number));
    let time = |hour: u8, minute: u8| {
        ((0..MINUTE).contains(&number) && hour < 24 && minute < 60)
            .then(|| i64::from(hour) * HOUR + i64::from(minute) * MINUTE + number)
    };
    match *rest {
        [] => date_from_integer(number).map(Value::Date),
        [hour, minute] => time(hour, minute).map(Value::Time),
        [low, high, month, day, hour, minute] => {
            let year = i16::from_le_bytes([low, high]).into();
            let days = Civil { year, month: month.into(), day: day.into() }.to_days()?;
            Some(Value::Timestamp(i64::from(days) * DAY + time(hour, minute)?))
        }
        _ => None,
    }
}

/// None if `text` is no period of `element`.
pub(super) fn write(text: &str, element: &DataType) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for bound in period::split(text, element).ok()? {
        match bound {
            Value::Date(days) => bytes.extend((date_to_integer(days) as i32).to_le_bytes()),
            Value::Time(moment) | Value::Timestamp(moment) => {
                let time = moment.rem_euclid(DAY);
                bytes.extend(((time % MINUTE) as i32).to_le_bytes());
                if matches!(bound, Value::Timestamp(_)) {
                    let Civil { year, month, day } =
                        Civil::from_days(moment.div_euclid(DAY) as i32);
                    bytes.extend((year as i16).to_le_bytes());
                    bytes.extend([month as u8, day as u8]);
                }
                bytes.extend([(time / HOUR) as u8, (time % HOUR / MINUTE) as u8]);
            }
            _ => return None,
        }
    }
    Some(bytes)
}
