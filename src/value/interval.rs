//! Intervals: their fields, their range and their text.

use super::calendar::{DAY, HOUR, MINUTE, SECOND, fraction_unit};
use super::fault::ValueResult;
use super::write::{write_fraction, write_integer, write_two_digits};
use super::{Alteration, Fault, IntervalType, IntervalUnit};

impl IntervalUnit {
    /// In months or in microseconds.
    pub(super) fn size(self) -> i64 {
        match self {
            IntervalUnit::Year => 12,
            IntervalUnit::Month => 1,
            IntervalUnit::Day => DAY,
            IntervalUnit::Hour => HOUR,
            IntervalUnit::Minute => MINUTE,
            IntervalUnit::Second => SECOND,
        }
    }

    /// What stands before this field when it is not the first.
    fn separator(self) -> char {
        match self {
            IntervalUnit::Month => '-',
            IntervalUnit::Hour => ' ',
            _ => ':',
        }
    }
}

impl IntervalType {
    /// The most digits that Teradata allows the leading field.
    pub(super) const MAX_PRECISION: u8 = 4;

    pub fn in_months(self) -> bool {
        self.leading <= IntervalUnit::Month
    }

    pub(super) fn units(self) -> impl Iterator<Item = IntervalUnit> {
        use IntervalUnit::{Day, Hour, Minute, Month, Second, Year};
        [Year, Month, Day, Hour, Minute, Second]
            .into_iter()
            .filter(move |unit| (self.leading..=self.trailing).contains(unit))
    }

    /// The least amount that the type tells apart.
    pub fn resolution(self) -> i64 {
        match self.trailing {
            IntervalUnit::Second => fraction_unit(self.fraction),
            unit => unit.size(),
        }
    }

    /// The least amount that no interval with these fields can hold.
    pub fn limit_of_sums(self) -> i64 {
        10_i64.pow(Self::MAX_PRECISION.into()) * self.leading.size()
    }

    /// Drops what is finer than the type, and checks the leading field.
    pub(super) fn fit(self, amount: i64) -> ValueResult<i64> {
        let leading = (amount / self.leading.size()).unsigned_abs();
        if 10_u64.checked_pow(self.precision.into()).is_some_and(|limit| leading >= limit) {
            return Err(Fault::IntervalOverflow);
        }
        let dropped = amount % self.resolution();
        Ok((amount - dropped, (dropped != 0).then_some(Alteration::FractionDropped)))
    }

    /// Reads the text of a literal, such as `-3 04:05:06.7`.
    pub(super) fn read(self, text: &str) -> ValueResult<i64> {
        let text = text.trim_matches(' ');
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text).trim_start_matches(' ');
        let amount = self.read_fields(unsigned).ok_or(Fault::BadInterval)?;
        self.fit(if text.starts_with('-') { -amount } else { amount })
    }

    fn read_fields(self, text: &str) -> Option<i64> {
        let (mut rest, mut amount, mut larger) = (text, 0_i64, None);
        for unit in self.units() {
            if larger.is_some() {
                rest = rest.strip_prefix(unit.separator())?;
            }
            let (digits, after) =
                rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let field = digits.parse::<i64>().ok()?.checked_mul(unit.size())?;
            if larger.is_some_and(|larger| field >= larger) {
                return None;
            }
            (rest, amount, larger) = (after, amount.checked_add(field)?, Some(unit.size()));
        }
        if rest.is_empty() {
            return Some(amount);
        }
        let digits = rest.strip_prefix('.').filter(|digits| {
            self.trailing == IntervalUnit::Second
                && digits.len() <= 6
                && digits.bytes().all(|byte| byte.is_ascii_digit())
        })?;
        amount.checked_add(digits.parse::<i64>().ok()? * fraction_unit(digits.len() as u8))
    }

    pub(super) fn write(self, amount: i64, out: &mut Vec<u8>) {
        if amount < 0 {
            out.push(b'-');
        }
        let mut rest = amount.unsigned_abs();
        for unit in self.units() {
            let size = unit.size().unsigned_abs();
            if unit == self.leading {
                write_integer((rest / size) as i64, out);
            } else {
                out.push(unit.separator() as u8);
                write_two_digits((rest / size) as u32, out);
            }
            rest %= size;
        }
        if self.trailing == IntervalUnit::Second {
            write_fraction(rest as u32, self.fraction, out);
        }
    }
}
