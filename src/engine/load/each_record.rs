//! The statements that run SQL for each record.

use super::judge::Attempt;
use super::{Connections, Load};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::replay::{AlteredValue, Outcome, Queried, Refusal, Turn, Verb, Visit, Work};
use crate::engine::sql::{self, Duplicates, Prepared};
use crate::sql::Violation;
use crate::sql::bind::{RowChange, Statement};
use crate::value::{Fault, Value};

type Applied = (Outcome, Vec<AlteredValue<'static>>);

fn refused(refusal: Refusal) -> Result<Applied> {
    Ok((Outcome::Refused(Box::new(refusal)), Vec::new()))
}

impl Load<'_> {
    pub(super) fn apply_queried(
        &mut self,
        connections: &Connections,
        attempt: Attempt<'_>,
        queried: &Queried,
    ) -> Result<Outcome> {
        let (program, acquired) = (&self.compiled.program, self.acquired(attempt.slice));
        let turn = Turn { program, acquired, record: attempt.visit.record };
        let (outcome, altered) = match self.compiled.plan.delete_task {
            true => self.delete_with(connections, attempt, queried, turn)?,
            false => self.find_and_replay(connections, attempt.visit, queried, turn)?,
        };
        altered.iter().try_for_each(|value| self.keep_original(connections, attempt, value))?;
        Ok(outcome)
    }

    fn find_and_replay(
        &mut self,
        connections: &Connections,
        visit: Visit,
        queried: &Queried,
        turn: Turn<'_>,
    ) -> Result<Applied> {
        let (parameters, settings) = (turn.parameters(), &self.compiled.plan.session.settings);
        let (mut found, too_precise) = (Vec::new(), Violation::Value(Fault::TooPrecise));
        let is_too_precise =
            |value: &Value<'_>| value.as_decimal().is_some_and(|it| it.is_too_precise());
        for (index, clause) in queried.clauses.iter().enumerate() {
            if queried.is_settled_by(&found) {
                break;
            }
            if let Some(refusal) = turn.refusal(clause) {
                return refused(refusal);
            }
            let query = self.queries.entry((visit.statement, index)).or_insert_with(|| {
                Prepared::new(Statement::Query(clause.query.clone()), Duplicates::RowsFirst)
            });
            let chunks = match query.run(&connections.main, &parameters, settings) {
                Ok(Ok(outcome)) => outcome.rows.map(|rows| rows.chunks).unwrap_or_default(),
                Ok(Err(refusal)) => return refused(Refusal::new(refusal.violation, clause.verb)),
                // No SQL can be written for such a number, which is the record's fault alone.
                Err(failure)
                    if failure.database_code == Some(too_precise.number())
                        && parameters.iter().any(is_too_precise) =>
                {
                    return refused(Refusal::new(too_precise, clause.verb));
                }
                Err(failure) => return Err(failure),
            };
            let rows = chunks.iter().flat_map(|it| (0..it[0].len()).map(move |row| (&it[..], row)));
            let rows: Vec<_> = rows.collect();
            let (records, evaluator) = (vec![turn.record; rows.len()], &connections.evaluator);
            found.push(turn.program.found(clause, turn.acquired, records, &rows, evaluator)?);
        }
        let mut by_statement: Vec<_> = (0..visit.statement).map(|_| Vec::new()).collect();
        by_statement.push(found);
        let work = Work { acquired: turn.acquired, visits: &[visit], found: &by_statement };
        let table = self.compiled.statements[visit.statement as usize].dml.target;
        let (mut outcomes, altered) =
            self.batches.apply_found(connections, turn.program, table, work)?;
        Ok((outcomes.remove(0), altered.into_iter().map(|(.., it)| it.into_owned()).collect()))
    }

    /// A DeleteTask may take most of a large table, so DuckDB does all of it.
    fn delete_with(
        &self,
        connections: &Connections,
        Attempt { slice, visit }: Attempt<'_>,
        queried: &Queried,
        turn: Turn<'_>,
    ) -> Result<Applied> {
        if let Some(refusal) = turn.refusal(&queried.clauses[0]) {
            return refused(refusal);
        }
        let fields = slice.record_set.prepared.fields.iter().map(|field| field.get(visit.record));
        match self.delete(connections, visit.statement as usize, &fields.collect::<Vec<_>>())? {
            Ok(rows) => {
                let altered = turn.altered_in_filter(&queried.clauses[0]).into_iter();
                let outcome = Outcome::Deleted(u32::try_from(rows).unwrap_or(u32::MAX));
                Ok((outcome, altered.map(AlteredValue::into_owned).collect()))
            }
            Err(sql::Refusal { violation, column, .. }) => {
                refused(Refusal { column, ..Refusal::new(violation, Verb::Delete) })
            }
        }
    }

    /// A DeleteTask with no SELECT has no record to set aside, so a refusal is a failure.
    pub fn delete_alone(&mut self, connections: &Connections) -> Result<()> {
        for statement in 0..self.compiled.statements.len() {
            let rows = self.delete(connections, statement, &[])?.map_err(|it| it.diagnostic)?;
            self.application.tallies[statement].rows_deleted += rows;
        }
        Ok(())
    }

    fn delete(
        &self,
        connections: &Connections,
        statement: usize,
        fields: &[Value<'_>],
    ) -> Result<Result<u64, sql::Refusal>> {
        let RowChange::General(delete) = &self.compiled.statements[statement].dml.statement.change
        else {
            return Err(Diagnostic::internal("a DeleteTask was not bound to run as SQL"));
        };
        let mut prepared = Prepared::new(delete.clone(), Duplicates::RowsFirst);
        let outcome =
            prepared.run(&connections.main, fields, &self.compiled.plan.session.settings)?;
        Ok(outcome.map(|outcome| outcome.counts.deleted))
    }
}
