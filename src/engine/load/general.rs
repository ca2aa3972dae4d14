//! A statement that reads other rows than its own runs as SQL, once for each record.

use std::collections::HashMap;

use super::Compiled;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::replay::{Evaluated, Outcome, Refusal, Verb};
use crate::engine::sql::{self, Counts, Duplicates, Prepared};
use crate::plan::Dml;
use crate::sql::Violation;
use crate::sql::bind::{Change, RowChange, Statement, Verb as Kind};
use crate::storage::Database;
use crate::value::{Settings, Value};

/// By their numbers in the program. Each is prepared for its first record.
pub(super) type Statements = HashMap<usize, Prepared>;

pub(super) fn execute(
    database: &Database,
    (compiled, prepared): (&Compiled<'_>, &mut Statements),
    number: usize,
    fields: &[Evaluated],
    record: u32,
) -> Result<Outcome> {
    let (statement, change) = general(compiled.statements[number].dml)?;
    let verb = match change.verb {
        Kind::Insert | Kind::InsertSelect | Kind::Merge => Verb::Insert,
        Kind::Update => Verb::Update,
        Kind::Delete => Verb::Delete,
    };
    let refused = |refusal| Ok(Outcome::Refused(Box::new(refusal)));
    if let Some((field, cause)) =
        fields.iter().enumerate().find_map(|(index, field)| Some((index, field.fault(record)?)))
    {
        return refused(Refusal { field: Some(field), ..Refusal::new(cause, verb) });
    }
    let values: Vec<Value<'_>> = fields.iter().map(|field| field.get(record)).collect();
    let narrowed = |rows: u64| u32::try_from(rows).unwrap_or(u32::MAX);
    let prepare = || Prepared::new(statement.clone(), Duplicates::RowsFirst);
    let settings = &compiled.plan.session.settings;
    match prepared.entry(number).or_insert_with(prepare).run(database, &values, settings)? {
        Ok(outcome) => match outcome.counts {
            Counts { deleted: rows @ 1.., .. } => Ok(Outcome::Deleted(narrowed(rows))),
            Counts { updated: rows @ 1.., .. } => Ok(Outcome::Updated(narrowed(rows))),
            Counts { inserted: 0, .. } if verb != Verb::Insert => {
                refused(Refusal::new(Violation::Missing, verb))
            }
            Counts { inserted, .. } => Ok(Outcome::Inserted(narrowed(inserted))),
        },
        Err(sql::Refusal { violation, column, .. }) => {
            refused(Refusal { column, ..Refusal::new(violation, verb) })
        }
    }
}

/// With no record, there is nothing to set aside, so a refusal is a failure.
pub(super) fn execute_alone(database: &Database, dml: &Dml, settings: &Settings) -> Result<Counts> {
    let mut prepared = Prepared::new(general(dml)?.0.clone(), Duplicates::RowsFirst);
    let outcome = prepared.run(database, &[], settings)?;
    outcome.map(|outcome| outcome.counts).map_err(|refusal| refusal.diagnostic)
}

fn general(dml: &Dml) -> Result<(&Statement, &Change)> {
    match &dml.statement.change {
        RowChange::General(statement @ Statement::Change(change)) => Ok((statement, change)),
        _ => Err(Diagnostic::internal("this statement was not bound to run as SQL")),
    }
}
