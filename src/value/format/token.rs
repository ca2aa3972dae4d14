//! The parts of a date's or a time's format, and how each is written.

use std::fmt::{Result, Write};
use std::ops::Range;

use super::words::{in_words, roman, year_in_words};
use crate::value::calendar::{Civil, MONTH_NAMES, SECOND, WEEKDAY_NAMES, iso_week, weekday};
use crate::value::moment::Moment;
use crate::value::write::offset_text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    /// A field, and whether it is written with leading zeros.
    Number(Field, bool),
    Words(Field, Letters),
    YearInWords(Letters),
    RomanMonth(Letters),
    MonthName(Name),
    WeekdayName(Name),
    /// So many digits after the seconds.
    Fraction(u8),
    /// AM or PM.
    Meridiem(Mark),
    /// AD.
    Era(Mark),
    Zone,
    ZoneHour,
    ZoneMinute,
    Literal(char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Century,
    Year,
    ShortYear,
    /// A two-digit year that is read as one from 1950 to 2049.
    NearYear,
    /// A year that is read as that too, if it has only two digits.
    FullOrNearYear,
    /// The last so many digits of the year.
    YearEnd(u8),
    /// The digit before those three.
    Millennium,
    /// The last so many digits of the ISO year.
    IsoYear(u8),
    Quarter,
    Month,
    WeekOfYear,
    IsoWeek,
    WeekOfMonth,
    Day,
    DayOfYear,
    DayOfWeek,
    JulianDay,
    Hour,
    Hour12,
    Minute,
    Second,
    SecondOfDay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Name {
    pub short: bool,
    pub letters: Letters,
    pub padded: bool,
}

/// How two initials are written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mark {
    pub lower: bool,
    pub dotted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Letters {
    Upper,
    Lower,
    Capitalized,
}

/// The Julian day of 1970-01-01.
pub(super) const JULIAN_EPOCH: i64 = 2_440_588;

pub(super) const SHORT: Name = Name { short: true, letters: Letters::Capitalized, padded: false };
pub(super) const FULL: Name = Name { short: false, ..SHORT };
pub(super) const PLAIN: Mark = Mark { lower: false, dotted: false };

pub(super) const fn number(field: Field) -> Token {
    Token::Number(field, true)
}

impl Token {
    pub fn is_of_date(&self) -> bool {
        use Field::{Hour, Hour12, Minute, Second, SecondOfDay};
        match self {
            Token::Number(field, _) | Token::Words(field, _) => {
                !matches!(field, Hour | Hour12 | Minute | Second | SecondOfDay)
            }
            Token::YearInWords(_) | Token::RomanMonth(_) | Token::Era(_) => true,
            token => matches!(token, Token::MonthName(_) | Token::WeekdayName(_)),
        }
    }

    /// The most characters that it writes.
    pub fn width(&self) -> usize {
        match *self {
            Token::Number(field, _) => field.width(),
            Token::Words(field, _) => field.width() * "SEVEN THOUSAND ".len(),
            Token::YearInWords(_) => 2 * "SEVENTY-SEVEN ".len(),
            Token::RomanMonth(_) => "VIII".len(),
            Token::MonthName(name) | Token::WeekdayName(name) => name.width(),
            Token::Fraction(digits) => digits.into(),
            Token::Meridiem(mark) | Token::Era(mark) => 2 + 2 * usize::from(mark.dotted),
            Token::Zone => 6,
            Token::ZoneHour => 3,
            Token::ZoneMinute => 2,
            Token::Literal(_) => 1,
        }
    }

    /// `date` is the moment's.
    #[inline]
    pub fn write(self, moment: Moment, date: Civil, out: &mut String) -> Result {
        match self {
            Token::Number(field, filled) => field.write(field.of(moment, date), filled, out),
            Token::Words(field, letters) => {
                letters.write(&in_words(field.of(moment, date).unsigned_abs()), out)
            }
            Token::YearInWords(letters) => {
                letters.write(&year_in_words(date.year.unsigned_abs().into()), out)
            }
            Token::RomanMonth(letters) => {
                letters.write(&roman(date.month.into()).unwrap_or_default(), out)
            }
            Token::MonthName(name) => name.write(MONTH_NAMES[date.month as usize - 1], out),
            Token::WeekdayName(name) => {
                name.write(WEEKDAY_NAMES[weekday(moment.days) as usize], out)
            }
            Token::Fraction(digits) => {
                let fraction = moment.time % SECOND * 1000 / 10_i64.pow(9 - u32::from(digits));
                write!(out, "{fraction:00$}", usize::from(digits))
            }
            Token::Meridiem(mark) => {
                mark.write(if moment.clock()[0] < 12 { "AM" } else { "PM" }, out)
            }
            Token::Era(mark) => mark.write("AD", out),
            Token::Zone => write_offset(moment, 0..6, out),
            Token::ZoneHour => write_offset(moment, 0..3, out),
            Token::ZoneMinute => write_offset(moment, 4..6, out),
            Token::Literal(character) => out.write_char(character),
        }
    }
}

/// A part of `+hh:mm`, or nothing for a value without an offset.
fn write_offset(moment: Moment, part: Range<usize>, out: &mut String) -> Result {
    let Some(text) = moment.offset.map(offset_text) else { return Ok(()) };
    text[part].iter().try_for_each(|byte| out.write_char(char::from(*byte)))
}

impl Field {
    pub fn width(self) -> usize {
        match self {
            Field::Millennium | Field::Quarter | Field::WeekOfMonth | Field::DayOfWeek => 1,
            Field::YearEnd(digits) | Field::IsoYear(digits) => digits.into(),
            Field::DayOfYear => 3,
            Field::Year | Field::FullOrNearYear => 4,
            Field::SecondOfDay => 5,
            Field::JulianDay => 7,
            _ => 2,
        }
    }

    #[inline]
    pub fn write(self, number: i64, filled: bool, out: &mut String) -> Result {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(number);
        let zeros = if filled { self.width().saturating_sub(digits.len()) } else { 0 };
        out.extend(std::iter::repeat_n('0', zeros));
        out.write_str(digits)
    }

    #[inline]
    fn of(self, moment: Moment, date: Civil) -> i64 {
        let [hour, minute, second, _] = moment.clock();
        let last = |digits: u8, year: i32| year.rem_euclid(10_i32.pow(digits.into())).into();
        match self {
            Field::Century => ((date.year + 99) / 100).into(),
            Field::Year | Field::FullOrNearYear => date.year.into(),
            Field::ShortYear | Field::NearYear => last(2, date.year),
            Field::YearEnd(digits) => last(digits, date.year),
            Field::Millennium => (date.year / 1000).into(),
            Field::IsoYear(digits) => last(digits, iso_week(moment.days).0),
            Field::Quarter => date.month.div_ceil(3).into(),
            Field::Month => date.month.into(),
            Field::WeekOfYear => date.day_of_year().div_ceil(7).into(),
            Field::IsoWeek => iso_week(moment.days).1.into(),
            Field::WeekOfMonth => date.day.div_ceil(7).into(),
            Field::Day => date.day.into(),
            Field::DayOfYear => date.day_of_year().into(),
            Field::DayOfWeek => (weekday(moment.days) + 1).into(),
            Field::JulianDay => i64::from(moment.days) + JULIAN_EPOCH,
            Field::Hour => hour.into(),
            Field::Hour12 => ((hour + 11) % 12 + 1).into(),
            Field::Minute => minute.into(),
            Field::Second => second.into(),
            Field::SecondOfDay => moment.time / SECOND,
        }
    }
}

impl Name {
    fn width(self) -> usize {
        if self.short { 3 } else { "September".len() }
    }

    fn write(self, name: &str, out: &mut String) -> Result {
        let name = if self.short { &name[..3] } else { name };
        self.letters.write(name, out)?;
        out.extend(std::iter::repeat_n(
            ' ',
            if self.padded { self.width() - name.len() } else { 0 },
        ));
        Ok(())
    }
}

impl Mark {
    fn write(self, initials: &str, out: &mut String) -> Result {
        for initial in initials.chars() {
            out.write_char(if self.lower { initial.to_ascii_lowercase() } else { initial })?;
            out.extend(self.dotted.then_some('.'));
        }
        Ok(())
    }
}

impl Letters {
    /// The case in which a format spells a word.
    pub fn of(spelling: &str) -> Self {
        let mut lower = spelling.chars().map(char::is_lowercase);
        match (lower.next(), lower.next()) {
            (Some(true), _) => Letters::Lower,
            (_, Some(true)) => Letters::Capitalized,
            _ => Letters::Upper,
        }
    }

    fn write(self, words: &str, out: &mut String) -> Result {
        let mut starts_word = true;
        words.chars().try_for_each(|letter| {
            let first = std::mem::replace(&mut starts_word, !letter.is_alphabetic());
            let upper = self == Letters::Upper || self == Letters::Capitalized && first;
            out.write_char(if upper {
                letter.to_ascii_uppercase()
            } else {
                letter.to_ascii_lowercase()
            })
        })
    }
}
