//! What the values of a column show about its type.

use std::collections::BTreeSet;

use super::kind::Kind;
use crate::value::{Column, DataType, Decimal, NULL_MARKS};

/// More than any set of operation codes has.
const DISTINCT_VALUES: usize = 32;

#[derive(Clone)]
pub(super) struct Evidence<'a> {
    /// The kinds that every value fits, in order of preference.
    pub kinds: Vec<&'a Kind>,
    pub longest: usize,
    /// Of the widest numbers, if the point marks decimals and if the comma does.
    pub digits: [Digits; 2],
    /// The first few distinct ones.
    pub values: BTreeSet<String>,
    pub null_marks: BTreeSet<String>,
    /// How many values there were, NULL marks aside.
    count: u64,
    /// How many of them hold what no number or numeric date does, and the first that does.
    wordy: (u64, Option<String>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Digits {
    whole: usize,
    pub fraction: usize,
}

impl<'a> Evidence<'a> {
    pub fn new(kinds: &'a [Kind]) -> Self {
        Self {
            kinds: kinds.iter().collect(),
            longest: 0,
            digits: Default::default(),
            values: BTreeSet::new(),
            null_marks: BTreeSet::new(),
            count: 0,
            wordy: (0, None),
        }
    }

    pub fn of(column: &Column, kinds: &'a [Kind]) -> Self {
        let mut evidence = Self::new(kinds);
        for value in (0..column.len()).map(|row| column.get(row)) {
            value.as_text().into_iter().for_each(|text| evidence.add(text));
        }
        evidence
    }

    fn add(&mut self, text: &str) {
        self.longest = self.longest.max(text.chars().count());
        if let Some(&mark) = NULL_MARKS.iter().find(|mark| mark.eq_ignore_ascii_case(text)) {
            self.null_marks.insert(mark.into());
            return;
        }
        if self.values.len() < DISTINCT_VALUES && !self.values.contains(text) {
            self.values.insert(text.into());
        }
        self.count += 1;
        if !text.bytes().all(|byte| byte.is_ascii_digit() || b" +-.,/:".contains(&byte)) {
            self.wordy.0 += 1;
            self.wordy.1.get_or_insert_with(|| text.into());
        }
        self.kinds.retain(|kind| kind.fits(text.trim_matches(' ')));
        if matches!(self.best(), Some(Kind::Number(_))) {
            for (digits, point) in self.digits.iter_mut().zip(['.', ',']) {
                let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
                let count = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
                digits.widen(Digits { whole: count(whole), fraction: count(fraction) });
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.kinds.retain(|kind| other.kinds.iter().any(|other| std::ptr::eq(*kind, *other)));
        self.longest = self.longest.max(other.longest);
        self.digits.iter_mut().zip(other.digits).for_each(|(digits, other)| digits.widen(other));
        let room = DISTINCT_VALUES.saturating_sub(self.values.len());
        let unseen: Vec<_> = other.values.difference(&self.values).take(room).cloned().collect();
        self.values.extend(unseen);
        self.null_marks.extend(other.null_marks);
        self.count += other.count;
        self.wordy = (self.wordy.0 + other.wordy.0, self.wordy.1.take().or(other.wordy.1));
    }

    /// None for text, and where no value was seen.
    pub fn best(&self) -> Option<&'a Kind> {
        self.kinds.first().copied().filter(|_| self.count > 0)
    }

    /// A value with letters, if at least three in four have none.
    pub fn rare_misfit(&self) -> Option<&str> {
        self.wordy.1.as_deref().filter(|_| self.wordy.0 * 4 <= self.count)
    }
}

impl Digits {
    fn widen(&mut self, other: Self) {
        self.whole = self.whole.max(other.whole);
        self.fraction = self.fraction.max(other.fraction);
    }

    /// With room for larger numbers than were seen.
    pub fn exact_type(self) -> Option<DataType> {
        let scale = u8::try_from(self.fraction).ok()?;
        match (self.whole + self.fraction, scale) {
            (..=7, 0) => Some(DataType::Integer),
            (..=18, 0) => Some(DataType::BigInt),
            (..=15, _) => Some(DataType::Decimal { precision: 18, scale }),
            (..=38, _) => Some(DataType::Decimal { precision: Decimal::MAX_DIGITS, scale }),
            _ => None,
        }
    }
}
