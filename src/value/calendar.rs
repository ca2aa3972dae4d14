//! The Gregorian calendar, on days and microseconds since 1970-01-01.

use std::ops::RangeInclusive;

use super::Fault;

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// 0001-01-01 to 9999-12-31.
const DAYS: RangeInclusive<i64> = -719_162..=2_932_896;
/// From 0000-03-01, where a cycle of 400 years begins, to 1970-01-01.
const EPOCH: i64 = 719_468;
const CYCLE: i64 = 146_097;

const MONTH_LENGTHS: [u32; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAY_NAMES: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// A date as people write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Civil {
    pub year: i32,
    pub month: u32,
    pub day: u32,
}

impl Civil {
    #[inline]
    pub fn from_days(days: i32) -> Self {
        // Years that begin in March have their leap day last.
        let days = i64::from(days) + EPOCH;
        let (cycle, day) = (days.div_euclid(CYCLE), days.rem_euclid(CYCLE) as u32);
        let (century, day) = ((4 * day + 3) / CYCLE as u32, ((4 * day + 3) % CYCLE as u32) | 3);
        let (year, day) = (100 * century + day / 1461, day % 1461 / 4);
        let month = (5 * day + 2) / 153;
        Self {
            year: (cycle * 400 + i64::from(year)) as i32 + i32::from(month >= 10),
            month: if month < 10 { month + 3 } else { month - 9 },
            day: day - (153 * month + 2) / 5 + 1,
        }
    }

    /// `None` unless the day exists, in the years 1 to 9999.
    #[inline]
    pub fn to_days(self) -> Option<i32> {
        let exists = (1..=9999).contains(&self.year)
            && (1..=12).contains(&self.month)
            && self.day > 0
            && (self.day <= MONTH_LENGTHS[self.month as usize - 1]
                || self.day == self.month_length());
        exists.then(|| {
            let year = self.year as u32 - u32::from(self.month < 3);
            let month = if self.month < 3 { self.month + 9 } else { self.month - 3 };
            let leap_days = year / 4 - year / 100 + year / 400;
            (year * 365 + leap_days + (153 * month + 2) / 5 + self.day - 1) as i32 - EPOCH as i32
        })
    }

    #[inline]
    pub(super) fn month_length(self) -> u32 {
        let is_leap = self.year % 4 == 0 && (self.year % 100 != 0 || self.year % 400 == 0);
        MONTH_LENGTHS[(self.month as usize + 11) % 12] + u32::from(self.month == 2 && is_leap)
    }

    /// From 1.
    pub(super) fn day_of_year(self) -> u32 {
        (1..self.month).map(|month| Self { month, ..self }.month_length()).sum::<u32>() + self.day
    }

    /// The same day of another month, where it may not exist.
    pub(super) fn plus_months(self, months: i64) -> Option<Self> {
        let index = (i64::from(self.year) * 12 + i64::from(self.month) - 1).checked_add(months)?;
        let year = index.div_euclid(12).try_into().ok()?;
        Some(Self { year, month: index.rem_euclid(12) as u32 + 1, ..self })
    }
}

/// The first day of the month, quarter or year, of so many `months`, `later` ones after the date's.
pub(super) fn start_of_months(date: Civil, months: u32, later: i64) -> Option<i32> {
    let start = Civil { month: date.month - (date.month - 1) % months, day: 1, ..date };
    start.plus_months(later * i64::from(months))?.to_days()
}

/// From 0 for Sunday.
pub(super) fn weekday(days: i32) -> u32 {
    (i64::from(days) + 4).rem_euclid(7) as u32
}

/// The ISO 8601 year and week, which are those of the week's Thursday.
pub(super) fn iso_week(days: i32) -> (i32, u32) {
    let thursday = Civil::from_days(days.saturating_add(3 - (weekday(days) as i32 + 6) % 7));
    (thursday.year, (thursday.day_of_year() - 1) / 7 + 1)
}

/// Teradata's internal form of a date, in which 2024-03-09 is 1240309.
pub fn date_to_integer(days: i32) -> i64 {
    let Civil { year, month, day } = Civil::from_days(days);
    (i64::from(year) - 1900) * 10_000 + i64::from(month * 100 + day)
}

pub fn date_from_integer(integer: i64) -> Option<i32> {
    let digits = u32::try_from(integer.checked_add(19_000_000)?).ok()?;
    Civil { year: (digits / 10_000) as i32, month: digits / 100 % 100, day: digits % 100 }.to_days()
}

#[inline]
pub fn checked_date(days: i64) -> Result<i32, Fault> {
    if DAYS.contains(&days) { Ok(days as i32) } else { Err(Fault::BadDate) }
}

#[inline]
pub fn checked_timestamp(microseconds: i64) -> Result<i64, Fault> {
    let exists = (DAYS.start() * DAY..(DAYS.end() + 1) * DAY).contains(&microseconds);
    if exists { Ok(microseconds) } else { Err(Fault::BadTimestamp) }
}

/// The microseconds that the last of `digits` after the seconds stands for.
#[inline]
pub(super) fn fraction_unit(digits: u8) -> i64 {
    [1_000_000, 100_000, 10_000, 1_000, 100, 10, 1][usize::from(digits.min(6))]
}

pub(super) fn truncate_fraction(microseconds: i64, digits: u8) -> i64 {
    microseconds.saturating_sub(microseconds.rem_euclid(fraction_unit(digits)))
}
