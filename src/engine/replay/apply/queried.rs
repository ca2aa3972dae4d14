//! Applies the rows that DuckDB found for one record: all of them, or none.

use std::collections::HashMap;

use super::{Halt, Record, Replay};
use crate::engine::replay::rows::State;
use crate::engine::replay::store::Cell;
use crate::engine::replay::{Found, Outcome, Refusal, Turn, Verb};
use crate::sql::Violation;
use crate::sql::bind;
use crate::sql::catalog::TableKind;

/// The found rows of a clause, and the first of them as a record.
pub(super) type FoundRows<'a> = (&'a Found<'a>, Record<'a>);

/// What a clause is to change.
#[derive(Default)]
struct Picked {
    /// The found rows that give the values.
    sources: Vec<u32>,
    /// Unless it inserts, the row of the target for each of them.
    rows: Vec<u32>,
}

impl<'work> Replay<'_, 'work> {
    /// Every clause picks its rows before any changes one, as all of a statement's queries see the
    /// table as it was.
    pub(super) fn apply_queried(
        &mut self,
        (table, verb): (usize, bind::Verb),
        turn: Turn<'_>,
        found: &[FoundRows<'work>],
    ) -> Result<Outcome, Halt> {
        let mut picked: Vec<Picked> = Vec::with_capacity(found.len());
        for rows in found {
            if verb == bind::Verb::Update && picked.iter().any(|it| !it.rows.is_empty()) {
                break;
            }
            turn.refusal(rows.0.clause).map_or(Ok(()), Err)?;
            picked.push(self.pick(*rows, turn.record)?);
        }
        let stored = &self.tables[table];
        let (first_new, mut before) = (stored.states.len() as u32, Vec::new());
        // One clause that changes stored rows changes all of them or none.
        if picked.iter().filter(|it| !it.sources.is_empty()).count() > 1 {
            let rows = picked.iter().flat_map(|it| &it.rows);
            before.extend(
                rows.map(|it| (*it, stored.states[*it as usize], stored.row(*it).to_vec())),
            );
        }

        let (mut inserted, mut updated, mut deleted) = (0, 0, 0);
        for (&(rows, first), picked) in found.iter().zip(picked) {
            let clause = rows.clause;
            if !picked.rows.is_empty() {
                for altered in turn.altered_in_filter(clause) {
                    self.alterations.push(altered.into_owned());
                }
            }
            let applied = match clause.verb {
                _ if picked.sources.is_empty() => Ok(()),
                Verb::Delete => self.delete_picked(table, picked.rows).map(|it| deleted = it),
                Verb::Update => {
                    self.update_picked(clause.statement, &picked, first).map(|it| updated = it)
                }
                Verb::Insert => self
                    .insert_picked(clause.statement, verb, &picked, first)
                    .map(|it| inserted = it),
            };
            if let Err(mut halt) = applied {
                if let Halt::Refused(refusal) = &mut halt {
                    refusal.field = refusal.column.and_then(|column| turn.field(clause, column));
                }
                self.undo(table, first_new, before);
                return Err(halt);
            }
        }
        let missing = |verb| Err(Refusal::new(Violation::Missing, verb).into());
        Ok(match (inserted, updated, deleted) {
            (0, 0, 0) if verb == bind::Verb::Delete => return missing(Verb::Delete),
            (0, 0, 0) if verb == bind::Verb::Update && found.len() == 1 => {
                return missing(Verb::Update);
            }
            (_, 0, 0) => Outcome::Inserted(inserted),
            (0, _, 0) => Outcome::Updated(updated),
            (0, 0, _) => Outcome::Deleted(deleted),
            _ => Outcome::Merged { inserted, updated, deleted },
        })
    }

    /// A clause that inserts picks the found rows that match nothing.
    fn pick(&mut self, (found, first): FoundRows<'work>, record: u32) -> Result<Picked, Halt> {
        let (program, verb) = (self.program, found.clause.verb);
        let statement = &program.statements[found.clause.statement];
        let sources = found.rows_of(record, record).map(|source| source as u32);
        let mut picked = Picked::default();
        match &statement.filter {
            None => picked.sources.extend(sources),
            Some(filter) if filter.by_row_id => {
                let ids = self.tables[statement.table].row_ids.iter().copied();
                let rows: HashMap<i64, u32> = ids.zip(0..).collect();
                picked.sources.extend(sources);
                picked.rows.extend(found.ids.iter().map(|id| rows[id]));
            }
            Some(filter) => {
                for index in sources {
                    self.find_matches(statement.table, filter, Record { index, ..first }, verb)?;
                    if verb == Verb::Insert {
                        picked.sources.extend(self.matches.is_empty().then_some(index));
                    } else {
                        picked.sources.extend(self.matches.iter().map(|_| index));
                        picked.rows.extend(&self.matches);
                    }
                }
            }
        }
        Ok(picked)
    }

    fn delete_picked(&mut self, table: usize, mut rows: Vec<u32>) -> Result<u32, Halt> {
        rows.sort_unstable();
        rows.dedup();
        self.delete(table, &rows).map(|()| rows.len() as u32)
    }

    fn update_picked(
        &mut self,
        statement: usize,
        picked: &Picked,
        first: Record<'work>,
    ) -> Result<u32, Halt> {
        let statement = &self.program.statements[statement];
        let mut rows = picked.rows.clone();
        rows.sort_unstable();
        rows.dedup();
        rows.retain(|row| self.tables[statement.table].states[*row as usize] != State::Deleted);
        if rows.len() < picked.rows.len() {
            return Err(Refusal::new(Violation::SeveralSources, Verb::Update).into());
        }
        if let Some(update) = &statement.update {
            let source = |place: usize| Record { index: picked.sources[place], ..first };
            self.update(statement.table, update, &picked.rows, &source)?;
        }
        Ok(rows.len() as u32)
    }

    fn insert_picked(
        &mut self,
        statement: usize,
        verb: bind::Verb,
        picked: &Picked,
        first: Record<'work>,
    ) -> Result<u32, Halt> {
        let statement = &self.program.statements[statement];
        let Some(insert) = &statement.insert else { return Ok(0) };
        let drops_duplicates = verb == bind::Verb::InsertSelect
            && self.tables[statement.table].shape.table.kind == TableKind::Set;
        let mut inserted = 0;
        for &index in &picked.sources {
            match self.insert(statement.table, insert, Record { index, ..first }) {
                Ok(()) => inserted += 1,
                Err(Halt::Refused(it))
                    if drops_duplicates && it.cause == Violation::DuplicateRow => {}
                Err(halt) => return Err(halt),
            }
        }
        Ok(inserted)
    }

    /// Takes back the rows from `first_new` on, and puts others back as they were `before`.
    fn undo(&mut self, table: usize, first_new: u32, before: Vec<(u32, State, Vec<Cell>)>) {
        let rows = &mut self.tables[table];
        (first_new..rows.states.len() as u32).for_each(|row| rows.remove(row));
        for (row, state, cells) in before {
            if rows.states[row as usize] != State::Deleted {
                rows.remove(row);
            }
            rows.row_mut(row).copy_from_slice(&cells);
            rows.states[row as usize] = state;
            for index in 0..rows.indexes.len() {
                let hash = rows.hash(index, &cells, &self.store);
                rows.indexes[index].add(row, hash);
            }
            rows.reorder(row);
        }
    }
}
