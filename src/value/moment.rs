//! Dates, times and timestamps in one form.

use super::calendar::{Civil, DAY, MINUTE, SECOND, checked_date, checked_timestamp};
use super::{DataType, Fault, Value, Zone, Zoned};

/// A day and a time as the clock shows them, at their offset if they have one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    pub days: i32,
    /// Microseconds since midnight.
    pub time: i64,
    /// Minutes east of UTC.
    pub offset: Option<i16>,
}

impl Moment {
    #[inline]
    pub fn of(value: &Value<'_>) -> Option<Self> {
        let zoned = |it: Zoned| Self { offset: Some(it.offset), ..Self::at(it.local()) };
        match *value {
            Value::Date(days) => Some(Self { days, ..Self::default() }),
            Value::Time(time) => Some(Self { time, ..Self::default() }),
            Value::Timestamp(microseconds) => Some(Self::at(microseconds)),
            Value::ZonedTime(time) => Some(Self { days: 0, ..zoned(time) }),
            Value::ZonedTimestamp(timestamp) => Some(zoned(timestamp)),
            _ => None,
        }
    }

    #[inline]
    pub fn at(microseconds: i64) -> Self {
        let (days, time) = (microseconds.div_euclid(DAY) as i32, microseconds.rem_euclid(DAY));
        Self { days, time, offset: None }
    }

    /// An instant, as the clocks of `zone` show it.
    pub fn in_zone(utc: i64, zone: &Zone) -> Self {
        let offset = zone.offset_at(utc);
        Self { offset: Some(offset), ..Self::at(Zoned { utc, offset }.local()) }
    }

    /// Of the clock, whatever the offset.
    pub fn microseconds(self) -> i64 {
        i64::from(self.days).saturating_mul(DAY).saturating_add(self.time)
    }

    pub fn utc(self) -> i64 {
        self.microseconds().saturating_sub(i64::from(self.offset.unwrap_or(0)) * MINUTE)
    }

    /// With an offset: its own, or else the one that `zone` has at this time.
    pub fn assuming(self, zone: &Zone) -> Self {
        let offset = self.offset.unwrap_or_else(|| zone.offset_showing(self.microseconds()));
        Self { offset: Some(offset), ..self }
    }

    /// The same instant in `zone`. Without an offset it is taken to be there already.
    pub fn moved_to(self, zone: &Zone) -> Self {
        if self.offset.is_some() { Self::in_zone(self.utc(), zone) } else { self }
    }

    /// As a type holds it in a session of this zone: at its own offset, or else at the zone's.
    pub fn held_as(self, data: &DataType, zone: &Zone) -> Self {
        if data.is_zoned() { self.assuming(zone) } else { self.moved_to(zone) }
    }

    /// The part of it that the type has. Fails outside the years 1 to 9999.
    #[inline]
    pub fn value(self, data: &DataType) -> Result<Value<'static>, Fault> {
        let zoned = |utc| Zoned { utc, offset: self.offset.unwrap_or(0) };
        Ok(match data {
            DataType::Date => Value::Date(checked_date(self.days.into())?),
            DataType::Time { zoned: false, .. } => Value::Time(self.time.rem_euclid(DAY)),
            DataType::Time { .. } => Value::ZonedTime(zoned(self.utc().rem_euclid(DAY))),
            _ => match checked_timestamp(self.microseconds())? {
                _ if data.is_zoned() => Value::ZonedTimestamp(zoned(self.utc())),
                microseconds => Value::Timestamp(microseconds),
            },
        })
    }

    pub fn civil(self) -> Civil {
        Civil::from_days(self.days)
    }

    /// Hour, minute, second and microsecond.
    #[inline]
    pub fn clock(self) -> [u32; 4] {
        let seconds = (self.time / SECOND) as u32;
        [seconds / 3600, seconds / 60 % 60, seconds % 60, (self.time % SECOND) as u32]
    }
}
