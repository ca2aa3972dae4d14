//! A load's counts as its report.

use super::Load;
use super::account::SAMPLES;
use crate::engine::report::{
    Altered, ErrorTableReport, LoadReport, OperatorKind, RejectCount, StatementReport,
};
use crate::plan::Protocol;

impl Load<'_> {
    pub fn report(&self) -> LoadReport {
        let plan = self.compiled.plan;
        let accounts = [&self.acquisition, &self.application];
        let rejects = || accounts.iter().flat_map(|account| &account.rejects);
        let statements = self.compiled.statements.iter().enumerate().map(|(index, statement)| {
            let mut tally = self.acquisition.tallies[index];
            tally += self.application.tallies[index];
            tally.unapplied = self.received.visits[index].saturating_sub(tally.records());
            StatementReport {
                group: statement.group,
                label: statement.apply.map(|apply| apply.label.clone()).filter(|it| !it.is_empty()),
                table: statement.dml.statement.table.name.to_string(),
                tally,
            }
        });
        let error_tables = self.sinks.iter().enumerate().map(|(index, sink)| ErrorTableReport {
            table: sink.layout().table.name.to_string(),
            kind: sink.layout().kind,
            target: sink.target.map(|target| plan.targets[target].table.name.to_string()),
            rows: rejects().filter(|(kind, _)| kind.sink == index).map(|(_, count)| count).sum(),
        });
        let reject_counts = rejects().map(|(kind, count)| RejectCount {
            error_table: self.sinks[kind.sink].layout().table.name.to_string(),
            code: kind.mark.code,
            reason: kind.mark.reason.to_owned(),
            applied: kind.applied,
            count: *count,
        });
        let mut samples: Vec<_> = accounts.iter().flat_map(|account| &account.samples).collect();
        samples.sort_by_key(|(position, _)| *position);
        let altered =
            self.application.alterations.iter().map(|((table, column, alteration), count)| {
                let table = &self.compiled.program.tables[*table].table;
                let (column, alteration) =
                    (table.columns[*column].name.clone(), alteration.describe().to_owned());
                Altered { table: Some(table.name.to_string()), column, alteration, count: *count }
            });
        LoadReport {
            operator: plan.operator.clone(),
            kind: match plan.protocol {
                Protocol::Load => OperatorKind::Load,
                Protocol::Update => OperatorKind::Update,
                Protocol::Stream => OperatorKind::Stream,
                Protocol::Inserter => OperatorKind::Inserter,
            },
            instances: plan.instances,
            sent: self.received.sent,
            resumed: self.received.resumed,
            unrouted: self.received.unrouted.iter().sum(),
            statements: statements.collect(),
            error_tables: error_tables.collect(),
            rejects: reject_counts.collect(),
            samples: samples.into_iter().take(SAMPLES).map(|(_, sample)| sample.clone()).collect(),
            malformed: self.received.malformed.clone(),
            altered: altered.collect(),
            paused: plan.pause_acquisition,
            drops_error_tables: plan.drop_error_table,
        }
    }

    pub fn has_rejects(&self) -> bool {
        !(self.acquisition.rejects.is_empty() && self.application.rejects.is_empty())
    }

    /// Whether `--strict` has something to warn of.
    pub fn has_blemishes(&self) -> bool {
        self.has_rejects() || !self.application.alterations.is_empty()
    }
}
