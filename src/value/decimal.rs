//! Exact decimal numbers of up to 38 digits.

use std::cmp::Ordering;
use std::fmt;

use super::{DataType, numeral};

/// `unscaled` divided by ten to the power of `scale`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    pub unscaled: i128,
    pub scale: u8,
}

/// Ten to the power of the index.
pub(super) const POWERS: [u128; 39] = {
    let mut powers = [1; 39];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// The least magnitude that `precision` digits cannot hold.
pub(super) fn limit(precision: u8) -> u128 {
    POWERS[usize::from(precision.min(Decimal::MAX_DIGITS))]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    TowardZero,
    HalfEven,
    HalfAway,
    Floor,
    Ceiling,
}

impl Decimal {
    pub const MAX_DIGITS: u8 = 38;

    /// A number as written, with its own scale. `None` if it is no number or has too many digits.
    pub fn parse(text: &str) -> Option<Self> {
        let (digits, None) = numeral::read(text, numeral::Style::default()).ok()? else {
            return None;
        };
        let scale = digits.scale.clamp(0, Self::MAX_DIGITS.into());
        let (unscaled, inexact) = digits.round(scale, Rounding::TowardZero)?;
        (!inexact).then_some(Self { unscaled, scale: scale as u8 })
    }

    /// The value at another scale, ties away from zero. `None` if it overflows.
    pub fn rescale(self, scale: u8) -> Option<Self> {
        let (unscaled, _) = Digits::from(self).round(scale.into(), Rounding::HalfAway)?;
        Some(Self { unscaled, scale })
    }

    /// The same value without trailing zeros in its fraction.
    #[inline]
    pub fn normalized(self) -> Self {
        let Self { mut unscaled, mut scale } = self;
        // Dividing 64 bits by a constant is a multiplication; dividing 128 is a slow call.
        if let Ok(mut small) = i64::try_from(unscaled) {
            while scale > 0 && small % 10 == 0 {
                (small, scale) = (small / 10, scale - 1);
            }
            return Self { unscaled: small.into(), scale };
        }
        while scale > 0 && unscaled % 10 == 0 {
            (unscaled, scale) = (unscaled / 10, scale - 1);
        }
        Self { unscaled, scale }
    }

    /// Whether a stored NUMBER would lose some of its fraction.
    pub fn is_too_precise(self) -> bool {
        self.normalized().scale > DataType::STORED_NUMBER_SCALE
    }

    pub(super) fn to_float(self) -> f64 {
        Digits::from(self).to_float()
    }

    #[inline]
    fn unscaled_at(self, scale: u8) -> Option<i128> {
        if scale == self.scale || self.unscaled == 0 {
            return Some(self.unscaled);
        }
        self.unscaled.checked_mul(*POWERS.get(usize::from(scale - self.scale))? as i128)
    }

    /// The order of the values, whatever their scales.
    #[inline]
    pub(super) fn order(self, other: Self) -> Ordering {
        let scale = self.scale.max(other.scale);
        match (self.unscaled_at(scale), other.unscaled_at(scale)) {
            (Some(left), Some(right)) => left.cmp(&right),
            (None, _) => self.unscaled.cmp(&0),
            (_, None) => 0.cmp(&other.unscaled),
        }
    }

    pub(super) fn negated(self) -> Self {
        Self { unscaled: self.unscaled.saturating_neg(), ..self }
    }

    /// Exact, unless the sum has more than 38 digits: then the finer operand is rounded.
    pub(super) fn sum(self, other: Self) -> Option<Digits> {
        let scale = self.scale.max(other.scale);
        let exact = self.unscaled_at(scale).zip(other.unscaled_at(scale));
        if let Some(unscaled) = exact.and_then(|(left, right)| left.checked_add(right)) {
            return Some(Self { unscaled, scale }.into());
        }
        (0..scale).rev().find_map(|scale| {
            let unscaled =
                self.rescale(scale)?.unscaled.checked_add(other.rescale(scale)?.unscaled)?;
            Some(Self { unscaled, scale }.into())
        })
    }

    pub(super) fn product(self, other: Self) -> Digits {
        let negative = (self.unscaled < 0) != (other.unscaled < 0);
        let (left, right) = (self.unscaled.unsigned_abs(), other.unscaled.unsigned_abs());
        let scale = i32::from(self.scale) + i32::from(other.scale);
        if let Some(magnitude) = left.checked_mul(right) {
            return Digits::new(negative, magnitude, scale);
        }
        // Long multiplication, with two "digits" of base 10^19 in each operand.
        const BASE: u128 = POWERS[19];
        let (left, right) = ([left % BASE, left / BASE], [right % BASE, right / BASE]);
        let lowest = left[0] * right[0];
        let middle = left[0] * right[1] + left[1] * right[0] + lowest / BASE;
        let low = middle % BASE * BASE + lowest % BASE;
        let mut digits = Digits::new(negative, left[1] * right[1] + middle / BASE, scale - 38);
        for power in POWERS[..38].iter().rev() {
            digits.push_fraction((low / power % 10) as u8);
        }
        digits
    }

    /// The quotient, with digits enough to round it to `scale`. `None` if `divisor` is zero.
    pub(super) fn quotient(self, divisor: Self, scale: u8) -> Option<Digits> {
        let negative = (self.unscaled < 0) != (divisor.unscaled < 0);
        let (mut dividend, by) = (self.unscaled.unsigned_abs(), divisor.unscaled.unsigned_abs());
        let mut reached = i32::from(self.scale) - i32::from(divisor.scale);
        let lacking = (i32::from(scale) + 1 - reached).max(0);
        if let Some(shifted) = POWERS.get(lacking as usize).and_then(|p| dividend.checked_mul(*p)) {
            (dividend, reached) = (shifted, reached + lacking);
        }
        let mut digits = Digits::new(negative, dividend.checked_div(by)?, reached);
        let mut rest = dividend % by;
        while rest != 0 && digits.lost.is_none() && digits.scale <= scale.into() {
            let digit;
            (digit, rest) = times_ten(rest, by);
            digits.push_fraction(digit);
        }
        digits.sticky |= rest != 0;
        Some(digits)
    }

    /// The remainder, with the sign of `self`. `None` if `divisor` is zero.
    pub(super) fn remainder(self, divisor: Self) -> Option<Digits> {
        let scale = self.scale.max(divisor.scale);
        let Some(by) = divisor.unscaled_at(scale).map(i128::unsigned_abs) else {
            return Some(self.into());
        };
        let mut rest = self.unscaled.unsigned_abs().checked_rem(by)?;
        for _ in self.scale..scale {
            rest = times_ten(rest, by).1;
        }
        Some(Digits::new(self.unscaled < 0, rest, scale.into()))
    }
}

/// Divides ten times `rest` by the greater `divisor`, by addition since the product may overflow.
fn times_ten(rest: u128, divisor: u128) -> (u8, u128) {
    (0..10).fold((0, 0), |(digit, sum), _| match sum + rest {
        sum if sum >= divisor => (digit + 1, sum - divisor),
        sum => (digit, sum),
    })
}

impl From<i64> for Decimal {
    fn from(integer: i64) -> Self {
        Self { unscaled: integer.into(), scale: 0 }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = usize::from(self.scale);
        let digits = format!("{:01$}", self.unscaled.unsigned_abs(), scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let sign = if self.unscaled < 0 { "-" } else { "" };
        let point = if scale == 0 { "" } else { "." };
        write!(out, "{sign}{whole}{point}{fraction}")
    }
}

/// A number of any size before it is rounded: its first 38 digits, and a summary of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Digits {
    pub negative: bool,
    pub magnitude: u128,
    /// Negative for a number with zeros after its digits.
    pub scale: i32,
    /// The first digit that `magnitude` had no room for.
    lost: Option<u8>,
    /// Whether any later digit is not zero.
    sticky: bool,
}

impl Digits {
    #[inline]
    fn new(negative: bool, magnitude: u128, scale: i32) -> Self {
        if magnitude < POWERS[38] {
            return Self { negative, magnitude, scale, lost: None, sticky: false };
        }
        let lost = Some((magnitude % 10) as u8);
        Self { negative, magnitude: magnitude / 10, scale: scale - 1, lost, sticky: false }
    }

    /// The shortest digits that read back as `float`. `None` unless it is finite.
    pub fn from_float(float: f64) -> Option<Self> {
        let text = format!("{float:e}");
        numeral::read(&text, numeral::Style::default()).ok().map(|(digits, _)| digits)
    }

    pub fn to_float(self) -> f64 {
        // Both operands are exact in these ranges, so the one division rounds correctly.
        let float = if self.magnitude < 1 << 53 && (0..=22).contains(&self.scale) {
            self.magnitude as u64 as f64 / POWERS[self.scale as usize] as f64
        } else {
            format!("{}e{}", self.magnitude, -i64::from(self.scale)).parse().unwrap_or(f64::NAN)
        };
        if self.negative && float != 0.0 { -float } else { float }
    }

    /// Appends a digit after those that are there, which keep their worth.
    pub fn push_fraction(&mut self, digit: u8) {
        if self.magnitude < POWERS[37] {
            self.magnitude = self.magnitude * 10 + u128::from(digit);
            self.scale = self.scale.saturating_add(1);
        } else if self.lost.is_none() {
            self.lost = Some(digit);
        } else {
            self.sticky |= digit != 0;
        }
    }

    /// Multiplies by ten to the power of `exponent`.
    pub fn shift(&mut self, exponent: i32) {
        self.scale = self.scale.saturating_sub(exponent);
    }

    /// How many digits stand before the point, or minus the zeros just after it.
    pub fn whole_digits(self) -> i32 {
        self.magnitude.checked_ilog10().map_or(0, |log| (log as i32 + 1).saturating_sub(self.scale))
    }

    /// The unscaled value at `scale`, and whether it is inexact. `None` past 38 digits.
    #[inline]
    pub fn round(self, scale: i32, rounding: Rounding) -> Option<(i128, bool)> {
        let lost = self.lost.unwrap_or(0);
        let tail = lost != 0 || self.sticky;
        let excess = i64::from(self.scale) - i64::from(scale);
        let (kept, inexact, against_half) = match POWERS.get(excess.unsigned_abs() as usize) {
            _ if excess == 0 => (self.magnitude, tail, (lost, self.sticky).cmp(&(5, false))),
            _ if self.magnitude == 0 => (0, tail, Ordering::Less),
            power if excess < 0 => (self.magnitude.checked_mul(*power?)?, false, Ordering::Less),
            None => (0, true, Ordering::Less),
            Some(power) => {
                let rest = self.magnitude % power;
                (self.magnitude / power, rest != 0 || tail, (rest * 2, tail).cmp(&(*power, false)))
            }
        };
        let up = match rounding {
            Rounding::TowardZero => false,
            Rounding::HalfEven => against_half.is_gt() || (against_half.is_eq() && kept % 2 == 1),
            Rounding::HalfAway => against_half.is_ge(),
            Rounding::Floor => inexact && self.negative,
            Rounding::Ceiling => inexact && !self.negative,
        };
        let magnitude = Some(kept + u128::from(up)).filter(|all| *all < POWERS[38])? as i128;
        Some((if self.negative { -magnitude } else { magnitude }, inexact))
    }

    /// As a floating NUMBER with at most `max_scale` places, and whether it is inexact.
    pub fn floating(self, max_scale: u8) -> Option<(Decimal, bool)> {
        let scale = self.scale.clamp(0, max_scale.into());
        let (unscaled, inexact) = self.round(scale, Rounding::HalfAway)?;
        Some((Decimal { unscaled, scale: scale as u8 }.normalized(), inexact))
    }
}

impl From<Decimal> for Digits {
    #[inline]
    fn from(decimal: Decimal) -> Self {
        Self::new(decimal.unscaled < 0, decimal.unscaled.unsigned_abs(), decimal.scale.into())
    }
}
