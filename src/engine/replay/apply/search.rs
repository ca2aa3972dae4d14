//! Finds the rows that a WHERE picks for one record.

use super::{Halt, Record, Replay};
use crate::engine::replay::evaluated::evaluate;
use crate::engine::replay::program::{Equality, Filter, Narrowing};
use crate::engine::replay::{AlteredValue, Evaluated, Refusal, Strictness, Verb};
use crate::value::{Value, compare, same_key};

/// NULL equals nothing, so the rows that share a NULL key are not even looked at.
#[inline]
fn seeks_null(equalities: &[Equality], inputs: &[Evaluated], record: u32) -> bool {
    equalities.iter().any(|it| !it.null_matches && inputs[it.slot].column.nulls()[record as usize])
}

impl<'work> Replay<'_, 'work> {
    /// Leaves them in `self.matches`.
    pub(super) fn find_matches(
        &mut self,
        table: usize,
        filter: &Filter,
        record: Record<'work>,
        verb: Verb,
    ) -> Result<(), Halt> {
        let inputs = &record.acquired.inputs;
        if let Some((_, refusal)) = self.program.first_broken(&filter.rules, inputs, record.index) {
            return Err(refusal.into());
        }
        for (slot, column) in &filter.inputs {
            let altered = column.zip(inputs[*slot].original(record.index));
            self.alterations.extend(altered.map(|(column, it)| AlteredValue::new(column, it)));
        }
        self.matches.clear();
        if seeks_null(&filter.equalities, inputs, record.index) {
            return Ok(());
        }
        let narrowed = filter.narrowing.as_ref().map(|it| self.candidates(table, it, record));
        let mut matches = std::mem::take(&mut self.matches);
        let (rows, store) = (&self.tables[table], &self.store);
        let mut consider = |row: u32| {
            let is_match = self.has_values(table, row, &filter.equalities, record)
                && match &filter.rest {
                    None => true,
                    Some(rest) => {
                        let cell = |column: usize| store.get(rows.row(row)[column]);
                        let truth =
                            evaluate(rest, inputs, record.index, Strictness::default(), cell);
                        truth.map_err(|(cause, _)| Refusal::new(cause, verb))?.0
                            == Value::Boolean(true)
                    }
                };
            matches.extend(is_match.then_some(row));
            Ok::<(), Halt>(())
        };
        let searched = match (narrowed, filter.lookup) {
            (Some(candidates), _) => candidates.into_iter().try_for_each(&mut consider),
            (None, Some((index, key))) => {
                rows.indexes[index].candidates(record.hash(key)).try_for_each(&mut consider)
            }
            (None, None) => rows.live_rows().try_for_each(&mut consider),
        };
        self.matches = matches;
        searched
    }

    #[inline]
    fn has_values(
        &self,
        table: usize,
        row: u32,
        equalities: &[Equality],
        record: Record<'_>,
    ) -> bool {
        let cells = self.tables[table].row(row);
        equalities.iter().all(|equality| {
            let stored = self.store.get(cells[equality.column]);
            let given = record.acquired.inputs[equality.slot].get(record.index);
            if equality.null_matches {
                same_key(&stored, &given, equality.rule)
            } else {
                compare(&stored, &given, equality.rule).is_some_and(|order| order.is_eq())
            }
        })
    }

    /// The rows that `narrowing` lets through, each once and in order.
    fn candidates(&mut self, table: usize, narrowing: &Narrowing, record: Record<'_>) -> Vec<u32> {
        let (inputs, mut found) = (&record.acquired.inputs, Vec::new());
        match narrowing {
            Narrowing::Range(bounds) => {
                if let Some(range) = bounds.of(inputs, record.index) {
                    found = self.tables[table].between(bounds.order, &range, &self.store);
                }
            }
            Narrowing::Alternatives(alternatives) => {
                let rows = &self.tables[table];
                for it in alternatives.iter().filter(|it| it.is_open(inputs, record.index)) {
                    let is_one = |row: &u32| self.has_values(table, *row, &it.equalities, record);
                    match it.lookup {
                        _ if seeks_null(&it.equalities, inputs, record.index) => {}
                        Some((index, key)) => {
                            found.extend(
                                rows.indexes[index].candidates(record.hash(key)).filter(is_one),
                            );
                        }
                        None => found.extend(rows.live_rows()),
                    }
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
