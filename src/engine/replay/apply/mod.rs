//! Takes records one at a time against the fetched rows. A statement applies whole or not at all.

mod foreign_keys;
mod queried;
mod search;
mod update;
mod warm;

use std::mem;
use std::sync::Arc;

pub use foreign_keys::Departures;

use super::program::{CompiledStatement, Demand, Insert, Slot};
use super::rows::{State, TableRows};
use super::slots::LOOK_AHEAD;
use super::store::{Cell, Store};
use super::{
    Acquired, Alterations, AlteredValue, NetChange, Outcome, Program, Refusal, SqlEvaluator, Turn,
    Verb, Work,
};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::Violation;
use crate::value::Column;

/// Stored rows of one table.
#[derive(Debug, Default)]
pub struct Fetched {
    /// Which of the shape's columns were read.
    pub columns: Vec<usize>,
    /// Each chunk has the row ids, then those columns.
    pub chunks: Vec<Vec<Column>>,
}

#[derive(Default)]
pub struct Replayed<'a> {
    /// One for each visit, in order.
    pub outcomes: Vec<Outcome>,
    /// One for each table of the program, or none at all.
    pub changes: Vec<NetChange>,
    pub alterations: Alterations<'a>,
    pub departures: Departures,
}

/// Why a statement did not apply.
enum Halt {
    Refused(Box<Refusal>),
    /// Telling a duplicate row from a duplicate key needs columns that were not fetched.
    NeedsWholeRows,
    Failed(Box<Diagnostic>),
}

impl From<Refusal> for Halt {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

struct Replay<'a, 'work> {
    program: &'a Program,
    evaluator: &'a dyn SqlEvaluator,
    store: Store,
    tables: Vec<TableRows<'a>>,
    /// Those of the transaction's earlier batches.
    earlier_departures: &'a Departures,
    departures: Departures,
    /// The current statement's, which count only if it applies.
    alterations: Vec<AlteredValue<'work>>,
    matches: Vec<u32>,
    new_cells: Vec<Cell>,
}

/// The record that is being replayed.
#[derive(Clone, Copy)]
struct Record<'a> {
    acquired: &'a Acquired,
    index: u32,
    /// Where the store has the block's first input.
    first_source: u32,
}

impl Record<'_> {
    #[inline]
    fn cell(self, slot: Slot) -> Cell {
        Cell { source: self.first_source + slot as u32, row: self.index }
    }

    #[inline]
    fn hash(self, key: usize) -> u64 {
        self.acquired.hashes[key][self.index as usize]
    }
}

/// Returns None if the rows must be fetched again with all their columns. A failure of `go_on`,
/// which is asked now and then, ends the replay.
pub fn replay<'work>(
    program: &Program,
    work: &[Work<'work>],
    fetched: Vec<Fetched>,
    earlier_departures: &Departures,
    evaluator: &dyn SqlEvaluator,
    go_on: &dyn Fn() -> Result<()>,
) -> Result<Option<Replayed<'work>>> {
    let visits = work.iter().map(|part| part.visits.len()).sum();
    let mut replay = Replay::new(program, fetched, visits, earlier_departures, evaluator);
    let mut outcomes: Vec<Outcome> = Vec::with_capacity(visits);
    let mut alterations = Alterations::new();
    for (place, &Work { acquired, visits, found }) in work.iter().enumerate() {
        let first = replay.first_record(acquired);
        let found: Vec<Vec<_>> = found
            .iter()
            .map(|clauses| {
                clauses.iter().map(|it| (it, replay.first_record(&it.acquired))).collect()
            })
            .collect();
        for (index, visit) in visits.iter().enumerate() {
            if index % LOOK_AHEAD == 0 {
                go_on()?;
                replay.warm(acquired, &visits[index..visits.len().min(index + LOOK_AHEAD)]);
            }
            let statement = &program.statements[visit.statement as usize];
            replay.alterations.clear();
            if program.stops_at_duplicate
                && index > 0
                && visits[index - 1].record == visit.record
                && let Some(Outcome::Refused(earlier)) = outcomes.last()
                && earlier.cause.is_duplicate()
            {
                let refusal = Refusal::new(earlier.cause, earlier.verb);
                outcomes.push(Outcome::Refused(Box::new(refusal)));
                continue;
            }
            let applied = match &statement.queried {
                None => replay.apply(statement, Record { index: visit.record, ..first }),
                Some(queried) => {
                    let turn = Turn { program, acquired, record: visit.record };
                    replay.apply_queried(
                        (statement.table, queried.verb),
                        turn,
                        &found[visit.statement as usize],
                    )
                }
            };
            match applied {
                Ok(outcome) => {
                    outcomes.push(outcome);
                    if !replay.alterations.is_empty() {
                        alterations.extend(replay.take_alterations().map(|it| (place, *visit, it)));
                    }
                }
                Err(Halt::Refused(refusal)) => outcomes.push(replay.refused(refusal)),
                Err(Halt::NeedsWholeRows) => return Ok(None),
                Err(Halt::Failed(failure)) => return Err(*failure),
            }
        }
    }
    Ok(Some(replay.finish(outcomes, alterations)))
}

impl<'a, 'work> Replay<'a, 'work> {
    /// `visits` is how many rows may be added.
    fn new(
        program: &'a Program,
        fetched: Vec<Fetched>,
        visits: usize,
        earlier_departures: &'a Departures,
        evaluator: &'a dyn SqlEvaluator,
    ) -> Self {
        let mut store = Store::default();
        let tables = program.tables.iter().zip(fetched);
        let tables = tables.map(|(shape, rows)| TableRows::new(shape, rows, visits, &mut store));
        Self {
            program,
            evaluator,
            tables: tables.collect(),
            store,
            earlier_departures,
            departures: Departures::new(),
            alterations: Vec::new(),
            matches: Vec::new(),
            new_cells: Vec::new(),
        }
    }

    /// Makes a block's inputs known to the store.
    fn first_record(&mut self, acquired: &'work Acquired) -> Record<'work> {
        let first_source =
            self.store.share(acquired.inputs.iter().map(|it| Arc::clone(&it.column)));
        Record { acquired, index: 0, first_source }
    }

    fn finish(self, outcomes: Vec<Outcome>, alterations: Alterations<'work>) -> Replayed<'work> {
        let store = Arc::new(self.store);
        let changes = self.tables.into_iter().map(|rows| NetChange::of(rows, &store)).collect();
        Replayed { outcomes, changes, alterations, departures: self.departures }
    }

    fn apply(
        &mut self,
        statement: &CompiledStatement,
        record: Record<'work>,
    ) -> Result<Outcome, Halt> {
        let table = statement.table;
        if let Some(filter) = &statement.filter {
            self.find_matches(table, filter, record, statement.verb())?;
            if !self.matches.is_empty() {
                let matches = mem::take(&mut self.matches);
                let count = matches.len() as u32;
                let outcome = match &statement.update {
                    Some(update) => self
                        .update(table, update, &matches, &|_| record)
                        .map(|()| Outcome::Updated(count)),
                    None => self.delete(table, &matches).map(|()| Outcome::Deleted(count)),
                };
                self.matches = matches;
                return outcome;
            }
        }
        let Some(insert) = &statement.insert else {
            return Err(Refusal::new(Violation::Missing, statement.verb()).into());
        };
        self.alterations.clear();
        self.insert(table, insert, record).map(|()| Outcome::Inserted(1))
    }

    /// The current statement's, each once however many rows it went to.
    fn take_alterations(&mut self) -> impl Iterator<Item = AlteredValue<'work>> {
        self.alterations.sort_unstable();
        self.alterations.dedup();
        self.alterations.drain(..)
    }

    fn refused(&mut self, mut refusal: Box<Refusal>) -> Outcome {
        if refusal.cause.is_duplicate() {
            refusal.altered = self.take_alterations().map(AlteredValue::into_owned).collect();
        }
        Outcome::Refused(refusal)
    }

    fn insert(&mut self, table: usize, insert: &Insert, record: Record<'work>) -> Result<(), Halt> {
        let inputs = &record.acquired.inputs;
        self.new_cells.clear();
        self.new_cells.extend(insert.slots.iter().map(|slot| record.cell(*slot)));
        let (rows, cells) = (&self.tables[table], self.new_cells.as_slice());
        for (column, slot) in insert.slots.iter().enumerate().take(rows.shape.table.columns.len()) {
            if let Some(original) = inputs[*slot].original(record.index)
                && !rows.shape.derived.iter().any(|(derived, _)| *derived == column)
            {
                self.alterations.push(AlteredValue::new(column, original));
            }
        }
        let refused = |refusal: Refusal| {
            Halt::from(Refusal { row: Some(rows.values(cells, &self.store)), ..refusal })
        };
        let blamed = |cause, column: Option<usize>| {
            let field = column.and_then(|column| self.program.inputs[insert.slots[column]].field);
            refused(Refusal { column, field, ..Refusal::new(cause, Verb::Insert) })
        };
        match self.program.first_broken(&insert.rules, inputs, record.index) {
            Some((Demand::Converts, refusal)) => return Err(refusal.into()),
            Some((_, refusal)) => return Err(refused(refusal)),
            None => {}
        }
        for (index, key) in insert.keys.iter().enumerate() {
            if let Some(other) = rows.collision(index, record.hash(*key), cells, None, &self.store)
            {
                let equal = rows
                    .are_equal(cells, rows.row(other), &self.store)
                    .ok_or(Halt::NeedsWholeRows)?;
                let (cause, column) = self.duplicate(table, index, equal);
                return Err(blamed(cause, column));
            }
        }
        let wave = self
            .parents_wave(table, cells, None)
            .map_err(|column| blamed(Violation::ForeignKey, Some(column)))?;

        let rows = &mut self.tables[table];
        let row = rows.states.len() as u32;
        rows.states.push(State::New);
        rows.cells.extend_from_slice(&self.new_cells);
        rows.waves.extend(wave.map(|wave| (row, wave)));
        for (index, key) in rows.indexes.iter_mut().zip(&insert.keys) {
            index.add(row, record.hash(*key));
        }
        rows.reorder(row);
        Ok(())
    }

    fn delete(&mut self, table: usize, matches: &[u32]) -> Result<(), Halt> {
        for row in matches {
            if let Some(column) = self.referenced_column(table, self.tables[table].row(*row), None)
            {
                return Err(Refusal {
                    column: Some(column),
                    ..Refusal::new(Violation::ForeignKey, Verb::Delete)
                }
                .into());
            }
        }
        for &row in matches {
            self.note_departure(table, row);
            self.tables[table].remove(row);
        }
        Ok(())
    }

    /// What a collision in `index` is, and the column to name.
    fn duplicate(
        &self,
        table: usize,
        index: usize,
        equal_rows: bool,
    ) -> (Violation, Option<usize>) {
        let shape = self.tables[table].shape;
        if equal_rows {
            return (Violation::DuplicateRow, None);
        }
        let index = &shape.indexes[index];
        let column = match index.columns[..] {
            [only] if only < shape.table.columns.len() => Some(only),
            _ => None,
        };
        (
            Violation::DuplicateKey { primary: index.unique.is_some_and(|unique| unique.primary) },
            column,
        )
    }
}
