//! Finds rows by the hash of a key. Equal hashes are only candidates: the caller compares.

use std::hash::{BuildHasher, Hasher};
use std::iter;

use foldhash::quality::{FixedState, FoldHasher};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::value::{Column, TextRule, Value, hash_key};

/// The one hash of a key, for records, stored rows and the fetch alike.
pub(super) struct KeyHasher(FoldHasher<'static>);

impl KeyHasher {
    #[inline]
    pub fn of<'a>(values: impl Iterator<Item = (Value<'a>, TextRule)>) -> u64 {
        let mut hasher = Self(FixedState::default().build_hasher());
        values.for_each(|(value, rule)| hash_key(&value, rule, &mut hasher.0));
        hasher.0.finish()
    }

    pub fn each_row<'a>(
        columns: impl Iterator<Item = (&'a Column, TextRule)>,
        count: usize,
    ) -> Vec<u64> {
        let columns: Vec<_> = columns.collect();
        (0..count)
            .map(|row| Self::of(columns.iter().map(|(column, rule)| (column.get(row), *rule))))
            .collect()
    }
}

const NONE: u32 = u32::MAX;

/// Rows with one hash form a doubly linked list, so that leaving it is quick on a hot key too.
#[derive(Default)]
pub(super) struct Index {
    heads: HashTable<(u64, u32)>,
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    hash: u64,
    previous: u32,
    next: u32,
}

impl Index {
    pub fn with_capacity(rows: usize) -> Self {
        Self { heads: HashTable::with_capacity(rows), links: Vec::with_capacity(rows) }
    }

    /// `row` is one that was removed, or the next new one.
    #[inline]
    pub fn add(&mut self, row: u32, hash: u64) {
        let next = match self.heads.entry(hash, |(known, _)| *known == hash, |(known, _)| *known) {
            Entry::Occupied(mut head) => std::mem::replace(&mut head.get_mut().1, row),
            Entry::Vacant(place) => {
                place.insert((hash, row));
                NONE
            }
        };
        if next != NONE {
            self.links[next as usize].previous = row;
        }
        let link = Link { hash, previous: NONE, next };
        match self.links.get_mut(row as usize) {
            Some(old) => *old = link,
            None => self.links.push(link),
        }
    }

    pub fn remove(&mut self, row: u32) {
        let Link { hash, previous, next } = self.links[row as usize];
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
        if previous != NONE {
            self.links[previous as usize].next = next;
        } else if let Ok(mut head) = self.heads.find_entry(hash, |(known, _)| *known == hash) {
            if next == NONE {
                head.remove();
            } else {
                head.get_mut().1 = next;
            }
        }
    }

    pub fn hash_of(&self, row: u32) -> u64 {
        self.links[row as usize].hash
    }

    #[inline]
    pub fn candidates(&self, hash: u64) -> impl Iterator<Item = u32> {
        let head = self.heads.find(hash, |(known, _)| *known == hash).map(|(_, row)| *row);
        iter::successors(head, |row| {
            Some(self.links[*row as usize].next).filter(|next| *next != NONE)
        })
    }
}
