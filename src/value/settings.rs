//! What a conversion or a function needs to know beside its operands.

use std::time::Instant;

use super::calendar::{DAY, SECOND, truncate_fraction};
use super::{DataType, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Two-digit years below this are 20yy, the others 19yy.
    pub century_break: u8,
    pub random: super::Random,
    pub date_form: DateForm,
    /// Fixed when a step starts, so that all its records see one time.
    pub now: Clock,
}

/// Decides the format of a date that has no FORMAT.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DateForm {
    /// `YY/MM/DD`.
    #[default]
    Integer,
    /// `YYYY-MM-DD`.
    Ansi,
}

/// One instant, in microseconds since 1970-01-01.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    pub local: i64,
    pub utc: i64,
    /// When it was read, unless the clock is stopped.
    pub read: Option<Instant>,
}

impl Clock {
    pub fn at(now: &jiff::ZonedDateTime) -> Self {
        let utc = now.timestamp().as_microsecond();
        Self { local: utc + i64::from(now.offset().seconds()) * SECOND, utc, read: None }
    }

    /// What the same clock shows by now.
    pub fn present(self) -> Self {
        let Some(read) = self.read else { return self };
        let passed = read.elapsed().as_micros() as i64;
        Self { local: self.local + passed, utc: self.utc + passed, read: Some(Instant::now()) }
    }
}

impl Settings {
    /// CURRENT_DATE, CURRENT_TIME or CURRENT_TIMESTAMP: local, unless the type has a time zone.
    pub fn current(&self, data: &DataType) -> Value<'static> {
        let now = if data.is_zoned() { self.now.utc } else { self.now.local };
        let now = truncate_fraction(now, data.fraction_digits());
        match data {
            DataType::Date => Value::Date(now.div_euclid(DAY) as i32),
            DataType::Time { .. } => Value::Time(now.rem_euclid(DAY)),
            _ => Value::Timestamp(now),
        }
    }
}
