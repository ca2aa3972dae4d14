//! Compiles the WHERE, the SET and the VALUES of one statement.

use std::sync::Arc;

use super::inputs::slots_of;
use crate::engine::replay::computed_key::equality_sides;
use crate::engine::replay::program::{
    Demand, Equality, Filter, InputSource, Insert, Rule, Slot, Statement, Term, Update,
};
use crate::engine::replay::shape::{CheckTest, columns_read};
use crate::engine::replay::{Program, Question, Subject, Verb};
use crate::sql::Violation;
use crate::sql::bind::{Assignment, Expression, ExpressionKind, RowChange};
use crate::sql::catalog::{ColumnDefault, SqlText};
use crate::storage::emit;
use crate::value::{DataType, TextRule};

impl Program {
    pub(super) fn statement(&mut self, table: usize, change: &RowChange) -> Statement {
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
        Statement {
            table,
            filter: filter.map(|condition| self.filter(table, condition.as_ref(), verb)),
            update: update.map(|assignments| self.update(table, assignments)),
            insert: insert.map(|values| self.insert(table, values)),
            ..Statement::default()
        }
    }

    fn filter(&mut self, table: usize, condition: Option<&Expression>, verb: Verb) -> Filter {
        let mut filter = Filter::default();
        let mut rest = Vec::new();
        for conjunct in condition.iter().flat_map(|condition| condition.conjuncts()) {
            if let Some(equality) = self.equality(table, conjunct) {
                let blamed = self.tables[table].sources(&[equality.column]).first().copied();
                filter.inputs.push((equality.slot, blamed));
                filter.equalities.push(equality);
                continue;
            }
            let (mut conjunct, mut slots) = (conjunct.clone(), Vec::new());
            self.hoist(table, &mut conjunct, &mut slots);
            let column = columns_read(&conjunct).first().copied();
            filter.inputs.extend(slots.into_iter().map(|slot| (slot, column)));
            rest.push(conjunct);
        }
        filter.rest = Expression::all(rest);
        filter.rules = filter.conversions(verb);

        let mut columns: Vec<usize> =
            filter.equalities.iter().map(|equality| equality.column).collect();
        columns.sort_unstable();
        columns.dedup();
        if !columns.is_empty() {
            let shape = &mut self.tables[table];
            let null_columns: Vec<usize> =
                filter.equalities.iter().filter(|it| it.null_matches).map(|it| it.column).collect();
            let unique = shape.indexes.iter().position(|index| {
                index.unique.is_some()
                    && index
                        .columns
                        .iter()
                        .all(|column| columns.contains(column) && !null_columns.contains(column))
            });
            let index = unique.unwrap_or_else(|| shape.index_on(&columns));
            let key = self.key(
                table,
                &self.tables[table].indexes[index].columns.clone(),
                &filter.fixed(self.tables[table].types.len()),
            );
            filter.lookup = Some((index, key));
        }
        filter
    }

    pub(super) fn equality(&mut self, table: usize, conjunct: &Expression) -> Option<Equality> {
        if let ExpressionKind::IsNull(operand) = &conjunct.kind
            && let ExpressionKind::Column { index: column, .. } = operand.kind
        {
            let slot = self.null_input(operand.value_type.clone());
            return Some(Equality { column, slot, rule: TextRule::Exact, null_matches: true });
        }
        let (side, value, rule) = equality_sides(conjunct)?;
        let column = self.tables[table].column_for(side, rule)?;
        let data = &self.tables[table].types[column].data;
        let has_one_spelling = data.is_exact();
        let castable = !has_one_spelling
            && (value.value_type.data == *data || value.value_type.data.is_text());
        let slot = self.record_input(Some(table), value);
        let slot = if castable { self.cast_input(table, column, slot) } else { slot };
        Some(Equality { column, slot, rule, null_matches: false })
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
            if columns_read(key).into_iter().any(|source| changed[source]) {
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
        let mut demand =
            |demand, slot, column| rules.push(Rule { demand, slot, column, verb: Verb::Insert });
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

impl Filter {
    /// That each of its inputs converts.
    pub(super) fn conversions(&self, verb: Verb) -> Vec<Rule> {
        let rule = |&(slot, column): &_| Rule { demand: Demand::Converts, slot, column, verb };
        self.inputs.iter().map(rule).collect()
    }

    /// For each column, the input that a matching row's value equals.
    pub(super) fn fixed(&self, width: usize) -> Vec<Option<Slot>> {
        let mut fixed = vec![None; width];
        self.equalities.iter().for_each(|equality| fixed[equality.column] = Some(equality.slot));
        fixed
    }
}
