//! What a conversion or a function needs to know beside its operands.

use std::time::Instant;

use super::calendar::{SECOND, truncate_fraction};
use super::moment::Moment;
use super::{DataType, Value, Zone};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// Two-digit years below this are 20yy, the others 19yy.
    pub century_break: u8,
    pub random: super::Random,
    pub date_form: DateForm,
    /// Whether the session is in ANSI transaction mode.
    pub ansi: bool,
    /// Whether to read as Teradata does, where Pintail would be stricter or more exact.
    pub as_teradata: bool,
    /// Fixed when a step starts, so that all its records see one time.
    pub now: Clock,
    /// The zone of the clock, and of every time that has no offset.
    pub zone: Zone,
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
    /// CURRENT_DATE, CURRENT_TIME or CURRENT_TIMESTAMP.
    pub fn current(&self, data: &DataType) -> Value<'static> {
        let now = truncate_fraction(self.now.utc, data.fraction_digits());
        Moment::in_zone(now, &self.zone).value(data).unwrap_or(Value::Null)
    }

    pub(super) fn today(&self) -> i32 {
        Moment::in_zone(self.now.utc, &self.zone).days
    }

    /// The zone for values of a type. A time has no day, so it takes the offset in force now.
    pub(super) fn zone_for(&self, data: &DataType) -> Zone {
        match data {
            DataType::Time { .. } => Zone::fixed(self.zone.offset_at(self.now.utc)),
            DataType::Period(element) => self.zone_for(element),
            _ => self.zone.clone(),
        }
    }
}
