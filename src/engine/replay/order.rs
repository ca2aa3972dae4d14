//! Finds the rows whose value in one column lies in a range.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::Evaluated;
use super::probe::Sieve;
use super::program::Bounds;
use super::rows::{State, TableRows};
use super::store::Store;
use crate::value::{Column, Storage, TextRule, Value, compare};

/// A value that is not NULL, in the order of a comparison.
#[derive(Clone)]
pub(super) struct Sorted(Value<'static>, TextRule);

impl Sorted {
    fn order_of(&self, value: &Value<'_>) -> Ordering {
        compare(&self.0, value, self.1).unwrap_or(Ordering::Equal)
    }
}

impl Ord for Sorted {
    fn cmp(&self, other: &Self) -> Ordering {
        self.order_of(&other.0)
    }
}

impl PartialOrd for Sorted {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Sorted {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Sorted {}

/// It includes its ends, and may lack either.
pub(super) struct ValueRange {
    low: Option<Sorted>,
    high: Option<Sorted>,
}

impl ValueRange {
    fn starts_by(&self, value: &Value<'_>) -> bool {
        self.low.as_ref().is_none_or(|low| low.order_of(value).is_le())
    }

    fn lasts_until(&self, value: &Value<'_>) -> bool {
        self.high.as_ref().is_none_or(|high| high.order_of(value).is_ge())
    }
}

impl Bounds {
    /// None if one of the record's ends is NULL, which no row lies beside.
    pub(super) fn of(&self, inputs: &[Evaluated], record: u32) -> Option<ValueRange> {
        let end = |slot: Option<usize>| match slot.map(|slot| inputs[slot].get(record)) {
            Some(Value::Null) => None,
            value => Some(value.map(|value| Sorted(value.into_owned(), self.rule))),
        };
        Some(ValueRange { low: end(self.low)?, high: end(self.high)? })
    }
}

/// The rows of a table by one column. An entry that is out of date is dropped when it is next met.
#[derive(Default)]
pub(super) struct Order {
    entries: BTreeSet<(Sorted, u32)>,
    /// The rows whose present value may have no entry yet.
    pub waiting: Vec<u32>,
}

impl TableRows<'_> {
    pub fn between(&mut self, order: usize, range: &ValueRange, store: &Store) -> Vec<u32> {
        let (column, rule) = self.shape.orders[order];
        let mut sorted = std::mem::take(&mut self.orders[order]);
        let value = |row: u32| {
            let value = store.get(self.row(row)[column]);
            (!value.is_null() && self.states[row as usize] != State::Deleted).then_some(value)
        };
        let new = sorted.waiting.drain(..);
        let new = new.filter_map(|row| Some((Sorted(value(row)?.into_owned(), rule), row)));
        if sorted.entries.is_empty() {
            sorted.entries = new.collect();
        } else {
            sorted.entries.extend(new);
        }
        let from_low = match &range.low {
            Some(low) => sorted.entries.range((low.clone(), 0)..),
            None => sorted.entries.range(..),
        };
        let (mut rows, mut outdated) = (Vec::new(), Vec::new());
        for (key, row) in from_low.take_while(|(key, _)| range.lasts_until(&key.0)) {
            match value(*row).filter(|value| key.order_of(value).is_eq()) {
                Some(_) => rows.push(*row),
                None => outdated.push((key.clone(), *row)),
            }
        }
        outdated.iter().for_each(|entry| _ = sorted.entries.remove(entry));
        self.orders[order] = sorted;
        rows
    }
}

/// The ranges of a batch.
pub(super) struct RangeSet {
    column: [usize; 1],
    /// In order, and none overlaps the next.
    ranges: Vec<ValueRange>,
}

impl RangeSet {
    pub fn new(column: usize, mut all: Vec<ValueRange>) -> Self {
        all.sort_unstable_by(|left, right| left.low.cmp(&right.low));
        let mut ranges: Vec<ValueRange> = Vec::new();
        for range in all {
            match ranges.last_mut() {
                Some(last) if range.low.as_ref().is_none_or(|low| last.lasts_until(&low.0)) => {
                    last.high = last.high.take().zip(range.high).map(|(one, other)| one.max(other));
                }
                _ => ranges.push(range),
            }
        }
        Self { column: [column], ranges }
    }
}

impl Sieve for RangeSet {
    fn columns(&self) -> &[usize] {
        &self.column
    }

    fn admits(&self, columns: &[Column]) -> Column {
        let is_inside = |value: Value<'_>| {
            let begun = self.ranges.partition_point(|range| range.starts_by(&value));
            !value.is_null() && self.ranges[..begun].last().is_some_and(|it| it.lasts_until(&value))
        };
        let count = columns[0].len();
        let found = (0..count).map(|row| is_inside(columns[0].get(row))).collect();
        Column::from_parts(Storage::Booleans(found), vec![false; count])
    }
}
