//! The stored rows that a batch could match, collide with or refer to.

use std::sync::Arc;

use hashbrown::HashTable;

use super::index::KeyHasher;
use super::{Program, Work};
use crate::value::{Column, Storage, TextRule};

/// Which rows of one table to fetch. More rows do no harm, since the replay compares exactly.
#[derive(Clone)]
pub enum Wanted {
    All,
    /// Those in any of the sets, and so none if there are none.
    Keys(Vec<Arc<KeySet>>),
}

pub struct KeySet {
    pub columns: Vec<usize>,
    rules: Vec<TextRule>,
    hashes: HashTable<u64>,
}

impl KeySet {
    /// For each row of `columns`, whether it may have one of the keys.
    pub fn admits(&self, columns: &[Column]) -> Column {
        let count = columns.first().map_or(0, Column::len);
        let hashes = KeyHasher::each_row(columns.iter().zip(self.rules.iter().copied()), count);
        let found = hashes.into_iter().map(|hash| self.contains(hash)).collect();
        Column::from_parts(Storage::Booleans(found), vec![false; count])
    }

    #[inline]
    fn contains(&self, hash: u64) -> bool {
        self.hashes.find(hash, |known| *known == hash).is_some()
    }
}

impl Program {
    /// One for each table of the program.
    pub fn wanted(&self, work: &[Work<'_>]) -> Vec<Wanted> {
        let mut sets: Vec<KeySet> = self
            .probes
            .iter()
            .map(|probe| KeySet {
                columns: probe.columns.clone(),
                rules: probe
                    .columns
                    .iter()
                    .map(|column| self.tables[probe.table].types[*column].rule)
                    .collect(),
                hashes: HashTable::new(),
            })
            .collect();
        for Work { acquired, visits } in work {
            for visit in *visits {
                let hash = |key: usize| acquired.hashes[key][visit.record as usize];
                for used in &self.statements[visit.statement as usize].probes {
                    if !used.covered_by.is_some_and(|(probe, key)| sets[probe].contains(hash(key)))
                    {
                        let hash = hash(used.key);
                        sets[used.probe]
                            .hashes
                            .entry(hash, |known| *known == hash, |known| *known)
                            .or_insert(hash);
                    }
                }
            }
        }
        let mut wanted = vec![Wanted::Keys(Vec::new()); self.tables.len()];
        for (probe, set) in self.probes.iter().zip(sets).filter(|(_, set)| !set.hashes.is_empty()) {
            match &mut wanted[probe.table] {
                Wanted::Keys(sets) if !set.columns.is_empty() => sets.push(Arc::new(set)),
                whole => *whole = Wanted::All,
            }
        }
        wanted
    }
}
