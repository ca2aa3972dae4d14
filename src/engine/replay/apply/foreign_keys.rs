//! Foreign keys, judged as DuckDB will judge them when the change is written.

use std::collections::HashSet;

use super::Replay;
use crate::engine::replay::program::LinkEnd;
use crate::engine::replay::rows::State;
use crate::engine::replay::store::Cell;
use crate::sql::catalog::Origin;
use crate::value::Value;

/// The keys that stored children have left, by link. For a foreign key of its own, DuckDB counts
/// them as still there until COMMIT.
pub type Departures = HashSet<(usize, u64)>;

impl Replay<'_, '_> {
    /// How many rounds of inserts must precede a row, if its parents are new too.
    ///
    /// Fails with a column whose parent is missing. With `changed`, only the foreign keys on those
    /// indexes must find one: the parents of the others were not fetched.
    pub(super) fn parents_wave(
        &self,
        table: usize,
        cells: &[Cell],
        changed: Option<&[usize]>,
    ) -> Result<Option<u32>, usize> {
        let mut wave = None;
        for link in self.program.links.iter().filter(|link| link.child.table == table) {
            let parents = &self.tables[link.parent.table];
            match self.partner(&link.parent, cells) {
                Some((_, Some(parent))) if parents.states[parent as usize] == State::New => {
                    wave = wave.max(Some(parents.waves.get(&parent).map_or(1, |wave| wave + 1)));
                }
                Some((_, None))
                    if changed.is_none_or(|changed| changed.contains(&link.child.index)) =>
                {
                    return Err(link.parent.other_columns[0]);
                }
                _ => {}
            }
        }
        Ok(wave)
    }

    /// A column of the old row that some child refers to, unless the `new` row keeps that key.
    pub(super) fn referenced_column(
        &self,
        table: usize,
        old: &[Cell],
        new: Option<&[Cell]>,
    ) -> Option<usize> {
        let rows = &self.tables[table];
        let links =
            self.program.links.iter().enumerate().filter(|(_, link)| link.parent.table == table);
        links
            .filter(|(_, link)| {
                !new.is_some_and(|new| {
                    rows.same_in(&link.child.other_columns, old, new, &self.store)
                })
            })
            .find_map(|(number, link)| {
                let (hash, child) = self.partner(&link.child, old)?;
                let has_left = [self.earlier_departures, &self.departures]
                    .iter()
                    .any(|known| known.contains(&(number, hash)));
                (child.is_some() || has_left).then(|| link.child.other_columns[0])
            })
    }

    pub(super) fn note_departure(&mut self, table: usize, row: u32) {
        if !self.program.links.is_empty() {
            let cells = self.tables[table].row(row).to_vec();
            self.note_departure_of(table, row, &cells);
        }
    }

    pub(super) fn note_departure_of(&mut self, table: usize, row: u32, old: &[Cell]) {
        let rows = &self.tables[table];
        for (number, link) in self.program.links.iter().enumerate() {
            if link.child.table == table
                && rows.is_stored(row)
                && rows.shape.table.origin == Origin::Foreign
            {
                self.departures.insert((number, rows.hash(link.child.index, old, &self.store)));
            }
        }
    }

    /// Looks for a row at `end` with the key in `cells`. A key that holds a NULL refers to nothing.
    fn partner(&self, end: &LinkEnd, cells: &[Cell]) -> Option<(u64, Option<u32>)> {
        let key: Vec<Value<'_>> =
            end.other_columns.iter().map(|column| self.store.get(cells[*column])).collect();
        (!key.iter().any(Value::is_null))
            .then(|| self.tables[end.table].find(end.index, &key, &self.store))
    }
}
