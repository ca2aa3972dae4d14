//! The FORMAT phrases of dates, times and timestamps, and writing by any of their formats.

use super::token::{FULL, Field, PLAIN, SHORT, Token, number};
use super::{check_length, invalid, strip_prefix_blind};
use crate::diagnostic::Result;
use crate::value::DataType;
use crate::value::moment::Moment;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::value) struct MomentFormat {
    pub(super) tokens: Vec<Token>,
    /// A number may lack its leading zero, and a time its last parts.
    pub(super) lenient: bool,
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
    ("T", Token::Meridiem(PLAIN)),
    ("Z", Token::Zone),
    ("B", Token::Literal(' ')),
];

/// What a VARDATE format may have beside those.
const VARDATE_WORDS: &[(&str, Token)] = &[
    ("MONTH", Token::MonthName(FULL)),
    ("MON", Token::MonthName(SHORT)),
    ("HH24", number(Field::Hour)),
    ("HH12", number(Field::Hour12)),
    ("AM", Token::Meridiem(PLAIN)),
    ("PM", Token::Meridiem(PLAIN)),
];

pub(super) fn word<'a>(text: &'a str, words: &[(&str, Token)]) -> Option<(Token, &'a str)> {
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
        if tokens.contains(&Token::Meridiem(PLAIN)) {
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

    /// The most characters that it writes.
    pub fn width(&self) -> usize {
        self.tokens.iter().map(Token::width).sum()
    }

    pub fn write(&self, moment: Moment, out: &mut String) {
        let date = moment.civil();
        // Writing to a string cannot fail.
        let _ = self.tokens.iter().try_for_each(|token| token.write(moment, date, out));
    }
}

/// A fraction of no digits takes its point with it.
pub(super) fn push(tokens: &mut Vec<Token>, token: Token) {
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
