//! A load's place in its step: what a reject must remember, and what a replay may reach.

use super::judge::Attempt;
use super::{Compiled, Load};
use crate::engine::replay::Acquired;
use crate::storage::state::rejects::Sender;

#[derive(Default)]
pub(super) struct Standing {
    script: Option<i64>,
    /// How many statements the step's earlier loads have.
    before: u32,
    has_company: bool,
    /// In a replay, the only statements that a record may reach. Empty for all.
    only: Vec<u32>,
}

impl Compiled<'_> {
    /// Numbers the statements of a step's loads through.
    pub fn number(loads: &mut [Self], script: Option<i64>, only: &[u32]) {
        let (mut before, has_company) = (0, loads.len() > 1);
        for load in loads {
            load.standing = Standing { script, before, has_company, only: only.to_vec() };
            before += load.statements.len() as u32;
        }
    }

    /// Keeps mended records from the statements that took them the first time.
    pub fn narrow(&self, acquired: &mut Acquired) {
        let Standing { before, only, .. } = &self.standing;
        if !only.is_empty() {
            acquired.visits.retain(|visit| only.contains(&(before + visit.statement)));
            acquired.refused.retain(|(visit, _)| only.contains(&(before + visit.statement)));
        }
    }

    /// For a line that has reached no statement.
    pub(super) fn sender(&self) -> Sender {
        Sender { script: self.standing.script, statement: None }
    }
}

impl Load<'_> {
    pub(super) fn sender(&self, Attempt { slice, visit }: Attempt<'_>) -> Sender {
        let (standing, acquired) = (&self.compiled.standing, self.acquired(slice));
        let visits = || {
            of_record(&acquired.visits, visit.record, |it| it.record)
                + of_record(&acquired.refused, visit.record, |(it, _)| it.record)
        };
        let is_one_of_several = standing.has_company
            || !standing.only.is_empty()
            || self.compiled.statements.len() > 1 && visits() > 1;
        let statement = is_one_of_several.then_some(standing.before + visit.statement);
        Sender { statement, ..self.compiled.sender() }
    }
}

/// How many of `items`, which are in record order, are of `record`.
fn of_record<T>(items: &[T], record: u32, key: impl Fn(&T) -> u32) -> usize {
    items.partition_point(|it| key(it) <= record) - items.partition_point(|it| key(it) < record)
}
