//! A loader's statements as one program, with the rules that judge each.

use std::sync::Arc;

use super::refused_rows;
use super::standing::Standing;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::reject::Policy;
use crate::engine::replay::{Program, Refusal, Request, RouteRequest, Screening, Strictness};
use crate::plan::{Apply, Dml, Loader, Protocol, Tolerance};
use crate::sql::Violation;
use crate::sql::bind::{RowChange, Statement};
use crate::sql::catalog::{Catalog, Origin, Table};
use crate::storage::Database;
use crate::storage::tables::has_rows;

pub struct Compiled<'a> {
    pub plan: &'a Loader,
    pub program: Program,
    /// As the program numbers them.
    pub(super) statements: Vec<Numbered<'a>>,
    pub(super) standing: Standing,
    /// Whether the rows that its targets may hold are from other shards of the same load.
    pub(super) follows_shards: bool,
}

pub(super) struct Numbered<'a> {
    /// From 1, as in error tables.
    pub group: usize,
    /// From 1, in its group.
    pub place: usize,
    /// What an upsert's INSERT is numbered.
    pub insert_place: usize,
    /// In a utility's task.
    pub apply: Option<&'a Apply>,
    pub dml: &'a Dml,
    pub policy: Policy,
    pub screening: Screening,
}

impl<'a> Compiled<'a> {
    pub fn new(plan: &'a Loader, catalog: &dyn Catalog) -> Result<Self> {
        let mut statements = Vec::new();
        let mut group_starts = vec![0];
        for (group_number, group) in (1..).zip(&plan.groups) {
            for (place, dml) in (1..).zip(&group.statements) {
                let is_upsert = match &dml.statement.change {
                    RowChange::General(Statement::Change(change)) => change.otherwise.is_some(),
                    change => matches!(change, RowChange::Upsert { .. }),
                };
                let has_primary_index = !dml.statement.table.primary_index.is_empty();
                statements.push(Numbered {
                    group: group_number,
                    apply: plan.task.as_ref().and_then(|task| task.applies.get(group_number - 1)),
                    place,
                    insert_place: place + usize::from(is_upsert && group.statements.len() == 1),
                    dml,
                    policy: Policy {
                        protocol: plan.protocol,
                        marks: group.marks,
                        is_upsert,
                        has_primary_index,
                    },
                    screening: screening(plan, dml),
                });
            }
            group_starts.push(statements.len());
        }
        let routes = plan.routes.iter().map(|route| RouteRequest {
            condition: route.condition.as_ref(),
            statements: group_starts[route.groups.start]..group_starts[route.groups.end],
        });
        let request = Request {
            targets: plan
                .targets
                .iter()
                .map(|it| (Arc::clone(&it.table), strictness(plan, &it.table)))
                .collect(),
            statements: statements
                .iter()
                .map(|it| (it.dml.target, &it.dml.statement, it.screening))
                .collect(),
            routes: routes.collect(),
            session: &plan.session,
            initial_load: plan.protocol.rules().fills_empty_table,
        };
        let mut program = Program::compile(&request, catalog)?;
        program.takes_every_route = plan.task.is_some();
        program.stops_at_duplicate = plan.stop_at_duplicate;
        if plan.stop_at_duplicate && program.has_sql() {
            return Err(Diagnostic::unsupported(
                "StopAtDuplicate with a subquery, a join or MERGE",
            )
            .label(plan.span, "this operator"));
        }
        Ok(Self { plan, program, statements, standing: Standing::default(), follows_shards: false })
    }

    /// Lets Load add to the rows of its job's other shards, which its own may repeat.
    pub fn follow_shards(&mut self, database: &Database) -> Result<()> {
        self.follows_shards = true;
        for table in self.plan.targets.iter().map(|target| &target.table) {
            if has_rows(database, &table.name)? {
                self.program.expect_stored_rows();
            }
        }
        Ok(())
    }

    /// Whether one of its targets takes no altered value.
    pub fn rejects_altered(&self) -> bool {
        self.plan.targets.iter().any(|it| strictness(self.plan, &it.table).rejects_altered)
    }

    /// Whether another of the step's loaders changes a table that this one reads or changes.
    pub fn shares_table(&self, loaders: &[Self]) -> bool {
        let others = loaders.iter().filter(|other| !std::ptr::eq(*other, self));
        others.flat_map(|other| &other.program.tables).any(|it| self.program.uses(&it.table.name))
    }

    /// The hash of a refused row, if only the first of its kind is an error: Load drops identical
    /// rows before it judges keys.
    pub(super) fn repeatable_row(&self, refusal: &Refusal) -> Option<u128> {
        let table = &self.plan.targets.first()?.table;
        let drops_repeats =
            self.plan.protocol.rules().fills_empty_table && !table.primary_index.is_empty();
        let row = refusal.row.as_ref().filter(|_| refusal.cause != Violation::DuplicateRow);
        row.filter(|_| drops_repeats).map(|row| refused_rows::hash(row, table))
    }
}

fn strictness(plan: &Loader, target: &Table) -> Strictness {
    let usual =
        if target.origin == Origin::Teradata { Tolerance::Accept } else { Tolerance::Reject };
    Strictness {
        rejects_altered: plan.altered_values.unwrap_or(usual) == Tolerance::Reject,
        rejects_leading_zeros: plan.leading_zeros == Tolerance::Reject,
    }
}

fn screening(plan: &Loader, dml: &Dml) -> Screening {
    match plan.protocol {
        _ if plan.delete_task => Screening::Nothing,
        Protocol::Load => Screening::Everything,
        Protocol::Update if dml.statement.is_plain() => Screening::Assigned,
        Protocol::Update => Screening::PrimaryIndex,
        Protocol::Stream | Protocol::Inserter => Screening::Nothing,
    }
}
