//! Loads the rows that the next few records will look up. It changes nothing but the speed.

use std::hint::black_box;

use super::Replay;
use crate::engine::replay::slots::LOOK_AHEAD;
use crate::engine::replay::{Acquired, Visit};

impl Replay<'_, '_> {
    /// Each loop loads what the next one reads: the index's slot, the row, then its key.
    pub(super) fn warm(&self, acquired: &Acquired, visits: &[Visit]) {
        let lookups = visits.iter().filter_map(|visit| {
            let statement = &self.program.statements[visit.statement as usize];
            let by_filter = statement.filter.as_ref().and_then(|filter| filter.lookup);
            let (index, key) =
                by_filter.or_else(|| Some((0, *statement.insert.as_ref()?.keys.first()?)))?;
            Some((
                &self.tables[statement.table],
                index,
                acquired.hashes[key][visit.record as usize],
            ))
        });
        lookups.clone().for_each(|(rows, index, hash)| rows.indexes[index].warm(hash));

        let mut keys = [None; LOOK_AHEAD];
        for ((rows, index, hash), key) in lookups.zip(&mut keys) {
            let Some(row) = rows.indexes[index].warm_first(hash) else { continue };
            let cells = rows.row(row);
            black_box((rows.states[row as usize], cells[0], cells[cells.len() - 1]));
            *key = rows.shape.indexes[index].columns.first().map(|column| &cells[*column]);
        }
        keys.into_iter().flatten().for_each(|cell| _ = black_box(self.store.get(*cell)));
    }
}
