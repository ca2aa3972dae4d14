//! A number as a file writes it.

use super::Refusal;
use crate::record::DecimalMark;
use crate::value::Decimal;

const NO_NUMBER: Refusal = "not a valid number";
const MINUS: [char; 2] = ['-', '−'];
/// Beside the mark that is not the decimal one, these may stand between thousands.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '’'];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Numeral {
    pub unscaled: i128,
    /// The digits after the mark, less the exponent.
    pub scale: i32,
    /// From the first that is not zero.
    pub digits: u32,
    /// Whether it has a decimal mark, or marks between thousands.
    pub has_marks: bool,
    /// The mark between its thousands.
    pub grouping: Option<char>,
    pub has_exponent: bool,
}

impl Numeral {
    /// The reason for digits such as `0077`, which are a code.
    pub const LEADING_ZERO: Refusal = "has a leading zero, as a code does";

    /// `text` has no blanks around it.
    pub fn read(text: &str, mark: DecimalMark, currency: Option<&str>) -> Result<Self, Refusal> {
        let is_digit = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_digit);
        if is_digit(text.as_bytes().first()) && is_digit(text.as_bytes().last()) {
            return Self::unsigned(text, mark);
        }
        let (mut rest, mut sign, mut is_priced) = (text, None, false);
        loop {
            let bracketed = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let signed = [
                (Sign::Minus, rest.strip_prefix(MINUS)),
                (Sign::Plus, rest.strip_prefix('+')),
                (Sign::Ledger, bracketed.or(rest.strip_suffix('-'))),
            ];
            let signed = signed.into_iter().find_map(|(sign, rest)| Some((sign, rest?)));
            let unpriced = currency.and_then(|it| rest.strip_prefix(it).or(rest.strip_suffix(it)));
            rest = match (signed, unpriced) {
                (Some((found, inner)), _) if sign.is_none() => {
                    sign = Some(found);
                    inner
                }
                (_, Some(inner)) if !is_priced => {
                    is_priced = true;
                    inner.trim()
                }
                _ => break,
            };
        }
        let numeral = Self::unsigned(rest, mark)?;
        // `(12)` may be a note, `12-` the start of a range, and `+4930123456` a telephone number.
        let is_amount = is_priced || numeral.has_marks && numeral.grouping != Some(' ');
        match sign {
            Some(Sign::Ledger) if !is_amount && numeral.scale <= 0 => Err(NO_NUMBER),
            Some(Sign::Plus) if !is_amount && numeral.scale <= 0 && numeral.digits > 6 => {
                Err(NO_NUMBER)
            }
            Some(Sign::Minus | Sign::Ledger) => Ok(Self { unscaled: -numeral.unscaled, ..numeral }),
            _ => Ok(numeral),
        }
    }

    fn unsigned(text: &str, mark: DecimalMark) -> Result<Self, Refusal> {
        let mut numeral = Self::default();
        let (first, mut rest) = digits(text);
        numeral.push(first)?;
        let mut last = first;
        let is_grouping = |it: &char| *it == mark.other().character() || SPACERS.contains(it);
        while let Some(grouping) = rest.chars().next().filter(is_grouping) {
            // India puts two digits in each group but the last.
            let follows = match numeral.grouping.replace(grouping) {
                None => (1..=3).contains(&first.len()) && !first.starts_with('0'),
                Some(earlier) if last.len() == 2 => {
                    (earlier, grouping) == (',', ',') && first.len() < 3
                }
                Some(earlier) => earlier == grouping && last.len() == 3,
            };
            if !follows {
                return Err(NO_NUMBER);
            }
            (last, rest) = digits(&rest[grouping.len_utf8()..]);
            numeral.push(last)?;
        }
        numeral.has_marks = numeral.grouping.is_some();
        if numeral.has_marks && last.len() != 3 {
            return Err(NO_NUMBER);
        }
        if let Some(after) = rest.strip_prefix(mark.character()) {
            (last, rest) = digits(after);
            numeral.push(last)?;
            (numeral.scale, numeral.has_marks) = (last.len().min(1 << 16) as i32, true);
        }
        // Without a mark or a sign, `12E3` is a code.
        if let Some(exponent) = rest.strip_prefix(['e', 'E'])
            && (numeral.has_marks || exponent.starts_with(['+', '-']))
        {
            numeral.scale -= i32::from(exponent.parse::<i16>().map_err(|_| NO_NUMBER)?);
            (numeral.has_exponent, rest) = (true, "");
        }
        match first.as_bytes() {
            _ if last.is_empty() || !rest.is_empty() => Err(NO_NUMBER),
            [b'0', _, ..] => Err(Self::LEADING_ZERO),
            _ => Ok(numeral),
        }
    }

    fn push(&mut self, digits: &str) -> Result<(), Refusal> {
        for digit in digits.bytes() {
            self.digits += u32::from(self.digits > 0 || digit != b'0');
            if self.digits > Decimal::MAX_DIGITS.into() {
                return Err("has more than 38 digits");
            }
            self.unscaled = self.unscaled * 10 + i128::from(digit - b'0');
        }
        Ok(())
    }

    /// The digits before the decimal mark.
    pub fn whole_digits(self) -> u32 {
        (self.digits as i32 - self.scale).max(0) as u32
    }

    /// Whether it is like `1.23457E+15`, which a spreadsheet makes of any number past 11 digits.
    pub fn is_rounded(self) -> bool {
        self.scale < 0 && self.whole_digits() > 11
    }

    /// The FLOAT that gives all these digits back, if there is one.
    pub fn float(self) -> Option<f64> {
        let float: f64 = format!("{}e{}", self.unscaled, -self.scale).parse().ok()?;
        let gives_back = |written: String| {
            let mantissa = written.split('e').next().unwrap_or_default().replace(['.', '-'], "");
            let own = self.unscaled.unsigned_abs().to_string();
            mantissa.trim_end_matches('0') == own.trim_end_matches('0')
        };
        let is_kept = self.digits <= f64::DIGITS
            || gives_back(format!("{float:e}"))
            || gives_back(format!("{float:.*e}", self.digits as usize - 1));
        (self.unscaled == 0 || float.is_normal() && is_kept).then_some(float)
    }
}

#[derive(Clone, Copy)]
enum Sign {
    Plus,
    Minus,
    /// A minus as accountants write it: after the number, or as brackets around it.
    Ledger,
}

/// The digits that `text` starts with, and the rest.
pub(super) fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
