//! Chooses what is tested while acquiring, before any row is looked up.

use crate::engine::replay::program::{CompiledStatement, Demand, InputCheck, Term};
use crate::engine::replay::{Program, Verb};
use crate::sql::bind::{Assignment, RowChange};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Screening {
    /// A value is judged only when it is needed.
    Nothing,
    /// The values for primary index columns, and an INSERT's constraints on those alone.
    PrimaryIndex,
    /// Every value, and the constraints on columns that the statement assigns or the index has.
    Assigned,
    /// Every value and every constraint.
    Everything,
}

impl Program {
    /// Fills `statement.early`, and leaves in its other rules only what that does not cover.
    pub(super) fn screen(
        &self,
        statement: &mut CompiledStatement,
        change: &RowChange,
        screening: Screening,
    ) {
        let shape = &self.tables[statement.table];
        let in_primary_index = |column: &usize| shape.table.primary_index.contains(column);
        let assigned = assigned_columns(change, shape.types.len());
        let is_early = |rule: &InputCheck, columns: &[usize]| {
            let on_index = !columns.is_empty() && columns.iter().all(in_primary_index);
            match (screening, rule.demand) {
                (Screening::Nothing, _) => false,
                (Screening::Everything, _) | (Screening::Assigned, Demand::Converts) => true,
                (Screening::PrimaryIndex, Demand::Converts) => on_index,
                (Screening::PrimaryIndex, _) => on_index && rule.verb == Verb::Insert,
                (Screening::Assigned, _) => {
                    on_index && rule.verb == Verb::Insert
                        || columns.iter().all(|column| assigned[*column])
                }
            }
        };

        // In written order: SET, WHERE, VALUES. Each rule comes with the columns that it names.
        let own_column = |rule: &InputCheck| (*rule, Vec::from_iter(rule.column));
        let mut rules: Vec<(InputCheck, Vec<usize>)> = Vec::new();
        if let Some(update) = &statement.update {
            let rule =
                |demand, slot, column| InputCheck { demand, slot, column, verb: Verb::Update };
            for (column, term) in &update.settings {
                let Term::Input(slot) = *term else { continue };
                rules.push(own_column(&rule(Demand::Converts, slot, Some(*column))));
                if update.not_null.contains(column) {
                    rules.push(own_column(&rule(Demand::NotNull, slot, Some(*column))));
                }
            }
            let changed = |column: &usize| {
                update.settings.iter().chain(&update.consequences).any(|(set, _)| set == column)
            };
            let touched = shape.checks.iter().filter(|(columns, ..)| columns.iter().any(changed));
            for ((blamed, term, demand), (columns, ..)) in update.checks.iter().zip(touched) {
                if let Term::Input(slot) = *term {
                    rules.push((rule(*demand, slot, *blamed), columns.clone()));
                }
            }
        }
        rules.extend(statement.filter.iter().flat_map(|filter| &filter.rules).map(own_column));
        if let Some(insert) = &statement.insert {
            let (checks, others): (Vec<&InputCheck>, Vec<&InputCheck>) =
                insert.rules.iter().partition(|rule| rule.demand >= Demand::NotFalse);
            rules.extend(others.into_iter().map(own_column));
            rules.extend(
                checks
                    .into_iter()
                    .zip(&shape.checks)
                    .map(|(rule, (columns, ..))| (*rule, columns.clone())),
            );
        }

        let mut early: Vec<InputCheck> = rules
            .into_iter()
            .filter(|(rule, columns)| is_early(rule, columns))
            .map(|(rule, _)| rule)
            .collect();
        early.sort_by_key(|rule| rule.demand);
        let filter_rules = statement.filter.iter_mut().map(|filter| &mut filter.rules);
        for late in filter_rules.chain(statement.insert.iter_mut().map(|insert| &mut insert.rules))
        {
            late.retain(|rule| !early.contains(rule));
        }
        statement.early = early;
    }
}

/// In an upsert, only the columns that both halves assign.
fn assigned_columns(change: &RowChange, width: usize) -> Vec<bool> {
    let written = |assignments: &[Assignment]| {
        let mut columns = vec![false; width];
        assignments.iter().for_each(|assignment| columns[assignment.column] = assignment.written);
        columns
    };
    match change {
        RowChange::Insert(assignments) | RowChange::Update { assignments, .. } => {
            written(assignments)
        }
        RowChange::Upsert { assignments, values, .. } => written(assignments)
            .into_iter()
            .zip(written(values))
            .map(|(set, inserted)| set && inserted)
            .collect(),
        RowChange::Delete { .. } | RowChange::General(_) => vec![false; width],
    }
}
