//! Keys such as `TRIM(code)`, which a WHERE compares with a value of the record.
//!
//! Each becomes one more column of the shape, so that rows are found by its hash. Otherwise every
//! record would be tested against every row.

use std::borrow::Cow;

use super::evaluated::evaluate;
use super::shape::columns_read;
use super::{Shape, Strictness};
use crate::sql::bind::{Comparison, Expression, ExpressionKind};
use crate::value::{Column, Operator, TextRule, Type, Value};

impl Shape {
    /// Adds the keys that `condition` compares, unless it names an index that finds the rows.
    pub(super) fn add_computed_keys(&mut self, condition: &Expression) {
        let sides: Vec<_> = condition.conjuncts().iter().filter_map(equality_sides).collect();
        let is_named = |column: &usize| {
            sides.iter().any(|(side, _, rule)| self.column_for(side, *rule) == Some(*column))
        };
        let unique = self.indexes.iter().filter(|it| it.unique.is_some()).map(|it| &it.columns);
        let is_covered = |columns: &Vec<usize>| !columns.is_empty() && columns.iter().all(is_named);
        if unique.chain([&self.table.primary_index]).any(is_covered) {
            return;
        }
        for (side, _, rule) in sides {
            if self.column_for(side, rule).is_none() && self.can_compute(side) {
                let column = self.add_column(Type { rule, ..side.value_type.clone() });
                columns_read(side).into_iter().for_each(|source| self.needed[source] = true);
                self.computed_keys.push((column, side.clone()));
            }
        }
    }

    /// The column whose index finds the rows in which `side` equals a value under `rule`.
    pub(super) fn column_for(&self, side: &Expression, rule: TextRule) -> Option<usize> {
        // An index folds by its column's rule, so it cannot serve a looser one.
        let serves = |column: &usize| {
            !self.types[*column].data.is_text() || rule >= self.types[*column].rule
        };
        let stored = match side.kind {
            ExpressionKind::Column { index, .. } => Some(index),
            _ => None,
        };
        let computed = self.computed_keys.iter().filter(|(_, key)| key == side);
        stored.into_iter().chain(computed.map(|(column, _)| *column)).find(serves)
    }

    /// A row whose key fails would refuse every record, which no index can tell.
    fn can_compute(&self, key: &Expression) -> bool {
        !key.any(|kind| match kind {
            ExpressionKind::Column { index, .. } => {
                self.table.columns[*index].foreign_type.is_some()
            }
            ExpressionKind::Convert(_, conversion) => !conversion.never_fails(),
            ExpressionKind::Call(operation, operands)
                if operation.operator() == Operator::Substring =>
            {
                operands.get(2).is_some_and(|length| length.whole_number().is_none())
            }
            ExpressionKind::Call(operation, _) => !operation.never_fails(),
            ExpressionKind::Parameter(_) => true,
            _ => false,
        })
    }

    pub(super) fn computed_key(&self, column: usize) -> Option<&Expression> {
        self.computed_keys.iter().find(|(own, _)| *own == column).map(|(_, key)| key)
    }

    /// The columns that DuckDB must supply for `columns`, each once.
    pub fn sources(&self, columns: &[usize]) -> Vec<usize> {
        let mut sources = Vec::new();
        for column in columns {
            for source in self.computed_key(*column).map_or(vec![*column], columns_read) {
                if !sources.contains(&source) {
                    sources.push(source);
                }
            }
        }
        sources
    }
}

/// Of an equality, the side that reads the row, the side that does not, and their rule.
pub(super) fn equality_sides(
    conjunct: &Expression,
) -> Option<(&Expression, &Expression, TextRule)> {
    let ExpressionKind::Compare { operator: Comparison::Equal, left, right, rule } = &conjunct.kind
    else {
        return None;
    };
    match (left.reads_column(), right.reads_column()) {
        (true, false) => Some((left, right, *rule)),
        (false, true) => Some((right, left, *rule)),
        _ => None,
    }
}

/// The value of `key` in each row of `values`, which holds the shape's columns `columns`.
pub(super) fn compute<'a>(
    key: &Expression,
    columns: &[usize],
    values: &'a [Column],
) -> Cow<'a, Column> {
    let source = |column: usize| columns.iter().position(|it| *it == column).map(|at| &values[at]);
    if let ExpressionKind::Column { index, .. } = key.kind
        && let Some(values) = source(index)
    {
        return Cow::Borrowed(values);
    }
    let mut computed = Column::new(&key.value_type.data);
    for row in 0..values.first().map_or(0, Column::len) {
        let cell = |column| source(column).map_or(Value::Null, |values| values.get(row));
        computed.push(
            &evaluate(key, &[], 0, Strictness::default(), cell)
                .map_or(Value::Null, |(value, _)| value),
        );
    }
    Cow::Owned(computed)
}
