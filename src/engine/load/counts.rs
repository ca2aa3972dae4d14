//! A load's counts as the utilities keep them, by import and by target.

use super::Load;
use crate::engine::reject::ErrorTableKind;
use crate::plan::{Counter, TaskCounts};

impl Load<'_> {
    pub fn add_counts(&self, counts: &mut TaskCounts) {
        let (report, statements) = (self.report(), &self.compiled.statements);
        for (statement, reported) in statements.iter().zip(&report.statements) {
            let import = statement.apply.map_or(0, |apply| apply.import);
            let (target, tally) = (Some(statement.dml.target), reported.tally);
            counts.add(import, target, Counter::Inserted, tally.rows_inserted);
            counts.add(import, target, Counter::Updated, tally.rows_updated);
            counts.add(import, target, Counter::Deleted, tally.rows_deleted);
            if statement.place == 1 {
                counts.add(import, None, Counter::Applied, tally.records());
            }
        }
        for (import, unrouted) in self.received.unrouted.iter().enumerate() {
            counts.add(import, None, Counter::NotApplied, *unrouted);
        }
        for (kind, count) in self.acquisition.rejects.iter().chain(&self.application.rejects) {
            let sink = &self.sinks[kind.sink];
            let counter = match sink.layout().kind {
                ErrorTableKind::Application => Counter::Violations,
                _ => Counter::Errors,
            };
            counts.add(kind.import, sink.target, counter, *count);
        }
    }
}
