//! What BTEQ is told of each outcome of a replay.

use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Completion;
use crate::engine::client::Record;
use crate::engine::replay::{Outcome, Verb};
use crate::engine::sql::Activity;
use crate::sql::Violation;
use crate::sql::catalog::Table;

/// What one statement did with one record.
pub(in crate::engine) type Verdict = Result<Completion, Box<Diagnostic>>;

/// `outcomes` are those of the records that fit their fields.
pub(super) fn verdicts(
    records: &[Record],
    tables: &[Arc<Table>],
    outcomes: &[Outcome],
) -> Vec<Verdict> {
    let (mut verdicts, mut outcomes) = (Vec::with_capacity(outcomes.len()), outcomes.iter());
    for record in records {
        match record.index {
            Err(bad) => verdicts.extend(tables.iter().map(|_| Err(Box::new(record.misfit(bad))))),
            Ok(_) => {
                let pairs = tables.iter().zip(&mut outcomes);
                verdicts.extend(pairs.map(|(table, outcome)| verdict(record, table, outcome)));
            }
        }
    }
    verdicts
}

fn verdict(record: &Record, table: &Table, outcome: &Outcome) -> Verdict {
    let (activity, count) = match outcome {
        Outcome::Inserted(count) => (Activity::Insert, *count),
        Outcome::Updated(count) => (Activity::Update, *count),
        Outcome::Deleted(count) => (Activity::Delete, *count),
        Outcome::Merged { inserted, updated, deleted } => {
            (Activity::Merge, inserted + updated + deleted)
        }
        Outcome::Refused(refusal) => match (refusal.cause, refusal.verb) {
            (Violation::Missing, Verb::Delete) => (Activity::Delete, 0),
            (Violation::Missing, _) => (Activity::Update, 0),
            (cause, _) => return Err(failure(record, table, cause, refusal.column)),
        },
    };
    Ok(Completion { activity, count: count.into(), statement: 0 })
}

pub(super) fn failure(
    record: &Record,
    table: &Table,
    cause: Violation,
    column: Option<usize>,
) -> Box<Diagnostic> {
    // A load calls an equal row a duplicate row, where a request finds its key first.
    let cause = match (cause, table.unique_keys.iter().find(|key| key.nulls_equal)) {
        (Violation::DuplicateRow, Some(key)) => Violation::DuplicateKey { primary: key.primary },
        _ => cause,
    };
    let reason = match cause {
        Violation::Altered(_) => "the value would be altered to fit",
        _ => cause.reason(),
    };
    let column = column.and_then(|column| table.columns.get(column));
    let place = column.map(|column| format!("column `{}` of ", column.name)).unwrap_or_default();
    Box::new(record.failure(cause.number(), &format!("{reason}, for {place}`{}`", table.name)))
}
