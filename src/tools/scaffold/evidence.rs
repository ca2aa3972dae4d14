//! What the values of a column show about its type.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::record::{DateOrder, DecimalMark, Numeral, Timing, narrowed, serial_date};
use crate::value::calendar::Civil;
use crate::value::{Column, NULL_MARKS};

/// More than any set of operation codes has.
const DISTINCT_VALUES: usize = 32;
const CURRENCIES: [&str; 10] = ["R$", "$", "£", "€", "¥", "₹", "₩", "₽", "₺", "₪"];

#[derive(Clone, Default)]
pub(super) struct Evidence {
    /// How many values there were, blanks and words for NULL aside.
    pub count: u64,
    /// Whether a field held anything at all.
    pub is_used: bool,
    /// The first few distinct ones.
    pub values: BTreeSet<String>,
    pub null_words: BTreeSet<&'static str>,
    /// Under each of `DecimalMark::ALL`.
    pub numbers: [Numbers; 2],
    /// A value that is another number under each mark.
    pub two_way_number: Option<String>,
    pub currencies: BTreeSet<&'static str>,
    pub leading_zeros: u64,
    /// How many could be a spreadsheet's dates.
    pub serials: u64,
    pub timings: Timings,
    /// A value that is neither a number nor a date.
    pub misfit: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Numbers {
    pub count: u64,
    pub whole_digits: u32,
    pub scale: i32,
    /// Whether one has other decimals than `.0`, which programs add to whole numbers.
    pub has_fraction: bool,
    pub has_exponent: bool,
    pub has_rounded: bool,
    pub exceeds_float: bool,
    pub exceeds_bigint: bool,
    /// How many are grouped as telephone numbers and identity numbers may be.
    pub like_codes: u64,
}

#[derive(Clone, Default)]
pub(super) struct Timings {
    /// How many values are valid under each of `DateOrder::ALL`.
    pub valid: [u64; 3],
    /// Whether a two-digit year is too far off to know its century, under each.
    pub has_far_year: [bool; 3],
    /// A date that does not show its order.
    pub unordered: Option<String>,
    pub has_short_year: bool,
    pub is_like_code: bool,
    pub is_like_score: bool,
    pub has_fraction: bool,
    /// These four are counts. A date of zeros is in no other.
    pub zeros: u64,
    pub dates: u64,
    pub clocks: u64,
    pub zones: u64,
}

pub(super) fn null_word(text: &str) -> Option<&'static str> {
    NULL_MARKS.into_iter().find(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn currency(text: &str) -> Option<&'static str> {
    let may_have = text.bytes().any(|byte| byte == b'$' || !byte.is_ascii());
    may_have.then(|| CURRENCIES.into_iter().find(|sign| text.contains(sign)))?
}

/// The first of the hundred years that two digits stand for, in a job written in `year`.
pub(super) fn first_year(year: u16) -> u16 {
    year.saturating_sub(79).max(1)
}

impl Evidence {
    pub fn of(column: &Column, rows: Range<usize>, year: u16) -> Self {
        let mut evidence = Self::default();
        for value in rows.map(|row| column.get(row)) {
            value.as_text().into_iter().for_each(|text| evidence.add(text, year));
        }
        evidence
    }

    /// Whether it has values, and all are numbers or all are dates or times.
    pub fn is_typed(&self) -> bool {
        let mut counts = self.numbers.iter().map(|it| it.count).chain(self.timings.valid);
        self.count > 0 && counts.any(|count| count == self.count)
    }

    fn add(&mut self, text: &str, year: u16) {
        self.is_used |= !text.is_empty();
        let text = text.trim();
        if text.is_empty() {
            return;
        }
        if let Some(word) = null_word(text) {
            self.null_words.insert(word);
            return;
        }
        if self.values.len() < DISTINCT_VALUES && !self.values.contains(text) {
            self.values.insert(text.into());
        }
        self.count += 1;
        let narrow = narrowed(text);
        let (text, sign) = (&*narrow, currency(text));
        self.serials += u64::from(serial_date(text).is_some());
        let numerals = DecimalMark::ALL.map(|mark| Numeral::read(text, mark, sign));
        for (numbers, numeral) in self.numbers.iter_mut().zip(numerals) {
            numeral.into_iter().for_each(|numeral| numbers.add(numeral));
        }
        match numerals {
            [Ok(point), Ok(comma)] if point.scale != comma.scale => {
                self.two_way_number.get_or_insert_with(|| text.into());
            }
            [Err(first), Err(second)] => {
                self.leading_zeros += u64::from([first, second].contains(&Numeral::LEADING_ZERO));
                if !self.timings.add(text, year) {
                    self.misfit.get_or_insert_with(|| text.into());
                }
                return;
            }
            _ => {}
        }
        self.currencies.extend(sign);
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.is_used |= other.is_used;
        let room = DISTINCT_VALUES.saturating_sub(self.values.len());
        let unseen: Vec<_> = other.values.difference(&self.values).take(room).cloned().collect();
        self.values.extend(unseen);
        self.null_words.extend(other.null_words);
        self.numbers.iter_mut().zip(other.numbers).for_each(|(all, more)| all.merge(more));
        self.two_way_number = self.two_way_number.take().or(other.two_way_number);
        self.currencies.extend(other.currencies);
        self.leading_zeros += other.leading_zeros;
        self.serials += other.serials;
        self.timings.merge(other.timings);
        self.misfit = self.misfit.take().or(other.misfit);
    }
}

impl Numbers {
    fn add(&mut self, numeral: Numeral) {
        let is_dotted_code = numeral.grouping == Some('.') && numeral.digits > 6;
        self.merge(Self {
            count: 1,
            whole_digits: numeral.whole_digits(),
            scale: numeral.scale,
            has_fraction: numeral.scale > 1 || numeral.scale == 1 && numeral.unscaled % 10 != 0,
            has_exponent: numeral.has_exponent,
            has_rounded: numeral.is_rounded(),
            exceeds_float: (numeral.has_exponent || numeral.digits > f64::DIGITS)
                && numeral.float().is_none(),
            exceeds_bigint: i64::try_from(numeral.unscaled).is_err(),
            like_codes: u64::from(
                numeral.scale == 0 && (numeral.grouping == Some(' ') || is_dotted_code),
            ),
        });
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.whole_digits = self.whole_digits.max(other.whole_digits);
        self.scale = self.scale.max(other.scale);
        self.has_fraction |= other.has_fraction;
        self.has_exponent |= other.has_exponent;
        self.has_rounded |= other.has_rounded;
        self.exceeds_float |= other.exceeds_float;
        self.exceeds_bigint |= other.exceeds_bigint;
        self.like_codes += other.like_codes;
    }
}

impl Timings {
    /// Whether `text` is a date or a time in some order.
    fn add(&mut self, text: &str, year: u16) -> bool {
        let Some(timing) = Timing::read(text) else { return false };
        let date = timing.date.filter(|_| !timing.is_zero());
        let mut is_valid = false;
        for (at, order) in DateOrder::ALL.into_iter().enumerate() {
            let Ok(days) = date.map(|it| it.days(Some(order), Some(first_year(year)))).transpose()
            else {
                continue;
            };
            (is_valid, self.valid[at]) = (true, self.valid[at] + 1);
            let ahead = days.map_or(0, |days| Civil::from_days(days).year - i32::from(year));
            self.has_far_year[at] |=
                date.is_some_and(|it| it.has_short_year) && !(-60..=5).contains(&ahead);
        }
        if timing.is_zero() {
            self.zeros += 1;
            return true;
        }
        if let Some(date) = date {
            self.dates += 1;
            self.has_short_year |= date.has_short_year;
            self.is_like_code |= date.is_like_code;
            if date.order.is_none() {
                self.unordered.get_or_insert_with(|| text.into());
            }
        }
        if let Some(clock) = timing.clock {
            self.clocks += 1;
            self.zones += u64::from(clock.zone.is_some());
            self.has_fraction |= clock.has_fraction;
            self.is_like_score |= clock.is_like_score && date.is_none();
        }
        is_valid
    }

    fn merge(&mut self, other: Self) {
        for at in 0..DateOrder::ALL.len() {
            self.valid[at] += other.valid[at];
            self.has_far_year[at] |= other.has_far_year[at];
        }
        self.unordered = self.unordered.take().or(other.unordered);
        self.has_short_year |= other.has_short_year;
        self.is_like_code |= other.is_like_code;
        self.is_like_score |= other.is_like_score;
        self.has_fraction |= other.has_fraction;
        self.zeros += other.zeros;
        self.dates += other.dates;
        self.clocks += other.clocks;
        self.zones += other.zones;
    }
}
