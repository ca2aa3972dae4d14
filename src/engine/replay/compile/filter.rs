//! Compiles a WHERE, and chooses how its rows are found.

use crate::engine::replay::computed_key::{equality_sides, null_safe_sides, presence};
use crate::engine::replay::program::{
    Alternative, Bounds, Demand, Equality, Filter, InputCheck, Narrowing, Slot,
};
use crate::engine::replay::{Program, Verb};
use crate::sql::bind::{Comparison, Expression, ExpressionKind};
use crate::value::{DataType, TextRule, Value};

impl Program {
    pub(super) fn filter(
        &mut self,
        table: usize,
        condition: Option<&Expression>,
        verb: Verb,
    ) -> Filter {
        let mut filter = Filter::default();
        let (mut rest, mut others) = (Vec::new(), Vec::new());
        for conjunct in condition.iter().flat_map(|condition| condition.conjuncts()) {
            if let Some(equality) = self.equality(table, conjunct) {
                let blamed = self.tables[table].sources(&[equality.column]).first().copied();
                filter.inputs.push((equality.slot, blamed));
                filter.equalities.push(equality);
                continue;
            }
            match null_safe_sides(conjunct).and_then(|sides| self.sought(table, sides)) {
                Some(equality) => {
                    filter.equalities.push(Equality { null_matches: true, ..equality })
                }
                None => others.push(conjunct),
            }
            let (mut conjunct, mut slots) = (conjunct.clone(), Vec::new());
            self.hoist(table, &mut conjunct, &mut slots);
            let column = conjunct.columns_read().first().copied();
            filter.inputs.extend(slots.into_iter().map(|slot| (slot, column)));
            rest.push(conjunct);
        }
        filter.rest = Expression::all(rest);
        filter.rules = filter.conversions(verb);
        filter.narrowing = self.narrowing(table, &filter.equalities, &others);
        if filter.narrowing.is_none() {
            filter.lookup = self.lookup(table, &filter.equalities);
        }
        filter
    }

    /// The index that finds the rows with these values, and the key to look up in it.
    fn lookup(&mut self, table: usize, equalities: &[Equality]) -> Option<(usize, usize)> {
        let mut columns: Vec<usize> = equalities.iter().map(|equality| equality.column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns.first()?;
        let is_known = |column: &usize| {
            columns.contains(column)
                && !equalities.iter().any(|it| it.column == *column && it.null_matches)
        };
        let shape = &mut self.tables[table];
        let mut indexes = shape.indexes.iter();
        let unique = indexes.position(|it| it.unique.is_some() && it.columns.iter().all(is_known));
        let index = unique.unwrap_or_else(|| shape.index_on(&columns));
        let (columns, fixed) =
            (shape.indexes[index].columns.clone(), fixed(equalities, shape.types.len()));
        Some((index, self.key(table, &columns, &fixed)))
    }

    pub(super) fn equality(&mut self, table: usize, conjunct: &Expression) -> Option<Equality> {
        if let Some(equality) = self.is_null(conjunct) {
            return Some(equality);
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

    fn is_null(&mut self, conjunct: &Expression) -> Option<Equality> {
        let ExpressionKind::IsNull(operand) = &conjunct.kind else { return None };
        let ExpressionKind::Column { index: column, .. } = operand.kind else { return None };
        let slot = self.null_input(operand.value_type.clone());
        Some(Equality { column, slot, rule: TextRule::Exact, null_matches: true })
    }

    /// An equality that only finds rows, for a condition that is then tested as it is written.
    fn sought(
        &mut self,
        table: usize,
        (side, value, rule): (&Expression, &Expression, TextRule),
    ) -> Option<Equality> {
        let column = self.tables[table].column_for(side, rule).filter(|_| value.is_uniform())?;
        Some(Equality {
            column,
            slot: self.record_input(Some(table), value),
            rule,
            null_matches: false,
        })
    }

    /// A better way to the rows than by `equalities`, if one of the `others` gives it.
    fn narrowing(
        &mut self,
        table: usize,
        equalities: &[Equality],
        others: &[&Expression],
    ) -> Option<Narrowing> {
        let is_named = |column: &usize| equalities.iter().any(|it| it.column == *column);
        if self.tables[table].is_found_by(&is_named) {
            return None;
        }
        let mut others_by_record = others.iter().filter(|it| it.reads_parameter());
        let branches = others_by_record
            .find_map(|it| self.branches(table, it).or_else(|| self.fallible_branches(table, it)));
        if let Some(mut alternatives) = branches {
            for alternative in &mut alternatives {
                alternative.equalities.extend(equalities);
                alternative.lookup = self.lookup(table, &alternative.equalities);
            }
            return Some(Narrowing::Alternatives(alternatives));
        }
        let is_by_record = equalities.iter().any(|it| self.inputs[it.slot].field.is_some());
        if is_by_record { None } else { self.bounds(table, others).map(Narrowing::Range) }
    }

    /// Those of an OR or an IN, if each has an equality or holds only for some records.
    fn branches(&mut self, table: usize, conjunct: &Expression) -> Option<Vec<Alternative>> {
        let ExpressionKind::Or(branches) = &conjunct.kind else { return None };
        let mut alternatives = Vec::new();
        for branch in branches {
            if let Some(inner) = self.branches(table, branch) {
                alternatives.extend(inner);
                continue;
            }
            let mut alternative = Alternative::default();
            for part in branch.conjuncts() {
                if part.is_uniform() {
                    alternative.guard = Some(self.record_input(Some(table), part));
                } else {
                    let equal = equality_sides(part).and_then(|sides| self.sought(table, sides));
                    alternative.equalities.extend(equal.or_else(|| self.is_null(part)));
                }
            }
            if alternative.guard.is_none() && alternative.equalities.is_empty() {
                return None;
            }
            alternatives.push(alternative);
        }
        Some(alternatives)
    }

    /// For a key that can fail: the rows that have it, and those that would refuse the record.
    fn fallible_branches(
        &mut self,
        table: usize,
        conjunct: &Expression,
    ) -> Option<Vec<Alternative>> {
        let (side, value, rule) = equality_sides(conjunct).filter(|it| it.1.is_uniform())?;
        let column = self.tables[table].computed_column(side, rule)?;
        let slot = self.record_input(Some(table), value);
        let found = vec![Equality { column, slot, rule, null_matches: false }];
        let slot = self.null_input(side.value_type.clone());
        let mut failed = vec![Equality { column, slot, rule, null_matches: true }];
        if let Some(column) =
            presence(side).and_then(|it| self.tables[table].computed_column(&it, rule))
        {
            let slot = self
                .record_input(None, &Expression::literal(Value::Boolean(true), DataType::Boolean));
            failed.push(Equality { column, slot, rule, null_matches: false });
        }
        Some(
            [found, failed]
                .map(|equalities| Alternative { equalities, ..Alternative::default() })
                .into(),
        )
    }

    /// Of a column that the record bounds, at both ends if there is one.
    fn bounds(&mut self, table: usize, conjuncts: &[&Expression]) -> Option<Bounds> {
        let ends: Vec<_> = conjuncts.iter().copied().filter_map(end_of_range).collect();
        let ends_of = |of: &End<'_>| {
            let same = |it: &&End<'_>| (it.column, it.rule) == (of.column, of.rule);
            [true, false].map(|is_low| ends.iter().filter(same).find(|it| it.is_low == is_low))
        };
        let by_record = ends.iter().filter(|end| end.value.reads_parameter());
        let best = by_record.min_by_key(|end| ends_of(end).iter().any(Option::is_none))?;
        let [low, high] =
            ends_of(best).map(|end| end.map(|end| self.record_input(Some(table), end.value)));
        let orders = &mut self.tables[table].orders;
        let order = super::probes::position_or_push(orders, (best.column, best.rule));
        Some(Bounds { order, rule: best.rule, low, high })
    }
}

struct End<'a> {
    column: usize,
    rule: TextRule,
    is_low: bool,
    value: &'a Expression,
}

fn end_of_range(conjunct: &Expression) -> Option<End<'_>> {
    let ExpressionKind::Compare { operator, left, right, rule } = &conjunct.kind else {
        return None;
    };
    let is_greater = match operator {
        Comparison::Greater | Comparison::GreaterOrEqual => true,
        Comparison::Less | Comparison::LessOrEqual => false,
        Comparison::Equal | Comparison::NotEqual => return None,
    };
    let (column, value, is_low) = match (&left.kind, &right.kind) {
        (ExpressionKind::Column { index, .. }, _) => (*index, &**right, is_greater),
        (_, ExpressionKind::Column { index, .. }) => (*index, &**left, !is_greater),
        _ => return None,
    };
    value.is_uniform().then_some(End { column, rule: *rule, is_low, value })
}

/// For each column, the input that a matching row's value equals.
pub(super) fn fixed(equalities: &[Equality], width: usize) -> Vec<Option<Slot>> {
    let mut fixed = vec![None; width];
    equalities.iter().for_each(|equality| fixed[equality.column] = Some(equality.slot));
    fixed
}

impl Filter {
    /// That each of its inputs converts.
    pub(super) fn conversions(&self, verb: Verb) -> Vec<InputCheck> {
        let rule =
            |&(slot, column): &_| InputCheck { demand: Demand::Converts, slot, column, verb };
        self.inputs.iter().map(rule).collect()
    }
}
