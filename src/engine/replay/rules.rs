//! Tests an input against a rule.

use super::program::{Demand, InputCheck};
use super::{Evaluated, Program, Refusal};
use crate::sql::Violation;
use crate::sql::catalog::Check;
use crate::value::Value;

impl Demand {
    pub(super) fn of(check: &Check) -> Self {
        if check.is_partitioning { Self::InPartition } else { Self::NotFalse }
    }

    /// What a false condition amounts to.
    pub(super) fn unmet(self) -> Violation {
        if self == Self::InPartition { Violation::Partition } else { Violation::Check }
    }
}

impl InputCheck {
    #[inline]
    pub(super) fn broken_by(&self, inputs: &[Evaluated], record: u32) -> Option<Violation> {
        let input = &inputs[self.slot];
        match self.demand {
            Demand::Converts => input.fault(record),
            Demand::NotNull => input.column.nulls()[record as usize].then_some(Violation::Null),
            Demand::NotFalse | Demand::InPartition => input
                .fault(record)
                .or((input.get(record) == Value::Boolean(false)).then_some(self.demand.unmet())),
        }
    }

    /// Marks the records of a block that break the rule.
    pub(super) fn mark_breakers(&self, inputs: &[Evaluated], broken: &mut [bool]) {
        let input = &inputs[self.slot];
        match self.demand {
            Demand::Converts => {
                input.faults.iter().for_each(|(record, _)| broken[*record as usize] = true)
            }
            Demand::NotNull => broken
                .iter_mut()
                .zip(input.column.nulls())
                .for_each(|(broken, null)| *broken |= null),
            Demand::NotFalse | Demand::InPartition => {
                for (record, broken) in broken.iter_mut().enumerate() {
                    *broken |= self.broken_by(inputs, record as u32).is_some();
                }
            }
        }
    }
}

impl Program {
    /// The first of `rules` that a record breaks.
    #[inline]
    pub(super) fn first_broken(
        &self,
        rules: &[InputCheck],
        inputs: &[Evaluated],
        record: u32,
    ) -> Option<(Demand, Refusal)> {
        rules.iter().find_map(|rule| {
            let refusal = Refusal::new(rule.broken_by(inputs, record)?, rule.verb);
            Some((
                rule.demand,
                Refusal { column: rule.column, field: self.inputs[rule.slot].field, ..refusal },
            ))
        })
    }
}
