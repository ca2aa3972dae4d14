//! Judges a load by the gates, before a commit.

use super::Pipeline;
use crate::diagnostic::Result;
use crate::engine::gates::Gates;
use crate::engine::load::Load;
use crate::engine::report::{LoadReport, RejectSample};

impl Pipeline<'_, '_> {
    fn gates(&self) -> Option<Gates> {
        let kept = match self.commits_each_batch() {
            true => "nothing since the last checkpoint was committed",
            false => "no target was changed",
        };
        let is_gated = !self.loads.is_empty() && !self.is_replay();
        Gates::of(self.context.settings(), kept).filter(|_| is_gated)
    }

    /// At the end of the input. A file that was skipped passed the gate when it was loaded.
    pub(super) fn check_min_records(&self) -> Result<()> {
        let reports = &self.branches.reports;
        let has_skipped = reports.iter().flat_map(|it| &it.repeated).any(|file| file.skipped);
        let records = self.branches.taken + reports.iter().map(|it| it.done_before).sum::<u64>();
        if reports.is_empty() || has_skipped && records == 0 {
            return Ok(());
        }
        self.gates().map_or(Ok(()), |gates| gates.check_records(records))
    }

    /// Once the records that are about to be committed have all been judged.
    pub(super) fn check_max_rejects(&self) -> Result<()> {
        let Some(gates) = self.gates() else { return Ok(()) };
        let (producers, loads) = (&self.branches.reports, self.loads.iter().map(Load::report));
        let loads: Vec<LoadReport> = loads.collect();
        let refused = loads.iter().flat_map(|load| &load.statements).map(|it| it.tally.rejected);
        let rejects = refused.chain(producers.iter().map(|producer| producer.bad)).sum::<u64>();
        let records = producers.iter().map(|it| it.read).sum::<u64>() + loads[0].resumed;
        let first = || loads.iter().find_map(|load| load.samples.first()).map(described);
        gates.check_rejects(rejects, records, first)
    }
}

fn described(RejectSample { file, line, column, reason, .. }: &RejectSample) -> String {
    let place =
        file.as_ref().map_or_else(|| format!("row {line}"), |file| format!("{file}, line {line}"));
    let column = column.as_ref().map(|column| format!(", for `{column}`")).unwrap_or_default();
    format!("{place}{column}: {reason}")
}
