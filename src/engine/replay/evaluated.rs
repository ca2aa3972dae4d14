//! A value or a failure for each record of a block. A failure counts only when the value is used.

use std::cell::Cell;
use std::sync::Arc;

use crate::sql::Violation;
use crate::sql::bind::{Expression, ExpressionKind, Inputs};
use crate::value::{Alteration, Column, Conversion, Value};

#[derive(Clone, Debug)]
pub struct Evaluated {
    /// NULL where the value failed.
    pub column: Arc<Column>,
    /// By record, in order.
    pub faults: Vec<(u32, Violation)>,
    pub alterations: Vec<(u32, Alteration)>,
}

impl From<Arc<Column>> for Evaluated {
    fn from(column: Arc<Column>) -> Self {
        Self { column, faults: Vec::new(), alterations: Vec::new() }
    }
}

impl Evaluated {
    /// Evaluates an expression that reads only `fields`.
    pub fn of(expression: &Expression, fields: &[Evaluated], count: usize) -> Self {
        match &expression.kind {
            ExpressionKind::Parameter(index) => fields[*index].clone(),
            ExpressionKind::Convert(operand, conversion) => {
                Self::of(operand, fields, count).converted(conversion)
            }
            _ => Self::one_by_one(expression, fields, count),
        }
    }

    pub fn converted(self, conversion: &Conversion) -> Self {
        if conversion.is_identity() {
            return self;
        }
        let converted = conversion.apply_column(&self.column);
        let faults = converted.faults.into_iter().map(|(at, fault)| (at, Violation::Value(fault)));
        self.followed_by(converted.column, faults, converted.alterations)
    }

    /// The result of a further step, which keeps the failures and alterations of this one.
    pub fn followed_by(
        mut self,
        column: Column,
        faults: impl IntoIterator<Item = (u32, Violation)>,
        alterations: Vec<(u32, Alteration)>,
    ) -> Self {
        self.faults.extend(faults);
        self.faults.sort_by_key(|(record, _)| *record);
        self.faults.dedup_by_key(|(record, _)| *record);
        self.alterations.extend(alterations);
        self.alterations.sort_by_key(|(record, _)| *record);
        self.alterations.dedup_by_key(|(record, _)| *record);
        Self { column: Arc::new(column), ..self }
    }

    fn one_by_one(expression: &Expression, fields: &[Evaluated], count: usize) -> Self {
        let mut column = Column::new(&expression.value_type.data);
        let (mut faults, mut alterations) = (Vec::new(), Vec::new());
        for record in 0..count as u32 {
            match evaluate(expression, fields, record, |_| Value::Null) {
                Ok((value, alteration)) => {
                    column.push(&value);
                    alterations.extend(alteration.map(|alteration| (record, alteration)));
                }
                Err((cause, _)) => {
                    column.push(&Value::Null);
                    faults.push((record, cause));
                }
            }
        }
        Self { column: Arc::new(column), faults, alterations }
    }

    #[inline]
    pub fn get(&self, record: u32) -> Value<'_> {
        self.column.get(record as usize)
    }

    #[inline]
    pub fn fault(&self, record: u32) -> Option<Violation> {
        find(&self.faults, record)
    }

    #[inline]
    pub fn alteration(&self, record: u32) -> Option<Alteration> {
        find(&self.alterations, record)
    }
}

#[inline]
fn find<T: Copy>(sorted: &[(u32, T)], record: u32) -> Option<T> {
    sorted.binary_search_by_key(&record, |(at, _)| *at).ok().map(|found| sorted[found].1)
}

/// A failure, and the field that had failed before, if that is its cause.
pub(super) type Failed = (Violation, Option<usize>);

/// The value of an expression for one record and one row.
pub(super) fn evaluate<'a>(
    expression: &'a Expression,
    fields: &'a [Evaluated],
    record: u32,
    column: impl Fn(usize) -> Value<'a>,
) -> Result<(Value<'a>, Option<Alteration>), Failed> {
    let mut scope =
        Scope { fields, record, column, failed: Cell::new(None), alteration: Cell::new(None) };
    let value = expression.evaluate(&mut scope);
    match (scope.failed.get(), value) {
        (Some(failed), _) => Err(failed),
        (None, Err(fault)) => Err((Violation::Value(fault), None)),
        (None, Ok(value)) => Ok((value, scope.alteration.get())),
    }
}

struct Scope<'a, Columns> {
    fields: &'a [Evaluated],
    record: u32,
    column: Columns,
    failed: Cell<Option<Failed>>,
    alteration: Cell<Option<Alteration>>,
}

impl<'a, Columns: Fn(usize) -> Value<'a>> Inputs<'a> for Scope<'a, Columns> {
    fn parameter(&self, index: usize) -> Value<'a> {
        let field = &self.fields[index];
        if let Some(cause) = field.fault(self.record) {
            self.failed.set(self.failed.get().or(Some((cause, Some(index)))));
        }
        self.alteration.set(self.alteration.get().or(field.alteration(self.record)));
        field.get(self.record)
    }

    fn column(&self, index: usize) -> Value<'a> {
        (self.column)(index)
    }

    fn altered(&mut self, alteration: Alteration) {
        self.alteration.set(self.alteration.get().or(Some(alteration)));
    }
}
