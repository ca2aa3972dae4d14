//! The stored rows that a batch could match, collide with or refer to.

use std::sync::Arc;

use super::computed_key::compute;
use super::index::KeyHasher;
use super::order::RangeSet;
use super::{Program, Shape, Work};
use crate::sql::bind::{Expression, Relation};
use crate::value::{Column, Storage, TextRule, Value};

/// Which rows of one table to fetch. More rows do no harm, since the replay compares exactly.
#[derive(Clone)]
pub enum Wanted {
    All,
    /// Those in any of the sets, and so none if there are none.
    Keys(Vec<Arc<dyn Sieve>>),
}

pub trait Sieve: Send + Sync {
    /// Those of the shape that `admits` takes.
    fn columns(&self) -> &[usize];
    /// For each row of `columns`, whether it may be wanted.
    fn admits(&self, columns: &[Column]) -> Column;
}

/// A Bloom filter: small enough to stay in the cache while a whole table is tested against it.
struct KeySet {
    columns: Vec<usize>,
    /// The key's values, as expressions over those.
    parts: Vec<(Expression, TextRule)>,
    /// A power of two of them. A key sets four bits of one.
    words: Vec<u64>,
    is_empty: bool,
}

impl KeySet {
    fn new(shape: &Shape, key: &[usize], visits: usize) -> Self {
        let part = |column: &usize| {
            let value_type = &shape.types[*column];
            let stored = || Expression::column(Relation::CHECKED, *column, value_type.clone());
            (shape.computed_key(*column).map_or_else(stored, Clone::clone), value_type.rule)
        };
        Self {
            columns: shape.sources(key),
            parts: key.iter().map(part).collect(),
            words: vec![0; (visits / 3).max(1024).next_power_of_two()],
            is_empty: true,
        }
    }

    #[inline]
    fn contains(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.words[word] & bits == bits
    }

    #[inline]
    fn insert(&mut self, hash: u64) {
        let (word, bits) = self.place(hash);
        self.words[word] |= bits;
        self.is_empty = false;
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let bits = [40, 46, 52, 58].iter().fold(0, |bits, shift| bits | 1 << (hash >> shift & 63));
        (hash as usize & (self.words.len() - 1), bits)
    }
}

impl Sieve for KeySet {
    fn columns(&self) -> &[usize] {
        &self.columns
    }

    fn admits(&self, columns: &[Column]) -> Column {
        let count = columns.first().map_or(0, Column::len);
        let values = |(part, rule): &(_, _)| (compute(part, &self.columns, columns), *rule);
        let parts: Vec<_> = self.parts.iter().map(values).collect();
        let hashes = KeyHasher::each_row(parts.iter().map(|(part, rule)| (&**part, *rule)), count);
        let found = hashes.into_iter().map(|hash| self.contains(hash)).collect();
        Column::from_parts(Storage::Booleans(found), vec![false; count])
    }
}

impl Program {
    /// One for each table of the program.
    pub fn wanted(&self, work: &[Work<'_>]) -> Vec<Wanted> {
        let work: Vec<_> = work.iter().flat_map(|it| it.of_found_rows().chain([*it])).collect();
        let visits: usize = work.iter().map(|work| work.visits.len()).sum();
        let mut sets: Vec<KeySet> = self
            .probes
            .iter()
            .map(|probe| KeySet::new(&self.tables[probe.table], &probe.columns, visits))
            .collect();
        for Work { acquired, visits, .. } in &work {
            for visit in *visits {
                let hash = |key: usize| acquired.hashes[key][visit.record as usize];
                for used in &self.statements[visit.statement as usize].probes {
                    let holds =
                        |it: usize| acquired.inputs[it].get(visit.record) == Value::Boolean(true);
                    if used.guard.is_none_or(holds)
                        && !used
                            .covered_by
                            .is_some_and(|(probe, key)| sets[probe].contains(hash(key)))
                    {
                        sets[used.probe].insert(hash(used.key));
                    }
                }
            }
        }
        let mut wanted = vec![Wanted::Keys(Vec::new()); self.tables.len()];
        for (probe, set) in self.probes.iter().zip(sets).filter(|(_, set)| !set.is_empty) {
            match &mut wanted[probe.table] {
                Wanted::Keys(sets) if !set.columns.is_empty() => sets.push(Arc::new(set)),
                whole => *whole = Wanted::All,
            }
        }
        for (number, statement) in (0..).zip(&self.statements) {
            let (Some(bounds), Wanted::Keys(sets)) =
                (statement.bounds(), &mut wanted[statement.table])
            else {
                continue;
            };
            let ranges = work.iter().flat_map(|Work { acquired, visits, .. }| {
                let own = visits.iter().filter(move |visit| visit.statement == number);
                own.filter_map(|visit| bounds.of(&acquired.inputs, visit.record))
            });
            let (column, _) = self.tables[statement.table].orders[bounds.order];
            sets.push(Arc::new(RangeSet::new(column, ranges.collect())));
        }
        wanted
    }
}
