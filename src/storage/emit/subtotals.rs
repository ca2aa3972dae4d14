//! A GROUP BY on text, in two steps: by each spelling, and then by the spellings that are equal.
//!
//! Folding a text and finding a group's least spelling take longer than all the rest. This way they
//! are done once for each spelling, and not for each row.

use super::aggregate::quotient;
use super::emitter::{Emitter, list};
use super::query::{key_in, select};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::{Aggregate, AggregateFunction, Query};

/// The first step. Its keys keep their places, and its aggregates follow them.
pub(super) struct Subtotals {
    keys: usize,
    columns: Vec<String>,
}

impl Subtotals {
    /// None if no key is folded, or if an aggregate does not follow exactly from those of parts.
    pub(super) fn of(input: &Query, aggregates: &[Aggregate], keys: usize) -> Option<Self> {
        let column = |index: usize| format!("i.c{index}");
        let data = |index: usize| &input.columns[index].value_type.data;
        let is_folded = |index: usize| key_in("i", input, index) != column(index);
        let combines = |it: &Aggregate| match (it.function, &it.arguments[..]) {
            _ if it.distinct => false,
            (AggregateFunction::Count | AggregateFunction::Grouping, _) => true,
            (AggregateFunction::Minimum | AggregateFunction::Maximum, &[of]) => !is_folded(of),
            (AggregateFunction::Sum, &[of]) => data(of).digits().is_some(),
            (AggregateFunction::Average, &[of]) => quotient("", "", data(of)).is_some(),
            _ => false,
        };
        let folds_text = (0..keys).any(|index| data(index).is_text() && is_folded(index));
        (folds_text && aggregates.iter().all(combines))
            .then(|| Self { keys, columns: (0..keys).map(column).collect() })
    }

    /// What the second step calls this aggregate of the first.
    fn add(&mut self, function: &str, argument: &str) -> String {
        self.columns.push(format!("{function}({argument})"));
        format!("i.c{}", self.columns.len() - 1)
    }

    pub(super) fn query(self, input: &str) -> String {
        let keys = list(self.columns[..self.keys].iter().cloned());
        select(self.columns, &format!(" FROM ({input}) AS i GROUP BY {keys}"))
    }
}

impl Emitter<'_> {
    /// An aggregate in the second step.
    pub(super) fn combined(
        &mut self,
        aggregate: &Aggregate,
        input: &Query,
        subtotals: &mut Subtotals,
    ) -> Result<String> {
        let count = |counts: String| format!("CAST(sum({counts}) AS BIGINT)");
        let Some(&first) = aggregate.arguments.first() else {
            return Ok(count(subtotals.add("count", "*")));
        };
        let (values, data) = (format!("i.c{first}"), &input.columns[first].value_type.data);
        let mut part = |function: &str| subtotals.add(function, &values);
        Ok(match aggregate.function {
            AggregateFunction::Minimum => format!("min({})", part("min")),
            AggregateFunction::Maximum => format!("max({})", part("max")),
            AggregateFunction::Sum => self.total(|of| format!("sum({of})"), &part("sum"), data)?,
            AggregateFunction::Average => {
                let [sum, count] = ["sum", "count"].map(|it| format!("sum({})", part(it)));
                quotient(&sum, &count, data)
                    .ok_or_else(|| Diagnostic::internal("an average has no subtotals"))?
            }
            _ => count(part("count")),
        })
    }
}
