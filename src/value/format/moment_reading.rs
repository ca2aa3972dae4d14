//! Reading dates, times and timestamps from text.

use super::moment::{Field, JULIAN_EPOCH, MomentFormat, Token};
use super::strip_prefix_blind;
use crate::value::calendar::{
    Civil, HOUR, MINUTE, MONTH_NAMES, SECOND, WEEKDAY_NAMES, checked_date, fraction_unit, weekday,
};
use crate::value::moment::Moment;
use crate::value::{Alteration, DataType, Settings, Value, Zone};

/// How a year that a text shortens or leaves out is completed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::value) struct Years {
    /// Two-digit years below this are 20yy, the others 19yy.
    pub century_break: u8,
    pub current: i32,
}

impl From<&Settings> for Years {
    fn from(settings: &Settings) -> Self {
        let current = Civil::from_days(settings.today()).year;
        Self { century_break: settings.century_break, current }
    }
}

/// The parts that a text gave, before they are judged together.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::value) struct Reading {
    /// A bit for each field that has been set.
    given: u32,
    /// With the field that gave it.
    year: Option<(Field, u32)>,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    weekday: Option<u32>,
    hour: u32,
    /// Whether a 12-hour clock showed PM.
    afternoon: Option<bool>,
    minute: u32,
    second: u32,
    microsecond: i64,
    /// Minutes east of UTC.
    offset: Option<i16>,
    zone_is_west: bool,
}

/// Reads ISO 8601, or Teradata's ANSI form of it. Any separator will do within the date.
pub(in crate::value) fn read_iso(text: &str, data: &DataType) -> Option<Reading> {
    let (mut cursor, mut reading) = (Cursor(text), Reading::default());
    if !matches!(data, DataType::Time { .. }) {
        reading.year = Some((Field::Year, cursor.digits(4)?));
        reading.month = Some(cursor.separator()?.digits(2)?);
        reading.day = Some(cursor.separator()?.digits(2)?);
    }
    if matches!(data, DataType::Timestamp { .. }) && !cursor.skip(&['T']) {
        cursor.separator()?;
    }
    if *data != DataType::Date {
        reading.hour = cursor.digits(2)?;
        reading.minute = cursor.separator()?.digits(2)?;
        reading.second = cursor.separator()?.digits(2)?;
        if cursor.skip(&['.']) {
            reading.microsecond = cursor.fraction(data.fraction_digits())?;
        }
        cursor.skip(&[' ']);
        cursor.zone(&mut reading)?;
    }
    cursor.0.is_empty().then_some(reading)
}

impl MomentFormat {
    /// Reads text that has no blanks around it.
    pub fn read(&self, text: &str) -> Option<Reading> {
        let (mut cursor, mut reading) = (Cursor(text), Reading::default());
        let mut tokens = &self.tokens[..];
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            match (*token, rest) {
                (Token::Number(field, _), _) => {
                    let field = cursor.widened(field, rest);
                    reading.set(field, self.number(field, rest, &mut cursor)?)?;
                }
                (Token::MonthName(_), _) => {
                    reading.set(Field::Month, cursor.name(&MONTH_NAMES)?)?
                }
                (Token::WeekdayName(_), _) => reading.weekday = Some(cursor.name(&WEEKDAY_NAMES)?),
                (Token::Literal(_), [Token::Fraction(_), after @ ..]) if !cursor.at_fraction() => {
                    tokens = after
                }
                (Token::Fraction(digits), _) => reading.microsecond = cursor.fraction(digits)?,
                (Token::Meridiem(_), _) => {
                    reading.afternoon = Some(cursor.name(&["AM", "PM"])? == 2)
                }
                (Token::Zone, _) => cursor.zone(&mut reading)?,
                (Token::ZoneHour, _) => cursor.zone_hour(&mut reading)?,
                (Token::ZoneMinute, _) => cursor.zone_minute(&mut reading)?,
                (Token::Literal(letter), _) if letter.is_alphanumeric() => {
                    cursor.0 = strip_prefix_blind(cursor.0, letter.encode_utf8(&mut [0; 4]))?
                }
                (Token::Literal(_), [Token::Zone]) if cursor.0.is_empty() => {}
                (Token::Literal(_), _) => {
                    cursor.separator()?;
                    if self.lenient && !matches!(rest, [Token::Literal(_), ..]) {
                        cursor.0 = cursor.0.trim_start_matches(' ');
                    }
                }
            }
        }
        cursor.0.is_empty().then_some(reading)
    }

    fn number(&self, field: Field, following: &[Token], cursor: &mut Cursor<'_>) -> Option<u32> {
        let bounded = !matches!(following, [Token::Number(..) | Token::Fraction(_), ..]);
        let is_year = matches!(field, Field::Year | Field::ShortYear | Field::NearYear);
        let may_be_short = self.lenient && bounded && !is_year;
        cursor.digits(if may_be_short { field.width().min(cursor.run()) } else { field.width() })
    }
}

impl Reading {
    fn set(&mut self, field: Field, number: u32) -> Option<()> {
        // MM written for MI gives a second month, and would leave the minutes at zero.
        let bit = 1 << field as u32;
        if self.given & bit != 0 {
            return None;
        }
        self.given |= bit;
        match field {
            Field::Year | Field::ShortYear | Field::NearYear => self.year = Some((field, number)),
            Field::Month => self.month = Some(number),
            Field::Day => self.day = Some(number),
            Field::DayOfYear => self.day_of_year = Some(number),
            Field::DayOfWeek => self.weekday = Some(number),
            Field::JulianDay => {
                let date = Civil::from_days(checked_date(i64::from(number) - JULIAN_EPOCH).ok()?);
                self.year = Some((Field::Year, date.year.try_into().ok()?));
                (self.month, self.day) = (Some(date.month), Some(date.day));
            }
            Field::Hour12 if !(1..=12).contains(&number) => return None,
            Field::Hour | Field::Hour12 => self.hour = number,
            Field::Minute => self.minute = number,
            Field::Second => self.second = number,
            Field::SecondOfDay => {
                (self.hour, self.minute, self.second) =
                    (number / 3600, number / 60 % 60, number % 60)
            }
            Field::IsoYear
            | Field::Quarter
            | Field::WeekOfYear
            | Field::IsoWeek
            | Field::WeekOfMonth => return None,
        }
        Some(())
    }

    fn days(&self, years: Years) -> Option<i32> {
        let century = |pivot: u32, year: u32| year + if year < pivot { 2000 } else { 1900 };
        let year = match self.year {
            None => years.current,
            Some((Field::ShortYear, year)) => century(years.century_break.into(), year) as i32,
            Some((Field::NearYear, year)) => century(50, year) as i32,
            Some((_, year)) => year as i32,
        };
        let days = match self.day_of_year {
            Some(day) => Some(Civil { year, month: 1, day: 1 }.to_days()? + day as i32 - 1)
                .filter(|days| Civil::from_days(*days).year == year)?,
            None => Civil { year, month: self.month.unwrap_or(1), day: self.day.unwrap_or(1) }
                .to_days()?,
        };
        self.weekday.is_none_or(|named| named == weekday(days) + 1).then_some(days)
    }

    fn time(&self) -> Option<i64> {
        let hour = match self.afternoon {
            Some(afternoon) if self.hour <= 12 => self.hour % 12 + 12 * u32::from(afternoon),
            _ => self.hour,
        };
        (hour < 24 && self.minute < 60 && self.second < 62).then(|| {
            i64::from(hour) * HOUR
                + i64::from(self.minute) * MINUTE
                + i64::from(self.second.min(59)) * SECOND
                + self.microsecond
        })
    }

    /// `None` if the day or the time does not exist.
    pub fn moment(&self, years: Years) -> Option<Moment> {
        Some(Moment { days: self.days(years)?, time: self.time()?, offset: self.offset })
    }

    /// The value of the type that the parts make. `None` if they make none.
    pub fn value(
        &self,
        data: &DataType,
        years: Years,
        zone: &Zone,
    ) -> Option<(Value<'static>, Option<Alteration>)> {
        let moment = match data {
            DataType::Date => Moment { offset: None, ..self.moment(years)? },
            _ if self.microsecond % fraction_unit(data.fraction_digits()) != 0 => return None,
            DataType::Time { .. } => Moment { days: 0, time: self.time()?, offset: self.offset },
            _ => self.moment(years)?,
        };
        let held = moment.held_as(data, zone);
        let alteration = match self.year {
            Some((Field::ShortYear, _)) => Some(Alteration::TwoDigitYear),
            _ if *data == DataType::Date => None,
            _ if self.second > 59 => Some(Alteration::LeapSecond),
            _ => (self.offset.is_some() && held.offset != self.offset).then_some(Alteration::MovedToSessionZone),
        };
        Some((held.value(data).ok()?, alteration))
    }
}

/// The text that is still to read.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    /// How many digits come next.
    fn run(&self) -> usize {
        self.0.bytes().take_while(u8::is_ascii_digit).count()
    }

    /// Exactly `count` digits: at least one, and at most nine.
    fn digits(&mut self, count: usize) -> Option<u32> {
        let (digits, rest) = self.0.split_at_checked(count).filter(|_| count > 0)?;
        self.0 = rest;
        digits
            .bytes()
            .try_fold(0, |number, byte| Some(number * 10 + char::from(byte).to_digit(10)?))
    }

    /// Four digits are taken for a two-digit year, where the text has two to spare.
    fn widened(&self, field: Field, following: &[Token]) -> Field {
        if !matches!(field, Field::ShortYear | Field::NearYear) {
            return field;
        }
        let adjoining = following.iter().map_while(|token| match token {
            Token::Number(field, _) => Some(field.width()),
            _ => None,
        });
        if self.run() == 4 + adjoining.sum::<usize>() { Field::Year } else { field }
    }

    fn skip(&mut self, any_of: &[char]) -> bool {
        self.0.strip_prefix(any_of).map(|rest| self.0 = rest).is_some()
    }

    fn separator(&mut self) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(|c: char| !c.is_alphanumeric() && !c.is_control())?;
        Some(self)
    }

    /// The position, from 1, of the name that comes next, in full or in its first three letters.
    fn name(&mut self, names: &[&str]) -> Option<u32> {
        let (position, rest) = (1..).zip(names).find_map(|(position, name)| {
            let short = || strip_prefix_blind(self.0, name.get(..3)?);
            Some((position, strip_prefix_blind(self.0, name).or_else(short)?))
        })?;
        self.0 = rest;
        Some(position)
    }

    fn at_fraction(&self) -> bool {
        matches!(self.0.as_bytes(), [b'.' | b',' | b':', b'0'..=b'9', ..])
    }

    /// Up to `most` digits after the seconds, in microseconds. Any past the sixth must be zeros.
    fn fraction(&mut self, most: u8) -> Option<i64> {
        let count = Some(self.run()).filter(|count| *count <= most.into())?;
        let nanoseconds = i64::from(self.digits(count)?) * 10_i64.pow(9 - count as u32);
        (nanoseconds % 1000 == 0).then_some(nanoseconds / 1000)
    }

    /// Nothing, `Z`, or an offset such as `+02`, `+0200` or `+02:00`.
    fn zone(&mut self, reading: &mut Reading) -> Option<()> {
        if !self.0.starts_with(['+', '-']) {
            reading.offset = self.skip(&['Z']).then_some(0);
            return Some(());
        }
        self.zone_hour(reading)?;
        if self.skip(&[':']) || self.run() > 0 { self.zone_minute(reading) } else { Some(()) }
    }

    fn zone_hour(&mut self, reading: &mut Reading) -> Option<()> {
        reading.zone_is_west = self.0.starts_with('-');
        self.skip(&['+', '-']);
        // One digit will do where a colon or the end follows it.
        let minutes = self.digits(self.run().min(2)).filter(|hours| *hours <= 14)? as i16 * 60;
        reading.offset = Some(if reading.zone_is_west { -minutes } else { minutes });
        Some(())
    }

    fn zone_minute(&mut self, reading: &mut Reading) -> Option<()> {
        let minutes = self.digits(2).filter(|minutes| *minutes < 60)? as i16;
        *reading.offset.get_or_insert(0) += if reading.zone_is_west { -minutes } else { minutes };
        Some(())
    }
}
