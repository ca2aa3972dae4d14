//! What one statement does with one record, by scanning every row of its table.

use super::case::{
    Action, Assignments, Comparison, Condition, Form, Record, Row, Statement, Table, TableKind,
    Term, Value, Verb,
};
use super::values::Flaw;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Bad(Flaw),
    DuplicateRow,
    PrimaryKey,
    SecondaryKey,
    Missing,
    Extra,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub verb: Verb,
    pub cause: Cause,
    pub column: Option<usize>,
    /// The refused row, where one could be built.
    pub row: Option<Row>,
}

/// The faults of which one error row may name any: rows have no order, and nor do constraints.
pub type Faults = Vec<Fault>;

#[derive(Default)]
pub struct Effect {
    /// One entry for each error row, if every kind were marked.
    pub faults: Vec<Faults>,
    /// Rows inserted, updated and deleted.
    pub changed: [u64; 3],
}

fn fault(verb: Verb, cause: Cause, column: Option<usize>, row: Option<&Row>) -> Fault {
    Fault { verb, cause, column, row: row.cloned() }
}

fn bad_value(verb: Verb, column: usize) -> impl Fn(Flaw) -> Faults {
    move |flaw| vec![fault(verb, Cause::Bad(flaw), Some(column), None)]
}

fn refuse(faults: Faults) -> Result<(), Faults> {
    if faults.is_empty() { Ok(()) } else { Err(faults) }
}

impl Table {
    pub fn apply(&mut self, action: &Action, record: &Record) -> Effect {
        let mut effect = Effect::default();
        if let Err(faults) = self.try_apply(action, record, &mut effect) {
            effect.faults.push(faults);
        }
        effect
    }

    fn try_apply(
        &mut self,
        action: &Action,
        record: &Record,
        effect: &mut Effect,
    ) -> Result<(), Faults> {
        let (verb, matched) = match action {
            Action::Insert { values } => {
                self.insert(self.new_row(values, record)?)?;
                effect.changed[0] = 1;
                return Ok(());
            }
            Action::Update { set, filter } | Action::Upsert { set, filter, .. } => {
                let matched = self.matching(Verb::Update, filter, record)?;
                self.update(&matched, set, record)?;
                effect.changed[1] = matched.len() as u64;
                (Verb::Update, matched.len())
            }
            Action::Delete { filter } => {
                let matched = self.matching(Verb::Delete, filter, record)?;
                for &position in matched.iter().rev() {
                    self.rows.remove(position);
                }
                effect.changed[2] = matched.len() as u64;
                (Verb::Delete, matched.len())
            }
        };
        match matched {
            0 => {
                let nulls = vec![Value::Null; self.columns.len()];
                effect.faults.push(vec![fault(verb, Cause::Missing, None, Some(&nulls))]);
            }
            1 => {}
            _ => effect.faults.push(vec![fault(verb, Cause::Extra, None, None)]),
        }
        if let (Action::Upsert { values, .. }, 0) = (action, matched) {
            self.insert(self.new_row(values, record)?)?;
            effect.changed[0] = 1;
        }
        Ok(())
    }

    pub fn new_row(&self, values: &Assignments, record: &Record) -> Result<Row, Faults> {
        self.changed_row(Verb::Insert, &self.defaults(), values, record)
    }

    pub fn insert(&mut self, row: Row) -> Result<(), Faults> {
        let mut after = self.rows.clone();
        after.push(row.clone());
        if let Some(mut cause) = self.clash(&after) {
            if self.rows.iter().any(|stored| self.same_row(stored, &row)) {
                cause = Cause::DuplicateRow;
            }
            return Err(vec![fault(Verb::Insert, cause, None, Some(&row))]);
        }
        self.rows = after;
        Ok(())
    }

    fn update(
        &mut self,
        matched: &[usize],
        set: &Assignments,
        record: &Record,
    ) -> Result<(), Faults> {
        let mut after = self.rows.clone();
        let mut faults = Faults::new();
        for &position in matched {
            match self.changed_row(Verb::Update, &self.rows[position], set, record) {
                Ok(row) => after[position] = row,
                Err(found) => faults.extend(found),
            }
        }
        refuse(faults)?;
        if let Some(cause) = self.clash(&after) {
            let refused = |&position: &usize| fault(Verb::Update, cause, None, after.get(position));
            return Err(matched.iter().map(refused).collect());
        }
        self.rows = after;
        Ok(())
    }

    fn matching(
        &self,
        verb: Verb,
        filter: &[Condition],
        record: &Record,
    ) -> Result<Vec<usize>, Faults> {
        let mut matched: Vec<usize> = (0..self.rows.len()).collect();
        for condition in filter {
            let comparison = condition.comparison();
            let column = comparison.column;
            let operand = self.operand(comparison, record).map_err(bad_value(verb, column))?;
            matched.retain(|&position| {
                let row = &self.rows[position];
                self.holds(comparison, row, &operand) == Some(true)
                    || matches!(condition, Condition::NullOr(_)) && row[column] == Value::Null
            });
        }
        Ok(matched)
    }

    fn defaults(&self) -> Row {
        self.columns.iter().map(|column| column.default.clone()).collect()
    }

    fn changed_row(
        &self,
        verb: Verb,
        old: &Row,
        assignments: &Assignments,
        record: &Record,
    ) -> Result<Row, Faults> {
        let row = self.converted(verb, old, assignments, record)?;
        let every_column: Vec<usize> = (0..row.len()).collect();
        refuse(self.nulls(verb, &row, &every_column))?;
        refuse(self.broken_checks(verb, &row, &every_column))?;
        Ok(row)
    }

    fn converted<'a>(
        &self,
        verb: Verb,
        old: &Row,
        assignments: impl IntoIterator<Item = &'a (usize, Term)>,
        record: &Record,
    ) -> Result<Row, Faults> {
        let mut row = old.clone();
        for (column, term) in assignments {
            row[*column] =
                self.assigned(*column, term, record, old).map_err(bad_value(verb, *column))?;
        }
        Ok(row)
    }

    fn nulls(&self, verb: Verb, row: &Row, columns: &[usize]) -> Faults {
        columns
            .iter()
            .filter(|&&column| self.columns[column].not_null && row[column] == Value::Null)
            .map(|&column| fault(verb, Cause::Bad(Flaw::Null), Some(column), Some(row)))
            .collect()
    }

    /// Of the checks that name nothing but `columns`.
    fn broken_checks(&self, verb: Verb, row: &Row, columns: &[usize]) -> Faults {
        let in_reach = |check: &Comparison| {
            columns.contains(&check.column)
                && !matches!(check.term, Term::Column(other) if !columns.contains(&other))
        };
        self.checks
            .iter()
            .filter(|check| in_reach(check) && self.breaks(check, row))
            .map(|_| fault(verb, Cause::Bad(Flaw::Check), None, Some(row)))
            .collect()
    }

    /// Why the table may not hold `rows`.
    fn clash(&self, rows: &[Row]) -> Option<Cause> {
        let any_pair = |same: &dyn Fn(&Row, &Row) -> bool| {
            (0..rows.len()).any(|later| rows[..later].iter().any(|row| same(row, &rows[later])))
        };
        let repeats = |index: &Vec<usize>| any_pair(&|a, b| self.same_key(index, a, b));
        if self.kind == TableKind::Set && any_pair(&|a, b| self.same_row(a, b)) {
            Some(Cause::DuplicateRow)
        } else if self.unique_primary_index && repeats(&self.primary_index) {
            Some(Cause::PrimaryKey)
        } else {
            self.secondary_indexes.iter().any(repeats).then_some(Cause::SecondaryKey)
        }
    }

    /// The checks that the Update operator makes before it looks up any row.
    pub fn acquire(&self, statement: &Statement, record: &Record) -> Result<(), Faults> {
        let (verb, set, filter, values): (_, &[_], &[_], &[_]) = match &statement.action {
            Action::Insert { values } => (Verb::Insert, &[], &[], values),
            Action::Update { set, filter } => (Verb::Update, set, filter, &[]),
            Action::Upsert { set, filter, values } => (Verb::Update, set, filter, values),
            Action::Delete { filter } => (Verb::Delete, &[], filter, &[]),
        };
        let plain = statement.form == Form::Simple
            && set.iter().chain(values).all(|(_, term)| term.is_plain())
            && filter.iter().all(|it| matches!(it, Condition::Compare(it) if it.term.is_plain()));
        let early = |column: &usize| plain || self.primary_index.contains(column);
        let known = |(column, term): &&(usize, Term)| early(column) && !term.reads_row();

        let defaults = self.defaults();
        let updated = self.converted(verb, &defaults, set.iter().filter(known), record)?;
        for comparison in filter.iter().map(Condition::comparison) {
            if early(&comparison.column) {
                self.operand(comparison, record).map_err(bad_value(verb, comparison.column))?;
            }
        }
        let inserted =
            self.converted(Verb::Insert, &defaults, values.iter().filter(known), record)?;

        let assigns = |half: &[(usize, Term)], column: usize| {
            half.is_empty() || half.iter().any(|(assigned, _)| *assigned == column)
        };
        let assigned: Vec<usize> = (0..self.columns.len())
            .filter(|&column| plain && assigns(set, column) && assigns(values, column))
            .collect();
        let mut index = self.primary_index.clone();
        index.retain(|column| values.iter().all(|it| it.0 != *column || !it.1.reads_row()));
        let mut reach = Vec::new();
        if !set.is_empty() {
            reach.push((Verb::Update, &updated, &assigned));
        }
        if !values.is_empty() {
            reach.push((Verb::Insert, &inserted, &assigned));
            reach.push((Verb::Insert, &inserted, &index));
        }
        for judge in [Self::nulls, Self::broken_checks] {
            let faults = reach.iter().flat_map(|(verb, row, on)| judge(self, *verb, row, on));
            refuse(faults.collect())?;
        }
        Ok(())
    }
}
