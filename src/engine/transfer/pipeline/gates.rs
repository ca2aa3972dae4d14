//! `--min-records` and `--max-rejects`, which are judged before a commit.

use super::Pipeline;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::GATE;
use crate::engine::load::Load;
use crate::engine::report::{LoadReport, RejectSample};

impl Pipeline<'_, '_> {
    fn is_gated(&self) -> bool {
        !self.loads.is_empty() && !self.is_replay()
    }

    /// At the end of the input. A file that was skipped passed the gate when it was loaded.
    pub(super) fn check_min_records(&self) -> Result<()> {
        let reports = &self.branches.reports;
        let has_skipped = reports.iter().flat_map(|it| &it.repeated).any(|file| file.skipped);
        let records = self.branches.taken + reports.iter().map(|it| it.done_before).sum::<u64>();
        let least = self.context.settings().min_records;
        if records >= least || reports.is_empty() || has_skipped && records == 0 || !self.is_gated()
        {
            return Ok(());
        }
        let message =
            format!("the input has {records} record(s), and --min-records asks for {least}");
        Err(self.refusal(message, "check that the input is whole"))
    }

    /// Once the records that are about to be committed have all been judged.
    pub(super) fn check_max_rejects(&self) -> Result<()> {
        let Some(limit) = self.context.settings().max_rejects.filter(|_| self.is_gated()) else {
            return Ok(());
        };
        let (producers, loads) = (&self.branches.reports, self.loads.iter().map(Load::report));
        let loads: Vec<LoadReport> = loads.collect();
        let refused = loads.iter().flat_map(|load| &load.statements).map(|it| it.tally.rejected);
        let rejects = refused.chain(producers.iter().map(|producer| producer.bad)).sum::<u64>();
        let records = producers.iter().map(|it| it.read).sum::<u64>() + loads[0].resumed;
        if limit.allows(rejects, records) {
            return Ok(());
        }
        let mut message = format!(
            "{rejects} reject(s) in {records} record(s) are more than --max-rejects {limit}"
        );
        if let Some(first) = loads.iter().find_map(|load| load.samples.first()) {
            message += &format!("; the first is {}", described(first));
        }
        Err(self.refusal(
            message,
            "mend the input; a dry run without the gate shows what is wrong with it",
        ))
    }

    fn refusal(&self, message: String, remedy: &str) -> Diagnostic {
        let kept = match self.commits_each_batch() {
            true => "nothing since the last checkpoint was committed",
            false => "no target was changed",
        };
        Diagnostic::error(&GATE, message).help(format!("{kept}; {remedy}"))
    }
}

fn described(RejectSample { file, line, column, reason, .. }: &RejectSample) -> String {
    let place =
        file.as_ref().map_or_else(|| format!("row {line}"), |file| format!("{file}, line {line}"));
    let column = column.as_ref().map(|column| format!(", for `{column}`")).unwrap_or_default();
    format!("{place}{column}: {reason}")
}
