//! FORMAT phrases of numbers.

use super::{MAX_LENGTH, check_length, invalid};
use crate::diagnostic::Result;
use crate::value::decimal::{Digits, Rounding};
use crate::value::numeral::{Style, ZONED_DIGITS};
use crate::value::{DataType, Decimal};

#[derive(Clone, Debug, PartialEq)]
pub(in crate::value) enum NumberFormat {
    /// `FN9`: as few characters as the value needs.
    Shortest,
    Picture {
        mantissa: Picture,
        exponent: Option<Picture>,
    },
}

/// A number's layout, one slot for each character.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::value) struct Picture {
    slots: Vec<Slot>,
    /// The sign or currency that moves up to the first digit.
    floating: Option<char>,
    whole_digits: usize,
    scale: usize,
    style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slot {
    Digit,
    /// A digit that is blank as a leading zero.
    OptionalDigit,
    /// The room that the floating symbol needs when every digit is used.
    Room,
    Comma,
    Point,
    /// Where the fraction starts, with no character to show it.
    ImpliedPoint,
    /// `+` or `-`.
    Sign(char),
    Literal(char),
}

const CURRENCIES: [char; 5] = ['$', '£', '¥', '¤', '€'];

impl NumberFormat {
    pub fn new(format: &str, data: &DataType) -> Result<Self> {
        check_length(format)?;
        if format.eq_ignore_ascii_case("FN9") {
            return Ok(Self::Shortest);
        }
        let refuse = |why: String| {
            invalid(format, why)
                .help("a number's format is built from 9, Z, +, -, $, `,`, `.` and V")
        };
        let symbols = expand(format.trim_matches(' '), data).map_err(refuse)?;
        let mut parts = symbols.splitn(2, |symbol| *symbol == 'E').map(Picture::new);
        let mantissa = parts.next().transpose().map_err(refuse)?.unwrap_or_default();
        Ok(Self::Picture { mantissa, exponent: parts.next().transpose().map_err(refuse)? })
    }

    /// The format of a numeric type that has no FORMAT.
    pub fn default_of(data: &DataType) -> Result<Self> {
        let format = match data {
            DataType::Float => "-9.99999999999999E-999",
            // Without a 9, zero would be all blanks.
            DataType::Decimal { scale: 0, .. } => "-(I)9.",
            DataType::Decimal { .. } => "--(I).9(F)",
            DataType::Number { .. } => "FN9",
            _ => "-(I)9",
        };
        Self::new(format, data)
    }

    /// What the format says about reading a number.
    pub fn style(&self) -> Style {
        match self {
            Self::Shortest => Style::default(),
            Self::Picture { mantissa, .. } => mantissa.style,
        }
    }

    /// The most characters that it writes.
    pub fn width(&self) -> usize {
        match self {
            Self::Shortest => usize::from(Decimal::MAX_DIGITS) + 2,
            Self::Picture { mantissa, exponent } => {
                mantissa.width() + exponent.as_ref().map_or(0, |exponent| 1 + exponent.width())
            }
        }
    }

    /// `None` if the number is too wide for the format.
    pub fn write(&self, mut number: Digits) -> Option<String> {
        match self {
            Self::Shortest => {
                let text = number.floating(Decimal::MAX_DIGITS)?.0.to_string();
                let bare = text.starts_with("0.") || text.starts_with("-0.");
                Some(if bare { text.replacen('0', "", 1) } else { text })
            }
            Self::Picture { mantissa, exponent: None } => mantissa.write(number),
            Self::Picture { mantissa, exponent: Some(exponent) } => {
                let excess = number.whole_digits() - mantissa.whole_digits as i32;
                let mut power = if number.magnitude == 0 { 0 } else { excess };
                number.shift(-power);
                // Rounding may carry into one more digit, as 9.99 does into 10.0.
                let text = mantissa.write(number).or_else(|| {
                    power += 1;
                    number.shift(-1);
                    mantissa.write(number)
                })?;
                Some(format!("{text}E{}", exponent.write(Decimal::from(i64::from(power)).into())?))
            }
        }
    }
}

/// The symbols in capitals, with `9(3)`, `9(I)` and `9(F)` spelled out.
fn expand(format: &str, data: &DataType) -> Result<Vec<char>, String> {
    let (precision, scale) = data.digits().unwrap_or((Decimal::MAX_DIGITS, 0));
    let format = format.to_ascii_uppercase();
    let (mut symbols, mut rest) = (Vec::new(), format.as_str());
    while let Some(symbol) = rest.chars().next() {
        rest = &rest[symbol.len_utf8()..];
        let mut count = 1;
        if let Some((repeat, after)) = rest.strip_prefix('(').and_then(|r| r.split_once(')')) {
            count = match repeat.trim() {
                "I" => precision.saturating_sub(scale),
                "F" => scale,
                number => number.parse().map_err(|_| format!("({repeat}) is not a count"))?,
            };
            rest = after;
        }
        symbols.extend(std::iter::repeat_n(if symbol == 'L' { '$' } else { symbol }, count.into()));
    }
    if symbols.len() > MAX_LENGTH {
        return Err(format!("it describes more than {MAX_LENGTH} characters"));
    }
    Ok(symbols)
}

impl Picture {
    fn new(symbols: &[char]) -> Result<Self, String> {
        let is_digit = |symbol: &char| matches!(symbol, '9' | 'Z');
        let lead = &symbols[..symbols.iter().position(is_digit).unwrap_or(symbols.len())];
        let repeated = |symbol: &char| lead.iter().filter(|other| *other == symbol).count() > 1;
        let floating = ['+', '-'].into_iter().chain(CURRENCIES).find(repeated);
        let last_digit = symbols.iter().rposition(is_digit).unwrap_or(0);
        let mut picture = Self { floating, ..Self::default() };
        let mut in_fraction = false;
        for (index, &symbol) in symbols.iter().enumerate() {
            let among_digits = (lead.len()..last_digit).contains(&index);
            let slot = match symbol {
                _ if Some(symbol) == floating && index < lead.len() => {
                    if picture.slots.contains(&Slot::Room) {
                        Slot::OptionalDigit
                    } else {
                        Slot::Room
                    }
                }
                '9' => Slot::Digit,
                'Z' => Slot::OptionalDigit,
                ',' => Slot::Comma,
                '.' | 'D' | 'V' if in_fraction => return Err("it has two points".to_owned()),
                '.' | 'D' => Slot::Point,
                'V' => Slot::ImpliedPoint,
                '-' if among_digits => Slot::Literal('-'),
                '+' | '-' => Slot::Sign(symbol),
                'B' | ' ' => Slot::Literal(' '),
                '/' | ':' | '%' => Slot::Literal(symbol),
                _ if CURRENCIES.contains(&symbol) => Slot::Literal(symbol),
                'C' | 'N' => {
                    let name = if symbol == 'C' { "USD" } else { "US Dollars" };
                    picture.slots.extend(name.chars().map(Slot::Literal));
                    continue;
                }
                'G' | 'S' => continue,
                _ => return Err(format!("`{symbol}` means nothing in a number")),
            };
            in_fraction |= matches!(slot, Slot::Point | Slot::ImpliedPoint);
            if slot.is_digit() {
                *(if in_fraction { &mut picture.scale } else { &mut picture.whole_digits }) += 1;
            }
            picture.style.inner_blanks |= among_digits && slot == Slot::Literal(' ');
            picture.slots.push(slot);
        }
        if picture.whole_digits + picture.scale == 0 {
            return Err("it has no place for a digit".to_owned());
        }
        if symbols.contains(&'G') {
            picture.group_thousands();
        }
        picture.style.zoned = symbols.contains(&'S');
        picture.style.currency = symbols.iter().copied().find(|s| CURRENCIES[1..].contains(s));
        if symbols.contains(&'V') {
            picture.style.implied_scale = picture.scale as u8;
        }
        Ok(picture)
    }

    fn group_thousands(&mut self) {
        let mut left = self.whole_digits;
        for slot in std::mem::take(&mut self.slots) {
            self.slots.push(slot);
            if slot.is_digit() && left > 0 {
                left -= 1;
                if left > 0 && left.is_multiple_of(3) {
                    self.slots.push(Slot::Comma);
                }
            }
        }
    }

    fn width(&self) -> usize {
        self.slots.iter().filter(|slot| **slot != Slot::ImpliedPoint).count()
    }

    fn write(&self, number: Digits) -> Option<String> {
        // Places past the number's own are zeros, and need not fit among its 38 digits.
        let places = number.scale.min(self.scale as i32).max(-(self.whole_digits as i32) - 1);
        let (rounded, _) = number.round(places, Rounding::HalfEven)?;
        let zeros = if rounded == 0 { 0 } else { (self.scale as i32 - places) as usize };
        let count = self.whole_digits + self.scale;
        let digits =
            format!("{:0>count$}", rounded.unsigned_abs().to_string() + &"0".repeat(zeros));
        if digits.len() > count {
            return None;
        }
        let mut digits = digits.into_bytes();
        if let Some(last) = digits.last_mut().filter(|_| self.style.zoned) {
            *last = ZONED_DIGITS[usize::from(rounded < 0)][usize::from(*last - b'0')];
        }
        if rounded == 0 && !self.slots.contains(&Slot::Digit) {
            return Some(" ".repeat(self.width()));
        }
        Some(self.lay_out(&digits, rounded < 0))
    }

    fn lay_out(&self, digits: &[u8], negative: bool) -> String {
        let shown = |symbol: char| match symbol {
            '+' | '-' if negative => '-',
            '-' => ' ',
            symbol => symbol,
        };
        let mut digits = digits.iter().copied().map(char::from);
        let (mut text, mut started) = (String::new(), false);
        for &slot in &self.slots {
            let digit = if slot.is_digit() { digits.next() } else { None };
            let starts = matches!(slot, Slot::Digit | Slot::Point | Slot::ImpliedPoint)
                || digit.is_some_and(|digit| digit != '0');
            if starts && !started {
                started = true;
                if let Some(symbol) = self.floating {
                    text.pop();
                    text.push(shown(symbol));
                }
            }
            text.extend(match slot {
                Slot::Room | Slot::OptionalDigit | Slot::Comma if !started => Some(' '),
                Slot::Digit | Slot::OptionalDigit => digit,
                Slot::Room => Some(' '),
                Slot::Comma => Some(','),
                Slot::Point => Some('.'),
                Slot::ImpliedPoint => None,
                Slot::Sign(sign) => Some(shown(sign)),
                Slot::Literal(character) => Some(character),
            });
        }
        text
    }
}

impl Slot {
    fn is_digit(self) -> bool {
        matches!(self, Slot::Digit | Slot::OptionalDigit)
    }
}
