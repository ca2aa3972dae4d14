//! The work on a run of records that any thread can do, in any order.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::engine::load::Compiled;
use crate::engine::record_set::Prepared;
use crate::engine::replay::{Evaluated, SqlEvaluator};
use crate::plan::{Branch, Consumer, Transfer};
use crate::record::Block;
use crate::sql::Violation;
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) struct Preparer<'a> {
    pub transfer: &'a Transfer,
    pub loaders: &'a [Compiled<'a>],
}

impl Preparer<'_> {
    /// Whether what a reader alters must be judged like what a statement alters.
    pub fn judges_reader(&self) -> bool {
        self.loaders.iter().any(Compiled::rejects_altered)
    }

    /// [`Self::select`] for the records of a file.
    pub fn select_block(&self, branch: &Branch, block: &Block) -> Prepared {
        let mut own = unfaulted(&block.columns);
        let has_reader_alterations = !block.altered.is_empty() && self.judges_reader();
        for (index, field) in own.iter_mut().enumerate().filter(|_| has_reader_alterations) {
            let altered = block.altered.iter().filter(|it| it.field == index);
            field.add_alterations(
                altered.map(|it| (it.record, (it.alteration, it.original.as_str().into()))),
            );
        }
        Prepared { has_reader_alterations, ..self.select(branch, &own, block.len()) }
    }

    /// Applies the producer's SELECT to its own fields.
    pub fn select(&self, branch: &Branch, own: &[Evaluated], count: usize) -> Prepared {
        let fields: Vec<Evaluated> =
            branch.items.iter().map(|item| Evaluated::of(item, own, count)).collect();
        let mut selected: Vec<u32> = (0..count as u32).collect();
        let mut fatal = Vec::new();
        if let Some(filter) = &branch.filter {
            let truths = Evaluated::of(filter, own, count);
            selected.retain(|record| truths.get(*record) == Value::Boolean(true));
            fatal.extend(truths.faults.iter().map(|(record, cause)| (*record, *cause, None)));
        }
        for (index, field) in fields.iter().enumerate().filter(|_| self.needs_sound_fields()) {
            let sent =
                field.faults.iter().filter(|(record, _)| selected.binary_search(record).is_ok());
            fatal.extend(sent.map(|(record, cause)| (*record, *cause, Some(index))));
        }
        // A paused record keeps its values, and not how they came about.
        if self.loaders.iter().any(|it| it.plan.pause_acquisition && it.rejects_altered()) {
            for (index, field) in fields.iter().enumerate() {
                let sent =
                    field.alterations.iter().filter(|it| selected.binary_search(&it.0).is_ok());
                fatal.extend(
                    sent.map(|&(record, how)| (record, Violation::Altered(how), Some(index))),
                );
            }
        }
        fatal.sort_by_key(|(record, ..)| *record);
        Prepared { fields, selected, fatal, ..Prepared::default() }
    }

    /// Whether some consumer has nowhere to put a field that failed.
    fn needs_sound_fields(&self) -> bool {
        self.transfer.consumers.iter().any(|consumer| match consumer {
            Consumer::Table(loader) => loader.pause_acquisition,
            Consumer::File(_) => true,
        })
    }

    /// Whether [`Self::acquire`] must see the runs in their order after all.
    pub fn acquires_in_order(&self) -> bool {
        self.loaders.iter().any(|loader| loader.program.acquires_in_order())
    }

    /// `source_bytes` is the size of the records themselves.
    pub fn acquire(
        &self,
        mut prepared: Prepared,
        count: usize,
        source_bytes: usize,
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Prepared> {
        prepared.memory = source_bytes + count * 12 * (prepared.fields.len() + 1);
        for loader in self.loaders {
            let mut acquired =
                loader.program.acquire(&prepared.fields, count, &prepared.selected, evaluator)?;
            loader.narrow(&mut acquired);
            prepared.memory += acquired.memory();
            prepared.acquired.push(acquired);
        }
        Ok(prepared)
    }
}

pub(super) fn unfaulted(columns: &[Arc<crate::value::Column>]) -> Vec<Evaluated> {
    columns.iter().cloned().map(Evaluated::from).collect()
}
