//! Applies the rows that DuckDB found for one record: all of them, or none.

use std::collections::{HashMap, HashSet};

use super::{Departures, Fetched, Halt, Record, Replay, Replayed};
use crate::diagnostic::Result;
use crate::engine::replay::program::Statement;
use crate::engine::replay::rows::State;
use crate::engine::replay::{Found, Outcome, Queried, Refusal, SqlEvaluator, Turn, Verb, Visit};
use crate::sql::Violation;
use crate::sql::bind;
use crate::sql::catalog::TableKind;

impl Queried {
    /// Like [`super::replay`], with one outcome. `found` has the rows of the first clauses.
    pub fn replay<'work>(
        &self,
        turn: Turn<'work>,
        found: &'work [Found],
        fetched: Vec<Fetched>,
        earlier_departures: &Departures,
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Option<Replayed<'work>>> {
        let visits = found.iter().map(|rows| rows.acquired.visits.len()).sum();
        let mut replay = Replay::new(&self.program, fetched, visits, earlier_departures, evaluator);
        let (mut inserted, mut updated, mut deleted) = (0, 0, 0);
        for ((clause, statement), rows) in
            self.clauses.iter().zip(&self.program.statements).zip(found)
        {
            let record = Record { is_per_row: true, ..replay.first_record(&rows.acquired) };
            if !rows.ids.is_empty() {
                replay.alterations.extend(turn.altered_in_filter(clause));
            }
            let applied = match clause.verb {
                Verb::Delete => replay.delete_found(statement, rows).map(|it| deleted = it),
                Verb::Update => replay.update_found(statement, rows, record).map(|it| updated = it),
                Verb::Insert => {
                    replay.insert_found(statement, self.verb, record).map(|it| inserted = it)
                }
            };
            match applied {
                Ok(()) => {}
                Err(Halt::Refused(mut refusal)) => {
                    refusal.field = refusal.column.and_then(|column| turn.field(clause, column));
                    let outcomes = vec![replay.refused(refusal)];
                    return Ok(Some(Replayed { outcomes, ..Replayed::default() }));
                }
                Err(Halt::NeedsWholeRows) => return Ok(None),
                Err(Halt::Failed(failure)) => return Err(*failure),
            }
        }
        let missing = |verb| Outcome::Refused(Box::new(Refusal::new(Violation::Missing, verb)));
        let outcome = match (inserted, updated, deleted) {
            (0, 0, 0) if self.verb == bind::Verb::Delete => missing(Verb::Delete),
            (0, 0, 0) if self.verb == bind::Verb::Update && self.clauses.len() == 1 => {
                missing(Verb::Update)
            }
            (_, 0, 0) => Outcome::Inserted(inserted),
            (0, _, 0) => Outcome::Updated(updated),
            (0, 0, _) => Outcome::Deleted(deleted),
            _ => Outcome::Merged { inserted, updated, deleted },
        };
        let visit = Visit { record: turn.record, statement: 0 };
        let alterations = replay.take_alterations().map(|value| (0, visit, value)).collect();
        Ok(Some(replay.finish(vec![outcome], alterations)))
    }
}

impl<'work> Replay<'_, 'work> {
    /// For each of the ids, the fetched row that has it.
    fn rows_with(&self, table: usize, ids: &[i64]) -> Vec<u32> {
        let rows: HashMap<i64, u32> = self.tables[table].row_ids.iter().copied().zip(0..).collect();
        ids.iter().map(|id| rows[id]).collect()
    }

    fn delete_found(&mut self, statement: &Statement, found: &Found) -> Result<u32, Halt> {
        let mut matches = self.rows_with(statement.table, &found.ids);
        matches.sort_unstable();
        matches.dedup();
        self.delete(statement.table, &matches).map(|()| matches.len() as u32)
    }

    fn update_found(
        &mut self,
        statement: &Statement,
        found: &Found,
        record: Record<'work>,
    ) -> Result<u32, Halt> {
        let (table, matches) = (statement.table, self.rows_with(statement.table, &found.ids));
        let mut seen = HashSet::new();
        let is_taken = |row: &u32| {
            !seen.insert(*row) || self.tables[table].states[*row as usize] == State::Deleted
        };
        if matches.iter().any(is_taken) {
            return Err(Refusal::new(Violation::SeveralSources, Verb::Update).into());
        }
        statement
            .update
            .iter()
            .try_for_each(|update| self.update(table, update, &matches, record))?;
        Ok(matches.len() as u32)
    }

    fn insert_found(
        &mut self,
        statement: &Statement,
        verb: bind::Verb,
        record: Record<'work>,
    ) -> Result<u32, Halt> {
        let Some(insert) = &statement.insert else { return Ok(0) };
        let drops_duplicates = verb == bind::Verb::InsertSelect
            && self.tables[statement.table].shape.table.kind == TableKind::Set;
        let mut inserted = 0;
        for row in 0..record.acquired.visits.len() {
            match self.insert(statement.table, insert, record.of_row(row)) {
                Ok(()) => inserted += 1,
                Err(Halt::Refused(it))
                    if drops_duplicates && it.cause == Violation::DuplicateRow => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(inserted)
    }
}
