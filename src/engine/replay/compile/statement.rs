//! Compiles the WHERE, the SET and the VALUES of one statement.

use std::sync::Arc;

use super::inputs::slots_of;
use super::queried::RowStatement;
use crate::engine::replay::program::{
    CompiledStatement, Demand, InputCheck, InputSource, Insert, Slot, Term, Update,
};
use crate::engine::replay::shape::CheckTest;
use crate::engine::replay::{Program, Question, Subject, Verb};
use crate::sql::Violation;
use crate::sql::bind::{Assignment, Expression, ExpressionKind, RowChange};
use crate::sql::catalog::{ColumnDefault, SqlText};
use crate::storage::emit;
use crate::value::DataType;

impl Program {
    pub(super) fn statement(&mut self, table: usize, change: &RowChange) -> CompiledStatement {
        let (filter, update, insert) = match change {
            RowChange::Insert(values) => (None, None, Some(values)),
            RowChange::Update { assignments, condition } => {
                (Some(condition), Some(assignments), None)
            }
            RowChange::Delete { condition } => (Some(condition), None, None),
            RowChange::Upsert { assignments, condition, values } => {
                (Some(condition), Some(assignments), Some(values))
            }
            RowChange::General(_) => (None, None, None),
        };
        let verb = if update.is_some() { Verb::Update } else { Verb::Delete };
        CompiledStatement {
            table,
            filter: filter.map(|condition| self.filter(table, condition.as_ref(), verb)),
            update: update.map(|assignments| self.update(table, assignments)),
            insert: insert.map(|values| self.insert(table, values)),
            ..CompiledStatement::default()
        }
    }

    /// The statement that takes the rows which a clause's query finds.
    pub(super) fn row_statement(&mut self, rows: &RowStatement) -> CompiledStatement {
        let RowStatement { table, verb, assignments, condition, by_row_id, .. } = rows;
        let mut filter = condition.as_ref().map(|it| self.filter(*table, it.as_ref(), *verb));
        if let Some(filter) = &mut filter {
            filter.by_row_id = *by_row_id;
            // The clause answers for what was altered in them.
            filter.inputs.clear();
        }
        CompiledStatement {
            table: *table,
            filter,
            update: (*verb == Verb::Update).then(|| self.update(*table, assignments)),
            insert: (*verb == Verb::Insert).then(|| self.insert(*table, assignments)),
            ..CompiledStatement::default()
        }
    }

    fn update(&mut self, table: usize, assignments: &[Assignment]) -> Update {
        let width = self.tables[table].types.len();
        let mut update = Update::default();
        let (mut fixed, mut changed) = (vec![None; width], vec![false; width]);
        for Assignment { column, value, .. } in assignments {
            changed[*column] = true;
            self.tables[table].assigned[*column] = true;
            if self.tables[table].table.columns[*column].not_null {
                update.not_null.push(*column);
            }
            let term = if value.reads_column() {
                let mut value = value.clone();
                self.hoist(table, &mut value, &mut Vec::new());
                update.consequences.extend(
                    self.tables[table].cast(*column).map(|cast| (*column, Term::Asked(cast))),
                );
                Term::Computed(Box::new(value))
            } else {
                let slot = self.record_input(Some(table), value);
                Term::Input(*fixed[*column].insert(self.cast_input(table, *column, slot)))
            };
            update.settings.push((*column, term));
        }
        for (column, question) in self.tables[table].derived.clone() {
            if question.columns.iter().any(|source| changed[*source]) {
                changed[column] = true;
                fixed[column] = slots_of(&question.columns, &fixed)
                    .map(|arguments| self.asked_input(Arc::clone(&question), arguments));
                update
                    .consequences
                    .push((column, fixed[column].map_or(Term::Asked(question), Term::Input)));
            }
        }
        for (column, key) in &self.tables[table].computed_keys {
            if key.columns_read().into_iter().any(|source| changed[source]) {
                update.consequences.push((*column, Term::Computed(Box::new(key.clone()))));
            }
        }
        for (columns, test, wanted) in self.tables[table].checks.clone() {
            let Some(blamed) = columns.iter().copied().find(|column| changed[*column]) else {
                continue;
            };
            let term = match (self.check_input(&columns, &test, &fixed), test) {
                (Some(slot), _) => Term::Input(slot),
                (None, CheckTest::Native(condition)) => Term::Computed(condition),
                (None, CheckTest::Asked(question)) => Term::Asked(question),
            };
            update.checks.push((Some(blamed), term, wanted));
        }
        update
    }

    fn insert(&mut self, table: usize, values: &[Assignment]) -> Insert {
        let definition = Arc::clone(&self.tables[table].table);
        let mut fixed: Vec<Option<Slot>> = vec![None; self.tables[table].types.len()];
        let mut rules = Vec::new();
        let mut demand = |demand, slot, column| {
            rules.push(InputCheck { demand, slot, column, verb: Verb::Insert })
        };
        for Assignment { column, value, .. } in values {
            let slot = self.record_input(Some(table), value);
            demand(
                Demand::Converts,
                *fixed[*column].insert(self.cast_input(table, *column, slot)),
                Some(*column),
            );
        }
        for column in self.tables[table].stored_columns() {
            let given = fixed[column];
            let slot = *fixed[column].insert(self.defaulted(table, column, given));
            if given != Some(slot) {
                demand(Demand::Converts, slot, Some(column));
            }
            if definition.columns[column].not_null {
                demand(Demand::NotNull, slot, Some(column));
            }
        }
        for (column, question) in self.tables[table].derived.clone() {
            let arguments = slots_of(&question.columns, &fixed).unwrap_or_default();
            let blamed = question.columns.first().copied();
            demand(
                Demand::Converts,
                *fixed[column].insert(self.asked_input(question, arguments)),
                blamed,
            );
        }
        for (column, key) in self.tables[table].computed_keys.clone() {
            fixed[column] = Some(self.row_input(key, &fixed, None));
        }
        for (columns, test, wanted) in self.tables[table].checks.clone() {
            if let Some(slot) = self.check_input(&columns, &test, &fixed) {
                demand(wanted, slot, columns.first().copied());
            }
        }
        rules.sort_by_key(|rule| rule.demand);
        Insert { slots: fixed.into_iter().flatten().collect(), rules, keys: Vec::new() }
    }

    /// A sequence is drawn from for every record that gives no value, whatever becomes of it, so values have gaps.
    pub(super) fn defaulted(&mut self, table: usize, column: usize, given: Option<Slot>) -> Slot {
        let definition = Arc::clone(&self.tables[table].table);
        let value_type = &definition.columns[column].value_type;
        let mut draw = |sql: &str, result: DataType, unless: Option<Slot>| {
            let subject = Subject::Default(sql.to_owned());
            let failure = Violation::Value(crate::value::Fault::Overflow);
            let question = Question {
                table: Arc::clone(&definition),
                subject,
                columns: unless.map(|_| column).into_iter().collect(),
                result,
                failure,
            };
            self.asked_input(Arc::new(question), Vec::from_iter(unless))
        };
        match (&definition.columns[column].default, given) {
            (Some(ColumnDefault::Identity(identity)), Some(given)) if !identity.always => {
                let slots = [given, draw(&identity.next, value_type.data.clone(), Some(given))];
                let choices = slots.map(|slot| {
                    Expression::new(ExpressionKind::Parameter(slot), value_type.clone())
                });
                let first =
                    Expression::new(ExpressionKind::Coalesce(choices.to_vec()), value_type.clone());
                self.input(InputSource::Inputs(first), self.inputs[given].field)
            }
            (Some(ColumnDefault::Identity(identity)), _) => {
                draw(&identity.next, value_type.data.clone(), None)
            }
            (_, Some(given)) => given,
            (Some(ColumnDefault::Value(SqlText::DuckDb(sql))), None) => {
                let slot = draw(
                    &emit::cast(sql, &definition.columns[column]),
                    value_type.data.clone(),
                    None,
                );
                self.cast_input(table, column, slot)
            }
            _ => self.null_input(value_type.clone()),
        }
    }
}
