//! Finds rows by the hash of a key. Equal hashes are only candidates: the caller compares.

use std::hash::{BuildHasher, Hasher};
use std::iter;

use foldhash::quality::{FixedState, FoldHasher};

use super::slots::Slots;
use crate::value::{Column, Storage, TextRule, Value, hash_key};

/// The one hash of a key, for records, stored rows and the fetch alike.
pub(super) struct KeyHasher(FoldHasher<'static>);

impl KeyHasher {
    #[inline(always)]
    pub fn of<'a>(values: impl Iterator<Item = (Value<'a>, TextRule)>) -> u64 {
        let mut hasher = Self(FixedState::default().build_hasher());
        for (value, rule) in values {
            hash_key(&value, rule, &mut hasher.0);
        }
        hasher.0.finish()
    }

    pub fn each_row<'a>(
        columns: impl Iterator<Item = (&'a Column, TextRule)>,
        count: usize,
    ) -> Vec<u64> {
        let columns: Vec<_> = columns.collect();
        if let [(column, rule)] = columns[..] {
            let of_one = |value| Self::of(iter::once((value, rule)));
            return match column.storage() {
                Storage::Integers(values) if !column.nulls().contains(&true) => {
                    values.iter().map(|value| of_one(Value::Integer(*value))).collect()
                }
                _ => (0..count).map(|row| of_one(column.get(row))).collect(),
            };
        }
        (0..count)
            .map(|row| Self::of(columns.iter().map(|(column, rule)| (column.get(row), *rule))))
            .collect()
    }
}

const NONE: u32 = u32::MAX;

/// Rows with one tag form a doubly linked list, so that leaving it is quick on a hot key too.
pub(super) struct Index {
    /// The first row of each list.
    heads: Slots<u32, u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    tag: u32,
    previous: u32,
    next: u32,
}

impl Index {
    /// Of the rows 0, 1 and so on.
    pub fn of(hashes: &[u64]) -> Self {
        let mut index = Self {
            heads: Slots::with_capacity(hashes.len()),
            links: Vec::with_capacity(hashes.len()),
        };
        for hashes in hashes.chunks(super::slots::LOOK_AHEAD) {
            hashes.iter().for_each(|hash| index.warm(*hash));
            hashes.iter().for_each(|hash| index.add(index.links.len() as u32, *hash));
        }
        index
    }

    #[inline]
    pub fn warm(&self, hash: u64) {
        self.heads.warm(hash as u32);
    }

    /// The row that [`Self::candidates`] would give first, with its link loaded.
    #[inline]
    pub fn warm_first(&self, hash: u64) -> Option<u32> {
        let row = self.heads.get(hash as u32).filter(|row| *row != NONE)?;
        std::hint::black_box(self.links[row as usize].next);
        Some(row)
    }

    /// `row` is one that was removed, or the next new one.
    #[inline]
    pub fn add(&mut self, row: u32, hash: u64) {
        let tag = hash as u32;
        let next = self.heads.insert(tag, row).unwrap_or(NONE);
        if next != NONE {
            self.links[next as usize].previous = row;
        }
        let link = Link { tag, previous: NONE, next };
        match self.links.get_mut(row as usize) {
            Some(old) => *old = link,
            None => self.links.push(link),
        }
    }

    pub fn remove(&mut self, row: u32) {
        let Link { tag, previous, next } = self.links[row as usize];
        if next != NONE {
            self.links[next as usize].previous = previous;
        }
        if previous == NONE {
            self.heads.insert(tag, next);
        } else {
            self.links[previous as usize].next = next;
        }
    }

    /// As much of a row's hash as this index goes by.
    pub fn hash_of(&self, row: u32) -> u64 {
        self.links[row as usize].tag.into()
    }

    #[inline]
    pub fn candidates(&self, hash: u64) -> impl Iterator<Item = u32> {
        let real = |row: &u32| *row != NONE;
        iter::successors(self.heads.get(hash as u32).filter(real), move |row| {
            Some(self.links[*row as usize].next).filter(real)
        })
    }
}
