//! Takes the visits that wait to their outcomes, as many at a time as their statements allow.

use std::mem;

use super::judge::Attempt;
use super::lookup::Lookup;
use super::{Connections, Load};
use crate::diagnostic::Result;
use crate::engine::knobs;
use crate::engine::record_set::RecordSlice;
use crate::engine::replay::{Outcome, Visit, Work};

/// About what one row that a query has found takes until it is written.
const FOUND_ROW_BYTES: usize = 400;
const FEWEST_FOUND_ROWS: usize = 100_000;

type Waiting<'a> = (&'a RecordSlice, &'a [Visit]);

impl Load<'_> {
    /// A visit that runs as SQL must see all that came before it, and so ends a batch.
    pub(super) fn outcomes(
        &mut self,
        connections: &Connections,
        waiting: &[Waiting<'_>],
    ) -> Result<Vec<Outcome>> {
        let (compiled, program) = (self.compiled, &self.compiled.program);
        let blocks: Vec<_> =
            waiting.iter().map(|(slice, visits)| (self.acquired(slice), *visits)).collect();
        let visits: usize = waiting.iter().map(|(_, visits)| visits.len()).sum();
        let room = (self.sizes.batch_memory / FOUND_ROW_BYTES).max(FEWEST_FOUND_ROWS);
        let most_rows = visits + knobs::batch_records().map_or(room, |records| records as usize);
        let settings = &compiled.plan.session.settings;
        let lookup = Lookup { connections, program, settings, blocks: &blocks, most_rows };
        let looked_up = match compiled.plan.delete_task || knobs::queries_each_record() {
            true => None,
            false => match lookup.run(compiled.statements.len())? {
                None if visits > 1 => return self.by_halves(connections, waiting, visits),
                looked_up => looked_up,
            },
        };

        let (mut outcomes, mut work) = (Vec::new(), Vec::new());
        for (block, (slice, visits)) in waiting.iter().enumerate() {
            let alone = |visit: &Visit| {
                program.queried(visit.statement as usize).filter(|queried| {
                    queried.batched.is_err()
                        || looked_up.as_ref().is_none_or(|it| it.alone.contains(&(block, *visit)))
                })
            };
            for visits in visits.chunk_by(|left, right| alone(left).or(alone(right)).is_none()) {
                let Some(queried) = alone(&visits[0]) else {
                    let found = looked_up.as_ref().map_or(&[][..], |it| &it.found[block]);
                    work.push((*slice, Work { acquired: blocks[block].0, visits, found }));
                    continue;
                };
                outcomes.extend(self.replay(connections, mem::take(&mut work))?);
                let attempt = Attempt { slice, visit: visits[0] };
                outcomes.push(self.apply_queried(connections, attempt, queried)?);
            }
        }
        let mut last = self.replay(connections, work)?;
        last.splice(..0, outcomes);
        Ok(last)
    }

    /// For records that find more rows than fit in memory at once.
    fn by_halves(
        &mut self,
        connections: &Connections,
        waiting: &[Waiting<'_>],
        visits: usize,
    ) -> Result<Vec<Outcome>> {
        let (mut early, mut late, mut room) = (Vec::new(), Vec::new(), visits / 2);
        for (slice, visits) in waiting {
            let (first, second) = visits.split_at(room.min(visits.len()));
            room -= first.len();
            early.extend((!first.is_empty()).then_some((*slice, first)));
            late.extend((!second.is_empty()).then_some((*slice, second)));
        }
        let mut outcomes = self.outcomes(connections, &early)?;
        outcomes.extend(self.outcomes(connections, &late)?);
        Ok(outcomes)
    }

    fn replay(
        &mut self,
        connections: &Connections,
        batch: Vec<(&RecordSlice, Work<'_>)>,
    ) -> Result<Vec<Outcome>> {
        let (parts, work): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        let (outcomes, altered) = self.batches.apply(connections, &self.compiled.program, &work)?;
        for (place, visit, altered) in altered {
            self.keep_original(connections, Attempt { slice: parts[place], visit }, &altered)?;
        }
        Ok(outcomes)
    }
}
