//! The number formats of TO_CHAR and TO_NUMBER.

use super::MAX_LENGTH;
use crate::value::Decimal;
use crate::value::decimal::{Digits, Rounding};
use crate::value::numeral;

#[derive(Debug)]
pub(in crate::value) struct NumberModel {
    /// `FM`: no blanks for padding, and no zeros at the end of a fraction of nines.
    compact: bool,
    sign: Sign,
    currency: bool,
    /// Made of `9`, `0` and `,`; or of `0` and `X`, for hexadecimal digits.
    whole: String,
    /// Made of `9` and `0`. `None` without a point.
    fraction: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Sign {
    Usual,
    /// `S` first.
    Leading,
    /// `S` last.
    Trailing,
    /// `MI`.
    TrailingMinus,
    /// `PR`.
    Brackets,
}

impl Sign {
    /// What stands before and after the digits.
    fn marks(self, negative: bool) -> [&'static str; 2] {
        match (self, negative) {
            (Sign::Usual | Sign::Leading, true) => ["-", ""],
            (Sign::Trailing | Sign::TrailingMinus, true) => ["", "-"],
            (Sign::Brackets, true) => ["<", ">"],
            (Sign::Usual, false) => [" ", ""],
            (Sign::Leading, false) => ["+", ""],
            (Sign::Trailing, false) => ["", "+"],
            (Sign::TrailingMinus, false) => ["", " "],
            (Sign::Brackets, false) => [" ", " "],
        }
    }
}

impl NumberModel {
    pub fn new(format: &str) -> Option<Self> {
        let format = format.to_ascii_uppercase().replace('G', ",").replace('D', ".");
        let rest = format.strip_prefix("FM").unwrap_or(&format);
        let compact = rest.len() < format.len();
        let (sign, rest) = (rest.strip_prefix('S').map(|rest| (Sign::Leading, rest)))
            .or(rest.strip_suffix('S').map(|rest| (Sign::Trailing, rest)))
            .or(rest.strip_suffix("MI").map(|rest| (Sign::TrailingMinus, rest)))
            .or(rest.strip_suffix("PR").map(|rest| (Sign::Brackets, rest)))
            .unwrap_or((Sign::Usual, rest));
        let digits = rest.strip_prefix(['$', 'L']).unwrap_or(rest);
        let (whole, fraction) =
            digits.split_once('.').map_or((digits, None), |(w, f)| (w, Some(f)));
        let only = |part: &str, allowed: &str| part.chars().all(|symbol| allowed.contains(symbol));
        let valid = (only(whole, "90,") && fraction.is_none_or(|fraction| only(fraction, "90")))
            || only(digits, "0X");
        (valid && (1..=MAX_LENGTH).contains(&digits.len())).then(|| Self {
            compact,
            sign,
            currency: digits.len() < rest.len(),
            whole: whole.to_owned(),
            fraction: fraction.map(str::to_owned),
        })
    }

    fn whole_digits(&self) -> usize {
        self.whole.bytes().filter(|symbol| *symbol != b',').count()
    }

    fn scale(&self) -> usize {
        self.fraction.as_ref().map_or(0, String::len)
    }

    fn is_hexadecimal(&self) -> bool {
        self.whole.contains('X')
    }

    /// A number that is too wide comes out as `#` signs.
    pub fn write(&self, number: Digits) -> String {
        let fraction_width = self.fraction.as_ref().map_or(0, |fraction| fraction.len() + 1);
        let marks = self.sign.marks(false).concat().len() + usize::from(self.currency);
        let width = marks + self.whole.len() + fraction_width;
        match self.spell(number) {
            None => "#".repeat(width),
            Some(text) if self.compact => text.replace(' ', ""),
            Some(text) => format!("{text:>width$}"),
        }
    }

    fn spell(&self, number: Digits) -> Option<String> {
        let scale = self.scale();
        let (rounded, _) = number.round(scale as i32, Rounding::HalfAway)?;
        let digits = match rounded.unsigned_abs() {
            _ if self.is_hexadecimal() => format!("{:X}", u128::try_from(rounded).ok()?),
            magnitude => format!("{magnitude:0scale$}"),
        };
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        if whole.len() > self.whole_digits() {
            return None;
        }
        let zeros_from = self.whole.find('0').unwrap_or(self.whole.len());
        let (mut digits, mut backward) = (whole.chars().rev().peekable(), Vec::new());
        for (index, symbol) in self.whole.char_indices().rev() {
            if digits.peek().is_some() || index >= zeros_from {
                backward.push(if symbol == ',' { ',' } else { digits.next().unwrap_or('0') });
            }
        }
        let [before, after] = self.sign.marks(rounded < 0);
        let mut text = before.to_owned() + if self.currency { "$" } else { "" };
        text.extend(backward.iter().rev());
        if let Some(model) = &self.fraction {
            let needed =
                model.trim_end_matches('9').len().max(fraction.trim_end_matches('0').len());
            text = text + "." + if self.compact { &fraction[..needed] } else { fraction };
        }
        Some(text + after)
    }

    /// `None` if the text does not fit.
    pub fn read(&self, text: &str) -> Option<Digits> {
        if self.is_hexadecimal() {
            let fits =
                text.len() <= self.whole.len() && text.bytes().all(|b| b.is_ascii_hexdigit());
            let unscaled = i128::from_str_radix(text, 16).ok().filter(|_| fits)?;
            return Some(Decimal { unscaled, scale: 0 }.into());
        }
        let between = |[before, after]: [&str; 2]| text.strip_prefix(before)?.strip_suffix(after);
        let negative = between(self.sign.marks(true));
        let rest = negative.or(between(self.sign.marks(false))).unwrap_or(text);
        let rest = rest.strip_prefix('$').filter(|_| self.currency).unwrap_or(rest);
        let (whole, fraction) = rest.split_once('.').unwrap_or((rest, ""));
        let in_place = |(symbol, model): (u8, u8)| match model {
            b',' => symbol == b',',
            _ => symbol.is_ascii_digit(),
        };
        let fits = if whole.contains(',') {
            whole.len() <= self.whole.len()
                && whole.bytes().rev().zip(self.whole.bytes().rev()).all(in_place)
        } else {
            whole.len() <= self.whole_digits() && whole.bytes().all(|byte| byte.is_ascii_digit())
        };
        let fits = fits && fraction.len() <= self.scale() && !fraction.contains(['E', 'e']);
        let mut digits = numeral::read_plain(&rest.replace(',', "")).filter(|_| fits)?;
        digits.negative = negative.is_some();
        Some(digits)
    }
}
