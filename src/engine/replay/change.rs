//! What a batch leaves to be written to one table.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::rows::{State, TableRows};
use super::store::{Cell, Store};
use crate::value::Column;

/// To be written in this order: deletes, inserts wave by wave, updates.
#[derive(Default)]
pub struct NetChange {
    /// Row ids.
    pub deleted: Vec<i64>,
    /// A row's parents are in earlier waves, of this table or another.
    pub inserted: Vec<Vec<RowSet>>,
    /// Only for a table that is updated in place; elsewhere a changed row is deleted and inserted.
    pub updated: Vec<RowSet>,
    /// Only for a table that hides its row ids: the fetched rows that stay as they are.
    pub untouched: Vec<RowSet>,
}

/// Never empty.
pub struct RowSet {
    store: Arc<Store>,
    cells: Arc<Vec<Cell>>,
    /// Cells to a row. Columns past the last cell lie in the sources that follow that cell's.
    width: usize,
    rows: Vec<u32>,
    /// The columns whose stored values must stay in DuckDB, since their cells are only likenesses.
    pub kept: Vec<usize>,
    /// The stored row that each was, if they are to be updated or have columns to keep.
    pub ids: Vec<i64>,
}

impl RowSet {
    /// Rows whose values lie side by side, each given by its first cell.
    pub(super) fn whole(store: &Arc<Store>, cells: Vec<Cell>, ids: Vec<i64>) -> Option<Self> {
        let (store, rows) = (Arc::clone(store), Vec::from_iter(0..cells.len() as u32));
        (!rows.is_empty()).then(|| Self {
            store,
            cells: Arc::new(cells),
            width: 1,
            rows,
            kept: Vec::new(),
            ids,
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Tells where the values of one column lie, for as many rows at a time as share a source.
    pub fn locate<'a>(
        &'a self,
        column: usize,
        rows: Range<usize>,
        mut take: impl FnMut(&'a Column, &[u32]),
    ) {
        let own = column.min(self.width - 1);
        let cell = |row: &u32| self.cells[*row as usize * self.width + own];
        let (sources, places): (Vec<u32>, Vec<u32>) =
            self.rows[rows].iter().map(cell).map(|cell| (cell.source, cell.row)).unzip();
        let mut places = places.as_slice();
        for run in sources.chunk_by(|left, right| left == right) {
            let first = Cell { source: run[0] + (column - own) as u32, row: 0 };
            take(self.store.column(first), &places[..run.len()]);
            places = &places[run.len()..];
        }
    }
}

impl NetChange {
    pub(super) fn of(table: TableRows<'_>, store: &Arc<Store>) -> Self {
        let in_place = table.shape.table.updated_in_place && !table.shape.hides_row_ids();
        let mut change = Self::default();
        let mut waves: Vec<Vec<u32>> = Vec::new();
        let (mut updated, mut untouched) = (Vec::new(), Vec::new());
        for (row, state) in (0..).zip(&table.states) {
            match state {
                State::Untouched if table.shape.hides_row_ids() => untouched.push(row),
                State::Untouched => {}
                State::Changed if in_place => updated.push(row),
                State::Deleted => change.deleted.extend(table.row_ids.get(row as usize)),
                State::Changed | State::New => {
                    change.deleted.extend(table.row_ids.get(row as usize));
                    let wave = if table.waves.is_empty() {
                        0
                    } else {
                        table.waves.get(&row).map_or(0, |wave| *wave as usize)
                    };
                    waves.resize(waves.len().max(wave + 1), Vec::new());
                    waves[wave].push(row);
                }
            }
        }
        // Rows are written a column at a time, which is quick only if their values lie in order.
        for rows in waves.iter_mut().chain([&mut updated]) {
            rows.sort_by_cached_key(|row| main_place(table.row(*row)));
        }
        let (cells, width) = (Arc::new(table.cells), table.shape.types.len());
        let inexact = table.shape.inexact_columns();
        let sets = |rows: Vec<u32>, in_place: bool| {
            let mut by_kept: BTreeMap<Vec<usize>, Vec<u32>> = BTreeMap::new();
            if inexact.is_empty() {
                by_kept.extend((!rows.is_empty()).then(|| (Vec::new(), rows)));
            } else {
                for row in rows {
                    let stays = |it: &usize| store.is_as_fetched(cells[row as usize * width + it]);
                    by_kept
                        .entry(inexact.iter().copied().filter(stays).collect())
                        .or_default()
                        .push(row);
                }
            }
            let set = |(kept, rows): (Vec<usize>, Vec<u32>)| {
                let stored = if in_place || !kept.is_empty() { &rows[..] } else { &[] };
                let ids = stored.iter().map(|row| table.row_ids[*row as usize]).collect();
                RowSet {
                    store: Arc::clone(store),
                    cells: Arc::clone(&cells),
                    width,
                    rows,
                    kept,
                    ids,
                }
            };
            by_kept.into_iter().map(set).collect()
        };
        change.inserted = waves.into_iter().map(|rows| sets(rows, false)).collect();
        change.updated = sets(updated, true);
        change.untouched = sets(untouched, false);
        change
    }
}

/// Where most of a row's values lie: in one record, or in one fetched row.
fn main_place(cells: &[Cell]) -> (u32, u32) {
    let (mut leader, mut lead) = (Cell::UNFETCHED, 0);
    for cell in cells.iter().filter(|cell| cell.source != Cell::UNFETCHED.source) {
        if lead == 0 {
            leader = *cell;
        }
        lead += if cell.row == leader.row { 1 } else { -1 };
    }
    (leader.source, leader.row)
}
