//! What a batch leaves to be written to one table.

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
    pub inserted: Vec<RowSet>,
    /// Only for a table that is updated in place; elsewhere a changed row is deleted and inserted.
    pub updated: Option<(Vec<i64>, RowSet)>,
    /// The fetched rows that stay as they are.
    pub untouched: Option<RowSet>,
}

#[derive(Clone)]
pub struct RowSet {
    store: Arc<Store>,
    cells: Arc<Vec<Cell>>,
    width: usize,
    rows: Vec<u32>,
}

impl RowSet {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Where a value lies.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> (&Column, usize) {
        let cell = self.cells[self.rows[row] as usize * self.width + column];
        (self.store.column(cell), cell.row as usize)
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
                State::Untouched => untouched.push(row),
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
        let set =
            |rows| RowSet { store: Arc::clone(store), cells: Arc::clone(&cells), width, rows };
        let updated_ids: Vec<i64> =
            updated.iter().map(|row| table.row_ids[*row as usize]).collect();
        change.inserted = waves.into_iter().map(set).collect();
        change.updated = (!updated.is_empty()).then(|| (updated_ids, set(updated)));
        change.untouched = (!untouched.is_empty()).then(|| set(untouched));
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
