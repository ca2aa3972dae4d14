//! The counts of one phase of a load.

use std::collections::BTreeMap;

use super::originals::AlterationKind;
use crate::engine::reject::Mark;
use crate::engine::report::{RejectSample, Tally};

pub(super) const SAMPLES: usize = 10;

/// Error rows that share a table, a code and a reason.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct RejectKind {
    pub sink: usize,
    /// In a utility's task. Otherwise 0.
    pub import: usize,
    pub mark: Mark,
    pub applied: bool,
}

#[derive(Clone, Default)]
pub(super) struct Account {
    /// One for each statement.
    pub tallies: Vec<Tally>,
    pub rejects: Vec<(RejectKind, u64)>,
    /// Each with its record's position.
    pub samples: Vec<(u64, RejectSample)>,
    pub alterations: BTreeMap<AlterationKind, u64>,
}

impl Account {
    pub fn new(statements: usize) -> Self {
        Self { tallies: vec![Tally::default(); statements], ..Self::default() }
    }

    #[inline]
    pub fn count(&mut self, kind: RejectKind) {
        match self.rejects.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += 1,
            None => self.rejects.push((kind, 1)),
        }
    }
}
