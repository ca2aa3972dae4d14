//! A date, a time of day or both, as a file writes them.

use super::Refusal;
use super::numeral::digits;
use crate::record::DateOrder;
use crate::value::calendar::{Civil, MONTH_NAMES, SECOND};

/// It has at least one of its parts.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub date: Option<Calendar>,
    pub clock: Option<Clock>,
}

/// The three numbers of a date, as they stand.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    parts: [u32; 3],
    /// None unless the text itself shows it.
    pub order: Option<DateOrder>,
    pub has_short_year: bool,
    /// Whether codes and versions are written like this too: `20-11-15`, `1.2.10`, `20240131`.
    pub is_like_code: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    /// Since midnight.
    pub microseconds: i64,
    /// Whether its seconds are written with decimals, zeros too.
    pub has_fraction: bool,
    /// Minutes east of UTC.
    pub zone: Option<i32>,
    /// Whether scores and durations are written like this too: `3:15`.
    pub is_like_score: bool,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Dmy, Self::Mdy, Self::Ymd];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dmy => "DMY",
            Self::Mdy => "MDY",
            Self::Ymd => "YMD",
        }
    }
}

impl Timing {
    /// `text` has no blanks around it.
    pub fn read(text: &str) -> Option<Self> {
        if digits(text).1.starts_with(':') {
            return Some(Self { date: None, clock: Some(Clock::read(text)?) });
        }
        let (date, rest) = Calendar::read(text)?;
        if rest.is_empty() {
            return Some(Self { date: Some(date), clock: None });
        }
        let time = rest.strip_prefix(", ").or(rest.strip_prefix([' ', 'T']))?;
        Some(Self { date: Some(date), clock: Some(Clock::read(time.trim_start())?) })
    }

    /// Whether it is all zeros, as MySQL and SAP write a date that is not known.
    pub fn is_zero(self) -> bool {
        self.date.is_some_and(|date| date.parts == [0; 3])
            && self.clock.is_none_or(|clock| clock.microseconds == 0)
    }
}

impl Calendar {
    /// The date that `text` starts with, and the rest.
    fn read(text: &str) -> Option<(Self, &str)> {
        let date = |parts, order, has_short_year, is_like_code| Self {
            parts,
            order,
            has_short_year,
            is_like_code,
        };
        let (first, rest) = digits(text);
        if first.is_empty() {
            let (month, rest) = month(text)?;
            let (day, rest) = digits(rest.strip_prefix([' ', '-', '/'])?.trim_start());
            let (year, rest) =
                digits(rest.strip_prefix(", ").or(rest.strip_prefix([' ', '-', '/']))?);
            let parts = [month, number(day, 1, 2)?, number(year, 4, 4)?];
            return Some((date(parts, Some(DateOrder::Mdy), false, false), rest));
        }
        if first.len() == 8 {
            let all = number(first, 8, 8)?;
            let parts = [all / 10_000, all / 100 % 100, all % 100];
            return Some((date(parts, Some(DateOrder::Ymd), false, true), rest));
        }
        let (separator, rest) = rest.split_at(usize::from(rest.starts_with(['-', '/', '.', ' '])));
        let (second, after_second) = digits(rest);
        let named = month(rest);
        let (middle, rest) = match named {
            Some(named) => named,
            None if matches!(separator, "" | " ") => return None,
            None => (number(second, 1, 2)?, after_second),
        };
        let (third, rest) = digits(rest.strip_prefix(separator)?);
        let (order, has_short_year) = match (first.len(), third.len()) {
            (4, 1 | 2) => (Some(DateOrder::Ymd), false),
            (1 | 2, year @ (2 | 4)) => (named.map(|_| DateOrder::Dmy), year == 2),
            _ => return None,
        };
        let is_unpadded = [first, second, third].iter().any(|part| part.len() == 1);
        let is_like_code = match separator {
            _ if named.is_some() => false,
            "-" => has_short_year,
            "." => is_unpadded && third.len() < 4,
            _ => false,
        };
        let parts = [number(first, 1, 4)?, middle, number(third, 1, 4)?];
        Some((date(parts, order, has_short_year, is_like_code), rest))
    }

    /// Since 1970. `order` counts where the text shows none, and `first_year` for two digits.
    pub fn days(self, order: Option<DateOrder>, first_year: Option<u16>) -> Result<i32, Refusal> {
        const INVALID: Refusal = "not a valid date";
        let [first, second, third] = self.parts;
        let [mut year, month, day] = match self.order.or(order) {
            None => return Err("the day or the month may come first, and no DateOrder says which"),
            Some(DateOrder::Dmy) => [third, second, first],
            Some(DateOrder::Mdy) => [third, first, second],
            Some(DateOrder::Ymd) if self.order.is_none() && !self.has_short_year => {
                return Err(INVALID);
            }
            Some(DateOrder::Ymd) => self.parts,
        };
        if self.has_short_year {
            let from = u32::from(first_year.ok_or("a two-digit year, and no FirstYear is set")?);
            year = from + (year + 100 - from % 100) % 100;
        }
        let days = Civil { year: year as i32, month, day }.to_days();
        days.ok_or(if self.order.is_some() { INVALID } else { "not a valid date in DateOrder" })
    }
}

impl Clock {
    fn read(text: &str) -> Option<Self> {
        let (hours, rest) = digits(text);
        let (minutes, mut rest) = digits(rest.strip_prefix(':')?);
        let (mut hour, minute) = (number(hours, 1, 2)?, number(minutes, 2, 2)?);
        let (mut second, mut fraction) = (0, None);
        let is_like_score = hours.len() == 1 && rest.is_empty();
        if let Some(after) = rest.strip_prefix(':') {
            let (seconds, after) = digits(after);
            (second, rest) = (number(seconds, 2, 2)?, after);
            if let Some((written, after)) = rest.strip_prefix(['.', ',']).map(digits) {
                let (kept, finer) = written.split_at(written.len().min(6));
                finer.bytes().all(|digit| digit == b'0').then_some(())?;
                (fraction, rest) =
                    (Some(number(kept, 1, 6)? * 10_u32.pow(6 - kept.len() as u32)), after);
            }
        }
        rest = rest.trim_start();
        for (word, added) in [("AM", 0), ("PM", 12)] {
            if let Some(after) = strip_word(rest, word) {
                (1..=12).contains(&hour).then_some(())?;
                (hour, rest) = (hour % 12 + added, after.trim_start());
            }
        }
        let zone = if rest.is_empty() { None } else { Some(zone(rest)?) };
        let microseconds = i64::from((hour * 60 + minute) * 60 + second) * SECOND
            + i64::from(fraction.unwrap_or(0));
        (hour < 24 && minute < 60 && second < 60).then_some(Self {
            microseconds,
            has_fraction: fraction.is_some(),
            zone,
            is_like_score,
        })
    }
}

/// The days since 1970, if `text` is what a spreadsheet holds for a date from 1927 to 2099.
pub fn serial_date(text: &str) -> Option<i32> {
    const SERIAL_OF_1970: i32 = 25_569;
    let serial = number(text, 5, 5).filter(|serial| (10_000..=73_050).contains(serial))?;
    Some(serial as i32 - SERIAL_OF_1970)
}

/// `Z`, `UTC`, `+02`, `+0200` or `+02:00`.
fn zone(text: &str) -> Option<i32> {
    if matches!(text, "Z" | "UTC" | "GMT") {
        return Some(0);
    }
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = match minutes.strip_prefix(':').unwrap_or(minutes) {
        _ if minutes.is_empty() => 0,
        minutes => number(minutes, 2, 2).filter(|&minutes| minutes < 60)?,
    };
    let offset = (number(hours, 2, 2).filter(|&hours| hours <= 14)? * 60 + minutes) as i32;
    Some(if text.starts_with('-') { -offset } else { offset })
}

/// The English month that `text` starts with, in full or in three letters, and the rest.
fn month(text: &str) -> Option<(u32, &str)> {
    let (word, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
    let is_named = |name: &&str| {
        word.len() >= 3 && name.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
    };
    Some((MONTH_NAMES.iter().position(is_named)? as u32 + 1, rest))
}

fn strip_word<'t>(text: &'t str, word: &str) -> Option<&'t str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}

/// `text` is nothing but digits, from `least` to `most` of them.
fn number(text: &str, least: usize, most: usize) -> Option<u32> {
    let fits = (least..=most).contains(&text.len()) && digits(text).1.is_empty();
    fits.then(|| text.parse().ok())?
}
