//! The date and time formats of TO_CHAR, TO_DATE and TO_TIMESTAMP.

use super::moment::{MomentFormat, push, word};
use super::token::{FULL, Field, Letters, Mark, Name, PLAIN, SHORT, Token, number};
use super::{check_length, strip_prefix_blind};
use crate::value::calendar::SECOND;
use crate::value::moment::Moment;
use crate::value::{IntervalType, IntervalUnit};

const DOTTED: Mark = Mark { dotted: true, ..PLAIN };

/// A word stands before any that it begins with.
const WORDS: &[(&str, Token)] = &[
    ("SYYYY", number(Field::Year)),
    ("YYYY", number(Field::Year)),
    ("YYY", number(Field::YearEnd(3))),
    ("YY", number(Field::ShortYear)),
    ("SYEAR", Token::YearInWords(Letters::Upper)),
    ("YEAR", Token::YearInWords(Letters::Upper)),
    ("Y", number(Field::YearEnd(1))),
    ("RRRR", number(Field::FullOrNearYear)),
    ("RR", number(Field::NearYear)),
    ("IYYY", number(Field::IsoYear(4))),
    ("IYY", number(Field::IsoYear(3))),
    ("IY", number(Field::IsoYear(2))),
    ("IW", number(Field::IsoWeek)),
    ("I", number(Field::IsoYear(1))),
    ("SCC", number(Field::Century)),
    ("CC", number(Field::Century)),
    ("Q", number(Field::Quarter)),
    ("MONTH", Token::MonthName(FULL)),
    ("MON", Token::MonthName(SHORT)),
    ("MM", number(Field::Month)),
    ("RM", Token::RomanMonth(Letters::Upper)),
    ("MI", number(Field::Minute)),
    ("WW", number(Field::WeekOfYear)),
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
    ("AM", Token::Meridiem(PLAIN)),
    ("PM", Token::Meridiem(PLAIN)),
    ("A.M.", Token::Meridiem(DOTTED)),
    ("P.M.", Token::Meridiem(DOTTED)),
    ("AD", Token::Era(PLAIN)),
    ("BC", Token::Era(PLAIN)),
    ("A.D.", Token::Era(DOTTED)),
    ("B.C.", Token::Era(DOTTED)),
    ("TZH", Token::ZoneHour),
    ("TZM", Token::ZoneMinute),
    ("TZR", Token::Zone),
    ("X", Token::Literal('.')),
];

/// The words that stand for a whole format.
const SHORTHANDS: [(&str, &str); 3] =
    [("DL", "FMDay, Month FMDD, YYYY"), ("DS", "FMMM/DD/YYYY"), ("TS", "HH:MI:SS AM")];

impl MomentFormat {
    /// To write with, `precision` is the digits that `FF` stands for. To read with, it is `None`.
    pub fn of_function(format: &str, precision: Option<u8>) -> Option<Self> {
        check_length(format).ok()?;
        let (mut tokens, mut rest) = (Vec::new(), format);
        let (mut filled, mut lenient) = (true, true);
        while let Some(first) = rest.chars().next() {
            let after = |word| strip_prefix_blind(rest, word);
            let shorthand = SHORTHANDS.iter().find_map(|(word, whole)| Some((whole, after(word)?)));
            rest = if let Some(after) = after("FM") {
                filled = !filled;
                after
            } else if let Some(after) = after("FX") {
                lenient = false;
                after
            } else if let Some(after) = after("FF") {
                fraction(after, precision, &mut tokens)
            } else if let Some(after) = after("Y,YYY") {
                tokens.extend([
                    number(Field::Millennium),
                    Token::Literal(','),
                    number(Field::YearEnd(3)),
                ]);
                after
            } else if let Some((whole, after)) = shorthand.filter(|_| after("DSP").is_none()) {
                tokens.extend(Self::of_function(whole, precision)?.tokens);
                after
            } else if let Some(quoted) = rest.strip_prefix('"') {
                let (text, after) = quoted.split_once('"')?;
                tokens.extend(text.chars().map(Token::Literal));
                after
            } else if let Some((token, after)) = word(rest, WORDS) {
                let (token, after) = match (token, strip_prefix_blind(after, "SP")) {
                    (Token::Number(field, _), Some(after)) => {
                        (Token::Words(field, Letters::Upper), after)
                    }
                    _ => (token, after),
                };
                tokens.push(spelled(token, Letters::of(rest), filled));
                after
            } else if first.is_ascii_alphanumeric() {
                return None;
            } else {
                tokens.push(Token::Literal(first));
                &rest[first.len_utf8()..]
            };
        }
        Some(Self { tokens, lenient })
    }

    /// `None` if the format names a part that the interval lacks.
    pub fn write_interval(&self, amount: i64, interval: IntervalType) -> Option<String> {
        let mut out = String::from(if amount < 0 { "-" } else { "" });
        let amount = amount.checked_abs()?;
        for token in &self.tokens {
            let Token::Number(field, filled) = *token else {
                let moment = Moment { time: amount % SECOND, ..Moment::default() };
                matches!(token, Token::Literal(_) | Token::Fraction(_)).then_some(())?;
                token.write(moment, moment.civil(), &mut out).ok()?;
                continue;
            };
            let (unit, larger) = match field {
                Field::Year | Field::ShortYear | Field::YearEnd(_) => (IntervalUnit::Year, None),
                Field::Month => (IntervalUnit::Month, Some(IntervalUnit::Year)),
                Field::Day | Field::DayOfYear => (IntervalUnit::Day, None),
                Field::Hour | Field::Hour12 => (IntervalUnit::Hour, Some(IntervalUnit::Day)),
                Field::Minute => (IntervalUnit::Minute, Some(IntervalUnit::Hour)),
                Field::Second => (IntervalUnit::Second, Some(IntervalUnit::Minute)),
                _ => return None,
            };
            ((unit <= IntervalUnit::Month) == interval.in_months()).then_some(())?;
            // A field that the format and the interval both start with has no upper bound.
            let larger = larger.filter(|larger| *larger >= interval.leading || self.shows(*larger));
            let part = larger.map_or(amount, |larger| amount % larger.size());
            field.write(part / unit.size(), filled, &mut out).ok()?;
        }
        Some(out)
    }

    fn shows(&self, unit: IntervalUnit) -> bool {
        self.tokens.iter().any(|token| match (token, unit) {
            (Token::Number(field, _), IntervalUnit::Year) => {
                matches!(field, Field::Year | Field::ShortYear | Field::YearEnd(_))
            }
            (Token::Number(Field::Day | Field::DayOfYear, _), IntervalUnit::Day)
            | (Token::Number(Field::Hour | Field::Hour12, _), IntervalUnit::Hour)
            | (Token::Number(Field::Minute, _), IntervalUnit::Minute) => true,
            _ => false,
        })
    }
}

/// Adds the tokens of `FF`, which `rest` follows. Without a digit it writes its own point.
fn fraction<'a>(rest: &'a str, precision: Option<u8>, tokens: &mut Vec<Token>) -> &'a str {
    let given = rest.bytes().next().filter(|byte| matches!(byte, b'1'..=b'9'));
    if given.is_none() && precision.is_some() && tokens.last() == Some(&number(Field::Second)) {
        tokens.push(Token::Literal('.'));
    }
    push(tokens, Token::Fraction(given.map_or(precision.unwrap_or(9), |byte| byte - b'0')));
    &rest[usize::from(given.is_some())..]
}

/// A name takes the case in which the format spells it.
fn spelled(token: Token, letters: Letters, filled: bool) -> Token {
    let lower = letters == Letters::Lower;
    match token {
        Token::Number(field, _) => Token::Number(field, filled),
        Token::Words(field, _) => Token::Words(field, letters),
        Token::YearInWords(_) => Token::YearInWords(letters),
        Token::RomanMonth(_) => Token::RomanMonth(if lower { letters } else { Letters::Upper }),
        Token::MonthName(name) => Token::MonthName(Name { letters, padded: filled, ..name }),
        Token::WeekdayName(name) => Token::WeekdayName(Name { letters, padded: filled, ..name }),
        Token::Meridiem(mark) => Token::Meridiem(Mark { lower, ..mark }),
        Token::Era(mark) => Token::Era(Mark { lower, ..mark }),
        other => other,
    }
}
