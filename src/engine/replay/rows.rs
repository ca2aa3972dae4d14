//! The rows of one table during a replay: those fetched, as changed so far, and those inserted.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::computed_key::compute;
use super::index::{Index, KeyHasher};
use super::order::Order;
use super::store::{Cell, Store};
use super::{Fetched, Shape};
use crate::value::{Value, same_key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum State {
    Untouched,
    Changed,
    /// Inserted, or changed in a unique key.
    New,
    Deleted,
}

pub(super) struct TableRows<'a> {
    pub shape: &'a Shape,
    /// Row after row.
    pub cells: Vec<Cell>,
    pub states: Vec<State>,
    /// Of the fetched rows, which come first.
    pub row_ids: Vec<i64>,
    pub indexes: Vec<Index>,
    pub orders: Vec<Order>,
    /// For each column, where its computed values go.
    pub computed: Vec<Option<u32>>,
    /// For a new row whose parent is new too, how many inserts must come before its own.
    pub waves: HashMap<u32, u32>,
}

impl<'a> TableRows<'a> {
    /// `visits` is how many rows may be added.
    pub fn new(shape: &'a Shape, fetched: Fetched, visits: usize, store: &mut Store) -> Self {
        let width = shape.types.len();
        let count: usize = fetched.chunks.iter().map(|chunk| chunk[0].len()).sum();
        let mut rows = Self {
            shape,
            cells: Vec::with_capacity((count + visits) * width),
            states: vec![State::Untouched; count],
            row_ids: Vec::with_capacity(count),
            indexes: Vec::new(),
            orders: shape.orders.iter().map(|_| Order::default()).collect(),
            computed: vec![None; width],
            waves: HashMap::new(),
        };
        let mut hashes = vec![Vec::new(); shape.indexes.len()];
        let computed = shape.computed_keys.iter().map(|(column, _)| column);
        let present: Vec<usize> = fetched.columns.iter().chain(computed).copied().collect();
        for mut chunk in fetched.chunks {
            for (_, key) in &shape.computed_keys {
                chunk.push(compute(key, &fetched.columns, &chunk[1..]).into_owned());
            }
            let mut columns = chunk.into_iter().map(Arc::new);
            let Some(ids) = columns.next() else { continue };
            rows.row_ids
                .extend((0..ids.len()).map(|row| ids.get(row).as_integer().unwrap_or_default()));
            let first = store.share_fetched(columns);
            let mut template = vec![Cell::UNFETCHED; width];
            for (source, column) in (first..).zip(&present) {
                template[*column].source = source;
            }
            for (index, hashes) in shape.indexes.iter().zip(&mut hashes) {
                let key = index
                    .columns
                    .iter()
                    .map(|column| (store.column(template[*column]), shape.types[*column].rule));
                hashes.extend(KeyHasher::each_row(key, ids.len()));
            }
            for row in 0..ids.len() as u32 {
                rows.cells.extend(template.iter().map(|cell| Cell { row, ..*cell }));
            }
        }
        rows.indexes = hashes.iter().map(|hashes| Index::of(hashes)).collect();
        rows.orders.iter_mut().for_each(|order| order.waiting.extend(0..count as u32));
        rows
    }

    /// For a row that is new or has new values.
    #[inline]
    pub fn reorder(&mut self, row: u32) {
        self.orders.iter_mut().for_each(|order| order.waiting.push(row));
    }

    pub fn remove(&mut self, row: u32) {
        self.states[row as usize] = State::Deleted;
        self.indexes.iter_mut().for_each(|index| index.remove(row));
    }

    #[inline]
    pub fn row(&self, row: u32) -> &[Cell] {
        let width = self.shape.types.len();
        &self.cells[row as usize * width..][..width]
    }

    #[inline]
    pub fn row_mut(&mut self, row: u32) -> &mut [Cell] {
        let width = self.shape.types.len();
        &mut self.cells[row as usize * width..][..width]
    }

    pub fn is_stored(&self, row: u32) -> bool {
        (row as usize) < self.row_ids.len()
    }

    pub fn live_rows(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.states).filter(|(_, state)| **state != State::Deleted).map(|(row, _)| row)
    }

    pub fn hash(&self, index: usize, cells: &[Cell], store: &Store) -> u64 {
        self.hash_columns(&self.shape.indexes[index].columns, cells, store)
    }

    fn hash_columns(&self, columns: &[usize], cells: &[Cell], store: &Store) -> u64 {
        KeyHasher::of(
            columns
                .iter()
                .map(|column| (store.get(cells[*column]), self.shape.types[*column].rule)),
        )
    }

    pub fn same_in(&self, columns: &[usize], left: &[Cell], right: &[Cell], store: &Store) -> bool {
        columns.iter().all(|&column| {
            same_key(
                &store.get(left[column]),
                &store.get(right[column]),
                self.shape.types[column].rule,
            )
        })
    }

    /// Another row than `own` that has the key of `cells` in a unique index.
    pub fn collision(
        &self,
        index: usize,
        hash: u64,
        cells: &[Cell],
        own: Option<u32>,
        store: &Store,
    ) -> Option<u32> {
        let shape = &self.shape.indexes[index];
        if !shape.unique?.nulls_equal
            && shape.columns.iter().any(|column| store.get(cells[*column]).is_null())
        {
            return None;
        }
        self.indexes[index].candidates(hash).find(|row| {
            Some(*row) != own && self.same_in(&shape.columns, cells, self.row(*row), store)
        })
    }

    /// Whether two rows are equal in every column, or None if that needs columns not fetched.
    pub fn are_equal(&self, left: &[Cell], right: &[Cell], store: &Store) -> Option<bool> {
        let columns: Vec<usize> = (0..self.shape.table.columns.len()).collect();
        (is_whole(left) && is_whole(right)).then(|| self.same_in(&columns, left, right, store))
    }

    /// Whether any row that shares a key with one of `rows` has an equal.
    pub fn has_equal_rows(&self, index: usize, rows: &[u32], store: &Store) -> Option<bool> {
        let columns: Vec<usize> = (0..self.shape.table.columns.len()).collect();
        let keys: HashSet<u64> = rows.iter().map(|row| self.indexes[index].hash_of(*row)).collect();
        let mut seen = HashMap::new();
        for row in keys.into_iter().flat_map(|key| self.indexes[index].candidates(key)) {
            let cells = Some(self.row(row)).filter(|cells| is_whole(cells))?;
            if let Some(twin) = seen.insert(self.hash_columns(&columns, cells, store), row)
                && self.same_in(&columns, cells, self.row(twin), store)
            {
                return Some(true);
            }
        }
        Some(false)
    }

    /// A row whose key in `index` is `values`, none of which is NULL.
    pub fn find(&self, index: usize, values: &[Value<'_>], store: &Store) -> (u64, Option<u32>) {
        let columns = &self.shape.indexes[index].columns;
        let rule = |column: &usize| self.shape.types[*column].rule;
        let hash = KeyHasher::of(
            values.iter().zip(columns).map(|(value, column)| (value.borrowed(), rule(column))),
        );
        let has_values = |row: &u32| {
            values.iter().zip(columns).all(|(value, column)| {
                same_key(value, &store.get(self.row(*row)[*column]), rule(column))
            })
        };
        (hash, self.indexes[index].candidates(hash).find(has_values))
    }

    pub fn values(&self, cells: &[Cell], store: &Store) -> Box<[Value<'static>]> {
        cells[..self.shape.table.columns.len()]
            .iter()
            .map(|cell| store.get(*cell).into_owned())
            .collect()
    }
}

fn is_whole(cells: &[Cell]) -> bool {
    cells.iter().all(|cell| cell.source != Cell::UNFETCHED.source)
}
