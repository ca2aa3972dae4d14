//! What a batch leaves to be written to one table.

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
    /// Cells to a row. Columns past the last cell lie in the sources that follow that cell's.
    width: usize,
    rows: Vec<u32>,
}

impl RowSet {
    /// Rows whose values lie side by side, each given by its first cell.
    pub(super) fn whole(store: &Arc<Store>, cells: Vec<Cell>) -> Self {
        let rows = (0..cells.len() as u32).collect();
        Self { store: Arc::clone(store), cells: Arc::new(cells), width: 1, rows }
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
