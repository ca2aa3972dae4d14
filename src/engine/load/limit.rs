//! Counts error rows against ErrorLimit.

use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::ERROR_LIMIT;
use crate::engine::parcel::Part;
use crate::plan::{Loader, Protocol};

#[derive(Clone)]
pub(super) struct Limit<'a> {
    plan: &'a Loader,
    by_instance: BTreeMap<u64, u64>,
    /// The position and the place of the record that made an instance reach the limit.
    reached: Option<(u64, String)>,
}

impl<'a> Limit<'a> {
    pub fn new(plan: &'a Loader) -> Self {
        Self { plan, by_instance: BTreeMap::new(), reached: None }
    }

    #[inline]
    pub fn count(&mut self, part: &Part, record: u32) {
        let Some(limit) = self.plan.error_limit else { return };
        let count = self
            .by_instance
            .entry((part.sequence(record) - 1) % self.plan.instances.max(1) as u64)
            .or_default();
        *count += 1;
        if *count >= limit.get() && self.reached.is_none() {
            self.reached = Some((part.position(record), part.place(record)));
        }
    }

    /// The position of the last record to take, once an instance has reached the limit.
    pub fn last_position(&self) -> Option<u64> {
        self.reached.as_ref().map(|(position, _)| *position)
    }

    /// Only at a checkpoint are the instances' counts summed.
    pub fn check(&self, at_checkpoint: bool) -> Result<()> {
        let Some(limit) = self.plan.error_limit else { return Ok(()) };
        let (operator, total) = (&self.plan.operator, self.by_instance.values().sum::<u64>());
        let message = match &self.reached {
            Some((_, place)) => {
                format!("`{operator}` reached its ErrorLimit of {limit} at {place}")
            }
            None if at_checkpoint && total >= limit.get() => {
                format!(
                    "`{operator}` reached its ErrorLimit of {limit}: its instances have {total} error rows together"
                )
            }
            None => return Ok(()),
        };
        let help = match self.plan.protocol {
            Protocol::Stream => {
                "see the rejects with `pintail errors`; run the job again to go on after the last record taken"
            }
            _ => {
                "no target was changed; see the rejects with `pintail errors`, then mend the input or raise ErrorLimit, and run the job again"
            }
        };
        Err(Diagnostic::error(&ERROR_LIMIT, message)
            .label(self.plan.span, "this operator stopped")
            .help(help))
    }
}
