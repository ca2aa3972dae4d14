//! Formats of dates, times and timestamps: their three spellings, and writing by them.

use std::fmt::Write;

use super::{check_length, invalid, strip_prefix_blind};
use crate::diagnostic::Result;
use crate::value::DataType;
use crate::value::calendar::{
    Civil, MONTH_NAMES, SECOND, WEEKDAY_NAMES, iso_week, weekday,
};
use crate::value::moment::Moment;
use crate::value::write::offset_text;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::value) struct MomentFormat {
    pub(super) tokens: Vec<Token>,
    /// A number may lack its leading zero.
    pub(super) lenient: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token {
    /// A field, and whether it is written with leading zeros.
    Number(Field, bool),
    MonthName(Name),
    WeekdayName(Name),
    /// So many digits after the seconds.
    Fraction(u8),
    /// AM or PM, in lower case or not.
    Meridiem(bool),
    Zone,
    ZoneHour,
    ZoneMinute,
    Literal(char),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Field {
    Year,
    ShortYear,
    /// A two-digit year that is read as the one nearest to now.
    NearYear,
    IsoYear,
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
    short: bool,
    letters: Letters,
    padded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Letters {
    Upper,
    Lower,
    Capitalized,
}

/// The Julian day of 1970-01-01.
pub(super) const JULIAN_EPOCH: i64 = 2_440_588;

const SHORT: Name = Name { short: true, letters: Letters::Capitalized, padded: false };
const FULL: Name = Name { short: false, ..SHORT };

const fn number(field: Field) -> Token {
    Token::Number(field, true)
}

/// In each list, a word stands before any that it begins with.
const PHRASE_WORDS: &[(&str, Token)] = &[
    ("YYYY", number(Field::Year)),
    ("Y4", number(Field::Year)),
    ("YY", number(Field::ShortYear)),
    ("MMMM", Token::MonthName(FULL)),
    ("M4", Token::MonthName(FULL)),
    ("MMM", Token::MonthName(SHORT)),
    ("M3", Token::MonthName(SHORT)),
    ("MM", number(Field::Month)),
    ("MI", number(Field::Minute)),
    ("DDD", number(Field::DayOfYear)),
    ("D3", number(Field::DayOfYear)),
    ("DD", number(Field::Day)),
    ("D", Token::Literal('.')),
    ("EEEE", Token::WeekdayName(FULL)),
    ("E4", Token::WeekdayName(FULL)),
    ("EEE", Token::WeekdayName(SHORT)),
    ("E3", Token::WeekdayName(SHORT)),
    ("HH", number(Field::Hour)),
    ("SS", number(Field::Second)),
    ("T", Token::Meridiem(false)),
    ("Z", Token::Zone),
    ("B", Token::Literal(' ')),
];

/// What a VARDATE format may have beside those.
const VARDATE_WORDS: &[(&str, Token)] = &[
    ("MONTH", Token::MonthName(FULL)),
    ("MON", Token::MonthName(SHORT)),
    ("HH24", number(Field::Hour)),
    ("HH12", number(Field::Hour12)),
    ("AM", Token::Meridiem(false)),
    ("PM", Token::Meridiem(false)),
];

const FUNCTION_WORDS: &[(&str, Token)] = &[
    ("YYYY", number(Field::Year)),
    ("RRRR", number(Field::Year)),
    ("IYYY", number(Field::IsoYear)),
    ("YY", number(Field::ShortYear)),
    ("RR", number(Field::NearYear)),
    ("Q", number(Field::Quarter)),
    ("MONTH", Token::MonthName(FULL)),
    ("MON", Token::MonthName(SHORT)),
    ("MM", number(Field::Month)),
    ("MI", number(Field::Minute)),
    ("WW", number(Field::WeekOfYear)),
    ("IW", number(Field::IsoWeek)),
    ("W", number(Field::WeekOfMonth)),
    ("DAY", Token::WeekdayName(FULL)),
    ("DY", Token::WeekdayName(SHORT)),
    ("DDD", number(Field::DayOfYear)),
    ("DD", number(Field::Day)),
    ("D", number(Field::DayOfWeek)),
    ("J", number(Field::JulianDay)),
    ("HH24", number(Field::Hour)),
    ("HH12", number(Field::Hour12)),
    ("HH", number(Field::Hour12)),
    ("SSSSS", number(Field::SecondOfDay)),
    ("SS", number(Field::Second)),
    ("AM", Token::Meridiem(false)),
    ("PM", Token::Meridiem(false)),
    ("TZH", Token::ZoneHour),
    ("TZM", Token::ZoneMinute),
    ("TZR", Token::Zone),
    ("X", Token::Literal('.')),
];

fn word<'a>(text: &'a str, words: &[(&str, Token)]) -> Option<(Token, &'a str)> {
    words.iter().find_map(|(word, token)| Some((*token, strip_prefix_blind(text, word)?)))
}

impl MomentFormat {
    /// A FORMAT phrase for values of the type.
    pub fn new(format: &str, data: &DataType) -> Result<Self> {
        Self::of_phrase(format, data, &[])
    }

    pub fn of_vardate(format: &str) -> Result<Self> {
        Self::of_phrase(format, &DataType::TIMESTAMP, VARDATE_WORDS)
    }

    fn of_phrase(format: &str, data: &DataType, own_words: &[(&str, Token)]) -> Result<Self> {
        check_length(format)?;
        let mut tokens = Vec::new();
        let mut rest = format.trim_matches(' ');
        let mut nines = digit_fields(format, data).iter();
        while let Some(first) = rest.chars().next() {
            let found = word(rest, own_words)
                .or_else(|| spelled_fraction(rest, &tokens))
                .or_else(|| word(rest, PHRASE_WORDS))
                .or_else(|| phrase_fraction(rest, data))
                .or_else(|| {
                    let field = *(first == '9').then(|| nines.next())??;
                    Some((number(field), rest.strip_prefix(&"9999"[..field.width()])?))
                })
                .or_else(|| {
                    let literal = !first.is_ascii_alphanumeric() || "hms".contains(first);
                    literal.then(|| (Token::Literal(first), &rest[first.len_utf8()..]))
                });
            let Some((token, after)) = found else {
                let kind = if own_words.is_empty() { data.to_string() } else { "VARDATE".into() };
                return Err(invalid(format, format_args!("`{first}` means nothing in a {kind}"))
                    .help("use YYYY, YY, MM, MMM, DD, HH, MI, SS, S(n), T, Z, and B for a blank"));
            };
            rest = after;
            push(&mut tokens, token);
        }
        if tokens.contains(&Token::Meridiem(false)) {
            let hours = tokens.iter_mut().filter(|token| **token == number(Field::Hour));
            hours.for_each(|token| *token = number(Field::Hour12));
        }
        if tokens.iter().all(|token| matches!(token, Token::Literal(_))) {
            return Err(invalid(format, "it has no part of a date or time"));
        }
        if matches!(data, DataType::Time { .. }) && tokens.iter().any(Token::is_of_date) {
            return Err(invalid(format, "a TIME has no date").help("minutes are MI; MM is a month"));
        }
        Ok(Self { tokens, lenient: false })
    }

    /// A format of TO_CHAR, TO_DATE or TO_TIMESTAMP, where `FF` stands for `precision` digits.
    pub fn of_function(format: &str, precision: u8) -> Option<Self> {
        check_length(format).ok()?;
        let (mut tokens, mut rest, mut filled) = (Vec::new(), format, true);
        while let Some(first) = rest.chars().next() {
            if let Some(after) = strip_prefix_blind(rest, "FM") {
                (filled, rest) = (!filled, after);
            } else if let Some(after) = strip_prefix_blind(rest, "FF") {
                let digits = after.bytes().next().filter(|byte| matches!(byte, b'1'..=b'9'));
                push(&mut tokens, Token::Fraction(digits.map_or(precision, |byte| byte - b'0')));
                rest = &after[usize::from(digits.is_some())..];
            } else if let Some(quoted) = rest.strip_prefix('"') {
                let (text, after) = quoted.split_once('"')?;
                tokens.extend(text.chars().map(Token::Literal));
                rest = after;
            } else if let Some((token, after)) = word(rest, FUNCTION_WORDS) {
                tokens.push(token.spelled(rest, filled));
                rest = after;
            } else if first.is_ascii_alphanumeric() {
                return None;
            } else {
                tokens.push(Token::Literal(first));
                rest = &rest[first.len_utf8()..];
            }
        }
        Some(Self { tokens, lenient: true })
    }

    /// The most characters that it writes.
    pub fn width(&self) -> usize {
        let width = |token: &Token| match *token {
            Token::Number(field, _) => field.width(),
            Token::MonthName(name) | Token::WeekdayName(name) => name.width(),
            Token::Fraction(digits) => digits.into(),
            Token::Meridiem(_) | Token::ZoneMinute => 2,
            Token::Zone => 6,
            Token::ZoneHour => 3,
            Token::Literal(_) => 1,
        };
        self.tokens.iter().map(width).sum()
    }

    pub fn write(&self, moment: Moment, out: &mut String) {
        let (date, [hour, _, _, microsecond]) = (moment.civil(), moment.clock());
        for token in &self.tokens {
            // Writing to a string cannot fail.
            let _ = match *token {
                Token::Number(field, filled) => {
                    let mut buffer = itoa::Buffer::new();
                    let digits = buffer.format(field.of(moment, date));
                    let zeros = if filled { field.width().saturating_sub(digits.len()) } else { 0 };
                    out.extend(std::iter::repeat_n('0', zeros));
                    out.write_str(digits)
                }
                Token::MonthName(name) => name.write(MONTH_NAMES[date.month as usize - 1], out),
                Token::WeekdayName(name) => {
                    name.write(WEEKDAY_NAMES[weekday(moment.days) as usize], out)
                }
                Token::Fraction(digits) => {
                    let fraction =
                        u64::from(microsecond) * 1000 / 10_u64.pow(9 - u32::from(digits));
                    write!(out, "{fraction:00$}", usize::from(digits))
                }
                Token::Meridiem(false) => out.write_str(if hour < 12 { "AM" } else { "PM" }),
                Token::Meridiem(true) => out.write_str(if hour < 12 { "am" } else { "pm" }),
                Token::Zone => write_offset(moment, 0..6, out),
                Token::ZoneHour => write_offset(moment, 0..3, out),
                Token::ZoneMinute => write_offset(moment, 4..6, out),
                Token::Literal(character) => out.write_char(character),
            };
        }
    }
}

/// A part of `+hh:mm`, or nothing for a value without an offset.
fn write_offset(moment: Moment, part: std::ops::Range<usize>, out: &mut String) -> std::fmt::Result {
    let Some(text) = moment.offset.map(offset_text) else { return Ok(()) };
    text[part].iter().try_for_each(|byte| out.write_char(char::from(*byte)))
}

/// A fraction of no digits takes its point with it.
fn push(tokens: &mut Vec<Token>, token: Token) {
    if token == Token::Fraction(0) {
        tokens.pop_if(|last| *last == Token::Literal('.'));
    } else {
        tokens.push(token);
    }
}

/// `S(n)` or `S(F)`.
fn phrase_fraction<'a>(text: &'a str, data: &DataType) -> Option<(Token, &'a str)> {
    let (count, rest) = strip_prefix_blind(text, "S(")?.split_once(')')?;
    let digits = match count {
        "F" | "f" => data.fraction_digits(),
        count => count.parse().ok().filter(|digits| *digits <= 6)?,
    };
    Some((Token::Fraction(digits), rest))
}

/// An S for each digit, as in `SS.SSSSSS`. It can only follow the seconds.
fn spelled_fraction<'a>(text: &'a str, before: &[Token]) -> Option<(Token, &'a str)> {
    let rest = text.trim_start_matches(['S', 's']);
    let digits = text.len() - rest.len();
    // A small s right after them is the letter of their unit.
    let is_unit = text.starts_with('s') && before.last() == Some(&number(Field::Second));
    let follows_seconds = before.contains(&number(Field::Second)) && !is_unit;
    (follows_seconds && (1..=6).contains(&digits) && !rest.starts_with('('))
        .then_some((Token::Fraction(digits as u8), rest))
}

/// What the nines of an old format such as `99/99/99` stand for.
fn digit_fields(format: &str, data: &DataType) -> &'static [Field] {
    match (data, format.matches('9').count()) {
        (DataType::Date, 6) => &[Field::ShortYear, Field::Month, Field::Day],
        (DataType::Date, 8) => &[Field::Year, Field::Month, Field::Day],
        (DataType::Time { .. }, 6) => &[Field::Hour, Field::Minute, Field::Second],
        _ => &[],
    }
}

impl Token {
    fn is_of_date(&self) -> bool {
        use Field::{Hour, Hour12, Minute, Second, SecondOfDay};
        match self {
            Token::Number(field, _) => {
                !matches!(field, Hour | Hour12 | Minute | Second | SecondOfDay)
            }
            token => matches!(token, Token::MonthName(_) | Token::WeekdayName(_)),
        }
    }

    /// In a function's format, a name takes the case in which its token is spelled.
    fn spelled(self, spelling: &str, filled: bool) -> Self {
        let mut lower = spelling.chars().map(char::is_lowercase);
        let letters = match (lower.next(), lower.next()) {
            (Some(true), _) => Letters::Lower,
            (_, Some(true)) => Letters::Capitalized,
            _ => Letters::Upper,
        };
        match self {
            Token::Number(field, _) => Token::Number(field, filled),
            Token::MonthName(name) => Token::MonthName(Name { letters, padded: filled, ..name }),
            Token::WeekdayName(name) => {
                Token::WeekdayName(Name { letters, padded: filled, ..name })
            }
            Token::Meridiem(_) => Token::Meridiem(letters == Letters::Lower),
            other => other,
        }
    }
}

impl Field {
    pub(super) fn width(self) -> usize {
        match self {
            Field::Quarter | Field::WeekOfMonth | Field::DayOfWeek => 1,
            Field::DayOfYear => 3,
            Field::Year | Field::IsoYear => 4,
            Field::SecondOfDay => 5,
            Field::JulianDay => 7,
            _ => 2,
        }
    }

    #[inline]
    fn of(self, moment: Moment, date: Civil) -> i64 {
        let [hour, minute, second, _] = moment.clock();
        match self {
            Field::Year => date.year.into(),
            Field::ShortYear | Field::NearYear => date.year.rem_euclid(100).into(),
            Field::IsoYear => iso_week(moment.days).0.into(),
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

    fn write(self, name: &str, out: &mut String) -> std::fmt::Result {
        let name = if self.short { &name[..3] } else { name };
        let name = match self.letters {
            Letters::Upper => &name.to_ascii_uppercase(),
            Letters::Lower => &name.to_ascii_lowercase(),
            Letters::Capitalized => name,
        };
        write!(out, "{name:0$}", if self.padded { self.width() } else { 0 })
    }
}
