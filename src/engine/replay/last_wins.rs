//! The shortcut for an upsert that replaces the whole row.
//!
//! Such a record leaves the same row whatever was there, so only the last one with each key counts.
//! The shortcut judges nothing: a batch with a bad value, a NULL key, a key that is spelt in two
//! ways or a key that several stored rows share is left to the replay.

use std::hint::black_box;
use std::mem;
use std::sync::Arc;

use super::change::RowSet;
use super::index::KeyHasher;
use super::program::{Filter, Insert, Term};
use super::slots::{LOOK_AHEAD, Slots};
use super::store::{Cell, Store};
use super::{
    Acquired, Alterations, Departures, Fetched, NetChange, Outcome, Program, Replayed, Shape, Work,
};
use crate::value::{Column, DataType, compare};

/// The one statement of a program that the shortcut serves.
#[derive(Clone, Copy)]
pub struct LastWins<'a> {
    shape: &'a Shape,
    filter: &'a Filter,
    insert: &'a Insert,
    /// The index on the columns of the WHERE.
    index: usize,
}

impl Program {
    pub fn last_wins(&self) -> Option<LastWins<'_>> {
        let ([statement], [shape]) = (&self.statements[..], &self.tables[..]) else { return None };
        let (filter, insert) = (statement.filter.as_ref()?, statement.insert.as_ref()?);
        let (update, (index, _)) = (statement.update.as_ref()?, filter.lookup?);
        let key = &shape.indexes[index].columns;

        let is_bare = self.links.is_empty()
            && shape.derived.is_empty()
            && shape.computed_keys.is_empty()
            && !shape.hides_row_ids();
        // Equal floats may differ in the sign of zero.
        let finds_by_key = filter.rest.is_none()
            && filter.equalities.iter().all(|it| !it.null_matches && key.contains(&it.column))
            && key.iter().all(|column| shape.types[*column].data != DataType::Float)
            && !shape.inexact_columns().iter().any(|column| key.contains(column));
        let never_collides = (shape.indexes.iter().filter(|index| index.unique.is_some()))
            .all(|index| key.iter().all(|column| index.columns.contains(column)));
        let sets_as_it_inserts = update.settings.iter().all(
            |(column, term)| matches!(term, Term::Input(slot) if *slot == insert.slots[*column]),
        );
        let sets_all = (0..shape.types.len()).all(|it| shape.assigned[it] || key.contains(&it))
            && update.moving.iter().all(|column| key.contains(column));
        (is_bare && finds_by_key && never_collides && sets_as_it_inserts && sets_all)
            .then_some(LastWins { shape, filter, insert, index })
    }
}

/// What a stored row or a record stands for at some point of the batch.
#[derive(Clone, Copy)]
enum Standing {
    /// A later record has its key, or it is a record that was not sent.
    Nothing,
    NewRow,
    /// The fetched row of this number.
    StoredRow(u32),
}

/// A chunk of stored rows or a stretch of records.
struct Run<'a> {
    key: Vec<&'a Column>,
    /// The row of the columns that the first standing is for.
    first: u32,
    standings: Vec<Standing>,
}

impl Run<'_> {
    fn standing(&mut self, row: u32) -> &mut Standing {
        &mut self.standings[(row - self.first) as usize]
    }
}

/// Which row or record holds each key. The source of a cell here is a run.
struct Holders<'a> {
    by_hash: Slots<u64, Cell>,
    runs: Vec<Run<'a>>,
}

impl<'a> LastWins<'a> {
    /// Whether each record of a block that was sent is sound, and looks for the key that it inserts.
    pub(super) fn suits(self, acquired: &Acquired, count: usize) -> bool {
        let (inputs, mut unsuited) = (&acquired.inputs, vec![false; count]);
        for rule in self.filter.rules.iter().chain(&self.insert.rules) {
            rule.mark_breakers(inputs, &mut unsuited);
        }
        for equality in &self.filter.equalities {
            let (sought, given) =
                (&inputs[equality.slot], &inputs[self.insert.slots[equality.column]]);
            for (record, _) in sought.alterations.iter().chain(&given.alterations) {
                unsuited[*record as usize] = true;
            }
            for (record, unsuited) in (0..).zip(&mut unsuited) {
                let order = compare(&sought.get(record), &given.get(record), equality.rule);
                *unsuited |= order.is_none_or(|order| order.is_ne());
            }
        }
        acquired.visits.iter().all(|visit| !unsuited[visit.record as usize])
    }

    /// What the replay would give, or None if the batch needs it.
    pub fn apply<'w>(self, all: &[Work<'w>], fetched: &Fetched) -> Option<Replayed<'w>> {
        let work: Vec<Work<'_>> = all.iter().copied().filter(|it| !it.visits.is_empty()).collect();
        work.iter().all(|it| it.acquired.suits_last_wins).then_some(())?;
        let visits: usize = work.iter().map(|it| it.visits.len()).sum();
        let stored: usize = fetched.chunks.iter().map(|chunk| chunk[0].len()).sum();
        // Most fetched rows are there because a record has their key.
        let mut holders =
            Holders { by_hash: Slots::with_capacity(visits.max(stored) * 2 / 3), runs: Vec::new() };
        let row_ids = self.take_stored(fetched, &mut holders)?;
        let (mut outcomes, mut alterations) = (Vec::with_capacity(visits), Alterations::new());
        for part in &work {
            self.take_records(*part, &mut holders, &mut outcomes)?;
        }
        for (place, part) in all.iter().enumerate() {
            for (column, slot) in self.insert.slots.iter().enumerate() {
                let altered = part.altered(*slot, column);
                alterations.extend(altered.map(|(visit, value)| (place, visit, value)));
            }
        }
        let change = self.change(&work, &holders.runs[fetched.chunks.len()..], &row_ids);
        let departures = Departures::new();
        Some(Replayed { outcomes, changes: vec![change], alterations, departures })
    }

    fn key(self) -> &'a [usize] {
        &self.shape.indexes[self.index].columns
    }

    /// Returns the ids of the rows.
    fn take_stored<'b>(self, fetched: &'b Fetched, holders: &mut Holders<'b>) -> Option<Vec<i64>> {
        let place = |column: &usize| fetched.columns.iter().position(|known| known == column);
        let places: Vec<usize> = self.key().iter().map(place).collect::<Option<_>>()?;
        let rules = self.key().iter().map(|column| self.shape.types[*column].rule);
        let mut row_ids = Vec::new();
        for (source, chunk) in (0..).zip(&fetched.chunks) {
            let (ids, columns) = chunk.split_first()?;
            let key: Vec<&Column> = places.iter().map(|place| &columns[*place]).collect();
            let hashes = KeyHasher::each_row(key.iter().copied().zip(rules.clone()), ids.len());
            for (first, hashes) in (0..).step_by(LOOK_AHEAD).zip(hashes.chunks(LOOK_AHEAD)) {
                hashes.iter().for_each(|hash| holders.by_hash.warm(*hash));
                for (row, hash) in (first..).zip(hashes) {
                    holders.by_hash.insert(*hash, Cell { source, row }).is_none().then_some(())?;
                }
            }
            let standings = (row_ids.len() as u32..).take(ids.len()).map(Standing::StoredRow);
            holders.runs.push(Run { key, first: 0, standings: standings.collect() });
            row_ids.extend((0..ids.len()).map(|row| ids.get(row).as_integer().unwrap_or_default()));
        }
        Some(row_ids)
    }

    fn take_records<'b>(
        self,
        Work { acquired, visits, .. }: Work<'b>,
        Holders { by_hash, runs }: &mut Holders<'b>,
        outcomes: &mut Vec<Outcome>,
    ) -> Option<()> {
        let hashes = &acquired.hashes[self.insert.keys[self.index]];
        let (first, last) = (visits.first()?.record, visits.last()?.record);
        let key = self.key().iter().map(|it| &*acquired.inputs[self.insert.slots[*it]].column);
        let standings = vec![Standing::Nothing; (last - first + 1) as usize];
        let source = runs.len();
        runs.push(Run { key: key.collect(), first, standings });
        for visits in visits.chunks(LOOK_AHEAD) {
            let records = || visits.iter().map(|visit| visit.record);
            records().for_each(|row| by_hash.warm(hashes[row as usize]));
            let mut earlier = [None; LOOK_AHEAD];
            for (row, earlier) in records().zip(&mut earlier) {
                *earlier =
                    by_hash.insert(hashes[row as usize], Cell { source: source as u32, row });
            }
            for Cell { source, row } in earlier.into_iter().flatten() {
                let run = &mut runs[source as usize];
                black_box((*run.standing(row), run.key[0].get(row as usize)));
            }
            for (row, earlier) in records().zip(earlier) {
                let (standing, outcome) = match earlier {
                    None => (Standing::NewRow, Outcome::Inserted(1)),
                    Some(earlier) => {
                        let mut pairs =
                            runs[earlier.source as usize].key.iter().zip(&runs[source].key);
                        pairs
                            .all(|(old, new)| {
                                old.get(earlier.row as usize) == new.get(row as usize)
                            })
                            .then_some(())?;
                        let standing = runs[earlier.source as usize].standing(earlier.row);
                        (mem::replace(standing, Standing::Nothing), Outcome::Updated(1))
                    }
                };
                *runs[source].standing(row) = standing;
                outcomes.push(outcome);
            }
        }
        Some(())
    }

    fn change(self, work: &[Work<'_>], runs: &[Run<'_>], row_ids: &[i64]) -> NetChange {
        let mut store = Store::default();
        let (mut deleted, mut inserted) = (Vec::new(), Vec::new());
        let (mut updated_ids, mut updated) = (Vec::new(), Vec::new());
        for (Work { acquired, .. }, run) in work.iter().zip(runs) {
            let columns = self.insert.slots.iter().map(|slot| &acquired.inputs[*slot].column);
            let source = store.share(columns.cloned());
            for (row, standing) in (run.first..).zip(&run.standings) {
                match *standing {
                    Standing::Nothing => {}
                    Standing::NewRow => inserted.push(Cell { source, row }),
                    Standing::StoredRow(stored) if self.shape.table.updated_in_place => {
                        updated_ids.push(row_ids[stored as usize]);
                        updated.push(Cell { source, row });
                    }
                    Standing::StoredRow(stored) => {
                        deleted.push(row_ids[stored as usize]);
                        inserted.push(Cell { source, row });
                    }
                }
            }
        }
        let store = Arc::new(store);
        NetChange {
            deleted,
            inserted: vec![Vec::from_iter(RowSet::whole(&store, inserted, Vec::new()))],
            updated: Vec::from_iter(RowSet::whole(&store, updated, updated_ids)),
            untouched: Vec::new(),
        }
    }
}
