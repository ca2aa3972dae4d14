//! The number formats of TO_CHAR and TO_NUMBER.

use super::symbols::Symbols;
use super::words::roman;
use super::{MAX_LENGTH, NumberFormat};
use crate::value::Decimal;
use crate::value::decimal::{Digits, Rounding};
use crate::value::numeral;

#[derive(Debug)]
pub(in crate::value) struct NumberModel {
    /// `FM`: no blanks for padding, and no zeros at the end of a fraction of nines.
    compact: bool,
    /// Roman numerals and hexadecimal digits are small letters.
    lower: bool,
    notation: Notation,
}

#[derive(Debug)]
enum Notation {
    Digits(Layout),
    /// Made of `0` and `X`.
    Hexadecimal(String),
    /// `RN`.
    Roman,
    /// `TM` and `TM9`, or with an exponent `TME`.
    Shortest {
        scientific: bool,
    },
}

#[derive(Debug)]
struct Layout {
    sign: Sign,
    /// The currency before the digits and after them.
    currency: [String; 2],
    /// `B`: a whole part of zero is blank.
    blank_zero: bool,
    /// Made of `9`, `0` and `,`.
    whole: String,
    /// Made of `9` and `0`. `None` without a point.
    fraction: Option<String>,
    /// The digits after `V`, which count among the whole ones.
    shift: i32,
    /// `EEEE`.
    scientific: bool,
    point: char,
    group: char,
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
    /// `settings` is the functions' third argument, which may be empty.
    pub fn new(format: &str, settings: &str) -> Option<Self> {
        let capitals = format.to_ascii_uppercase();
        let rest = capitals.strip_prefix("FM").unwrap_or(&capitals);
        let notation = match rest {
            _ if rest.len() > MAX_LENGTH => return None,
            "RN" => Notation::Roman,
            "TM" | "TM9" | "TME" => Notation::Shortest { scientific: rest == "TME" },
            _ if rest.contains('X') && is_made_of(rest, "0X") => {
                Notation::Hexadecimal(rest.to_owned())
            }
            _ => Notation::Digits(Layout::new(rest, &Symbols::new(settings)?)?),
        };
        Some(Self {
            compact: rest.len() < capitals.len(),
            lower: format.contains(['x', 'r']),
            notation,
        })
    }

    /// A number that is too wide comes out as `#` signs.
    pub fn write(&self, number: Digits) -> String {
        let whole = || u128::try_from(number.round(0, Rounding::HalfAway)?.0).ok();
        let cased = |text: String| if self.lower { text.to_ascii_lowercase() } else { text };
        let (text, width) = match &self.notation {
            Notation::Digits(layout) => (layout.spell(number, self.compact), layout.width()),
            Notation::Hexadecimal(model) => {
                let zeros = model.find('0').map_or(0, |first| model.len() - first);
                let text = whole().map(|whole| format!("{whole:0zeros$X}"));
                (text.filter(|text| text.len() <= model.len()).map(cased), model.len() + 1)
            }
            Notation::Roman => (
                whole().and_then(|whole| roman(whole.try_into().ok()?)).map(cased),
                "MMMDCCCLXXXVIII".len(),
            ),
            Notation::Shortest { scientific } => return shortest(number, *scientific),
        };
        match text {
            None => "#".repeat(width),
            Some(text) if self.compact => text.trim_matches(' ').to_owned(),
            Some(text) => format!("{text:>width$}"),
        }
    }

    /// `None` if the text does not fit.
    pub fn read(&self, text: &str) -> Option<Digits> {
        let unscaled = match &self.notation {
            Notation::Digits(layout) => return layout.read(text),
            Notation::Shortest { .. } => return numeral::read_plain(text),
            Notation::Hexadecimal(model) => {
                let fits = text.len() <= model.len() && text.bytes().all(|b| b.is_ascii_hexdigit());
                i128::from_str_radix(text, 16).ok().filter(|_| fits)?
            }
            Notation::Roman => (1..4000)
                .find(|n| roman(*n).is_some_and(|it| it.eq_ignore_ascii_case(text)))?
                .into(),
        };
        Some(Decimal { unscaled, scale: 0 }.into())
    }
}

fn is_made_of(part: &str, allowed: &str) -> bool {
    part.chars().all(|symbol| allowed.contains(symbol))
}

/// The number with `whole_digits` before its point, and the power of ten that this takes out.
fn normalized(mut number: Digits, whole_digits: i32) -> (Digits, i32) {
    let power = if number.magnitude == 0 { 0 } else { number.whole_digits() - whole_digits };
    number.shift(-power);
    (number, power)
}

/// With an exponent too where the digits alone would not be exact.
pub(in crate::value) fn shortest(number: Digits, scientific: bool) -> String {
    let is_exact = number.floating(Decimal::MAX_DIGITS).is_some_and(|(_, inexact)| !inexact);
    let plain = |number| NumberFormat::Shortest.write(number).unwrap_or_default();
    if is_exact && !scientific {
        return plain(number);
    }
    let (mantissa, power) = normalized(number, 1);
    format!("{}E{power:+03}", plain(mantissa))
}

impl Layout {
    fn new(format: &str, symbols: &Symbols) -> Option<Self> {
        let (sign, rest) = (format.strip_prefix('S').map(|rest| (Sign::Leading, rest)))
            .or(format.strip_suffix('S').map(|rest| (Sign::Trailing, rest)))
            .or(format.strip_suffix("MI").map(|rest| (Sign::TrailingMinus, rest)))
            .or(format.strip_suffix("PR").map(|rest| (Sign::Brackets, rest)))
            .unwrap_or((Sign::Usual, format));
        // A dollar sign leads wherever it stands. The other currencies lead or trail.
        let mut currency = [String::from(if rest.contains('$') { "$" } else { "" }), String::new()];
        let rest = rest.replacen('$', "", 1).replacen('B', "", 1);
        let mut rest = rest.as_str();
        for (letter, name) in
            [('L', &symbols.currency), ('C', &symbols.iso_currency), ('U', &symbols.dual_currency)]
        {
            let sides = [rest.strip_prefix(letter), rest.strip_suffix(letter)];
            if let Some((side, digits)) = (0..).zip(sides).find_map(|(side, it)| Some((side, it?)))
            {
                currency[side].clone_from(name);
                rest = digits;
            }
        }
        let mantissa = rest.strip_suffix("EEEE").unwrap_or(rest);
        let (point, group) = if mantissa.contains(['D', 'G']) { symbols.marks } else { ('.', ',') };
        let digits = mantissa.replace('G', ",").replace('D', ".");
        let (whole, fraction) =
            digits.split_once('.').map_or((&*digits, None), |(w, f)| (w, Some(f)));
        let shifted = whole.split_once('V').filter(|_| fraction.is_none()).map(|(_, after)| after);
        let whole = whole.replacen('V', "", usize::from(shifted.is_some()));
        let valid = is_made_of(&whole, "90,")
            && is_made_of(fraction.or(shifted).unwrap_or_default(), "90")
            && digits.contains(['9', '0']);
        valid.then(|| Self {
            sign,
            currency,
            blank_zero: format.contains('B'),
            whole,
            fraction: fraction.map(str::to_owned),
            shift: shifted.map_or(0, str::len) as i32,
            scientific: mantissa.len() < rest.len(),
            point,
            group,
        })
    }

    fn whole_digits(&self) -> usize {
        self.whole.bytes().filter(|symbol| *symbol != b',').count()
    }

    fn scale(&self) -> usize {
        self.fraction.as_ref().map_or(0, String::len)
    }

    fn width(&self) -> usize {
        let marks = self.sign.marks(false).concat() + &self.currency.concat();
        let fraction = self.fraction.as_ref().map_or(0, |fraction| fraction.len() + 1);
        let exponent = if self.scientific { "E+000".len() } else { 0 };
        marks.chars().count() + self.whole.len() + fraction + exponent
    }

    /// The digits with no point, and the exponent if there is one.
    fn rounded(&self, mut number: Digits) -> Option<(String, Option<i32>)> {
        // Places past the number's own are zeros, and need not fit among its 38 digits.
        let digits = |number: Digits| {
            let (scale, places) = (self.scale(), number.scale.clamp(0, self.scale() as i32));
            let rounded = number.round(places, Rounding::HalfAway)?.0.unsigned_abs();
            let zeros = if rounded == 0 { 0 } else { scale - places as usize };
            Some(format!("{:0>scale$}", rounded.to_string() + &"0".repeat(zeros)))
        };
        number.shift(self.shift);
        if !self.scientific {
            return Some((digits(number)?, None));
        }
        let (mut mantissa, mut power) = normalized(number, 1);
        // Rounding may carry into one more digit, as 9.99 does into 10.0.
        if digits(mantissa)?.len() > self.scale() + 1 {
            mantissa.shift(-1);
            power += 1;
        }
        Some((digits(mantissa)?, Some(power)))
    }

    fn spell(&self, number: Digits, compact: bool) -> Option<String> {
        let (digits, exponent) = self.rounded(number)?;
        let is_zero = is_made_of(&digits, "0");
        if is_zero && self.blank_zero {
            return Some(String::new());
        }
        let (whole, fraction) = digits.split_at(digits.len() - self.scale());
        let model = self.fraction.as_deref().unwrap_or_default();
        let needed = model.trim_end_matches('9').len().max(fraction.trim_end_matches('0').len());
        let fraction = if compact { &fraction[..needed] } else { fraction };
        let whole = match whole.trim_start_matches('0') {
            "" if fraction.is_empty() || self.scientific => "0",
            whole => whole,
        };
        if whole.len() > self.whole_digits() && !is_zero {
            return None;
        }
        let zeros_from = self.whole.find('0').filter(|_| !(self.blank_zero && whole.is_empty()));
        let (mut digits, mut backward) = (whole.chars().rev().peekable(), Vec::new());
        for (index, symbol) in self.whole.char_indices().rev() {
            if digits.peek().is_some() || zeros_from.is_some_and(|first| index >= first) {
                backward.push(if symbol == ',' {
                    self.group
                } else {
                    digits.next().unwrap_or('0')
                });
            }
        }
        let [before, after] = self.sign.marks(number.negative && !is_zero);
        let mut text = before.to_owned() + &self.currency[0];
        text.extend(backward.iter().rev());
        text.extend(self.fraction.as_ref().map(|_| self.point));
        text += fraction;
        text.extend(exponent.map(|power| format!("E{power:+03}")));
        Some(text + &self.currency[1] + after)
    }

    fn read(&self, text: &str) -> Option<Digits> {
        let between = |[before, after]: [&str; 2]| text.strip_prefix(before)?.strip_suffix(after);
        let negative = between(self.sign.marks(true));
        let rest = negative.or(between(self.sign.marks(false))).unwrap_or(text);
        let rest = rest.strip_prefix(&self.currency[0]).unwrap_or(rest);
        let rest = rest.strip_suffix(&self.currency[1]).unwrap_or(rest);
        let split = rest.split_once(['E', 'e']).filter(|_| self.scientific);
        let (mantissa, exponent) = split.unwrap_or((rest, "0"));
        let (whole, fraction) = mantissa.split_once(self.point).unwrap_or((mantissa, ""));
        let in_place = |(symbol, model): (char, char)| (symbol == self.group) == (model == ',');
        let digits = whole.replace(self.group, "");
        let is_grouped = digits.len() < whole.len();
        let fits = digits.len() <= self.whole_digits()
            && fraction.len() <= self.scale()
            && (!is_grouped || whole.chars().count() <= self.whole.len())
            && (!is_grouped || whole.chars().rev().zip(self.whole.chars().rev()).all(in_place))
            && is_made_of(&[&*digits, fraction].concat(), "0123456789");
        let mut number =
            numeral::read_plain(&format!("{digits}.{fraction}e{exponent}")).filter(|_| fits)?;
        number.negative = negative.is_some();
        number.shift(-self.shift);
        Some(number)
    }
}
