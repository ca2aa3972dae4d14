//! A value or a failure for each record of a block. A failure counts only when the value is used.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::sync::Arc;

use super::Strictness;
use super::strictness::has_leading_zero;
use crate::sql::Violation;
use crate::sql::bind::{Expression, ExpressionKind, Inputs};
use crate::value::{Alteration, Column, Conversion, Fault, Storage, Texts, Type, Value, display};

#[derive(Clone, Debug)]
pub struct Evaluated {
    pub column: Arc<Column>,
    /// By record, in order.
    pub faults: Vec<(u32, Violation)>,
    /// Likewise. A value that was altered twice is listed for the first time.
    pub alterations: Vec<(u32, Alteration)>,
    /// For each of `alterations`, what the value was before.
    originals: Texts,
}

/// How a value was altered, and what it was before.
pub type Original<'a> = (Alteration, Cow<'a, str>);

impl From<Arc<Column>> for Evaluated {
    fn from(column: Arc<Column>) -> Self {
        Self { column, faults: Vec::new(), alterations: Vec::new(), originals: Texts::default() }
    }
}

impl Evaluated {
    /// Evaluates an expression that reads only `fields`.
    pub fn of(expression: &Expression, fields: &[Evaluated], count: usize) -> Self {
        Self::under(Strictness::default(), expression, fields, count)
    }

    pub(super) fn under(
        strictness: Strictness,
        expression: &Expression,
        fields: &[Evaluated],
        count: usize,
    ) -> Self {
        let mut evaluated = match &expression.kind {
            ExpressionKind::Parameter(index) => fields[*index].clone(),
            ExpressionKind::Convert(operand, conversion) => {
                Self::under(strictness, operand, fields, count).convert(conversion, strictness)
            }
            _ => Self::one_by_one(expression, fields, count, strictness),
        };
        evaluated.refuse_altered(strictness);
        evaluated
    }

    pub fn converted(self, conversion: &Conversion) -> Self {
        self.convert(conversion, Strictness::default())
    }

    fn convert(mut self, conversion: &Conversion, strictness: Strictness) -> Self {
        if conversion.is_identity() {
            return self;
        }
        let mut converted = conversion.apply_column(&self.column);
        let given = std::mem::replace(&mut self.column, Arc::new(converted.column));
        self.add_faults(converted.faults.into_iter().map(|(at, it)| (at, Violation::Value(it))));
        if let Storage::Texts(texts) = given.storage()
            && strictness.looks_for_zeros(conversion)
        {
            let codes = (0..).zip(texts.bytes()).filter(|(_, text)| has_leading_zero(text));
            self.add_faults(codes.map(|(record, _)| (record, Violation::LeadingZero)));
        }
        converted.alterations.retain(|(_, alteration)| strictness.counts(*alteration, conversion));
        self.add_alterations(converted.alterations.into_iter().map(|(record, alteration)| {
            (record, (alteration, as_text(given.get(record as usize), conversion.source_type())))
        }));
        self
    }

    /// A record that has failed already keeps that failure.
    pub(super) fn add_faults(&mut self, faults: impl IntoIterator<Item = (u32, Violation)>) {
        self.faults.extend(faults);
        self.faults.sort_by_key(|(record, _)| *record);
        self.faults.dedup_by_key(|(record, _)| *record);
    }

    /// They come in record order. A value that is altered already keeps that original.
    pub fn add_alterations<'a>(&mut self, later: impl IntoIterator<Item = (u32, Original<'a>)>) {
        let (alterations, originals) =
            (std::mem::take(&mut self.alterations), std::mem::take(&mut self.originals));
        let mut earlier = alterations.into_iter().enumerate().peekable();
        let mut push = |altered: (u32, Alteration), original: &str| {
            if self.alterations.last().is_none_or(|(last, _)| *last != altered.0) {
                self.alterations.push(altered);
                self.originals.push(original);
            }
        };
        for (record, (alteration, original)) in later {
            while let Some((index, altered)) = earlier.next_if(|(_, (own, _))| *own <= record) {
                push(altered, originals.get(index));
            }
            push((record, alteration), &original);
        }
        earlier.for_each(|(index, altered)| push(altered, originals.get(index)));
    }

    pub(super) fn refuse_altered(&mut self, strictness: Strictness) {
        if strictness.rejects_altered {
            let altered = std::mem::take(&mut self.alterations).into_iter();
            self.originals = Texts::default();
            self.add_faults(altered.map(|(record, how)| (record, Violation::Altered(how))));
        }
    }

    fn one_by_one(
        expression: &Expression,
        fields: &[Evaluated],
        count: usize,
        strictness: Strictness,
    ) -> Self {
        let mut column = Column::new(&expression.value_type.data);
        let (mut faults, mut alterations) = (Vec::new(), Vec::new());
        for record in 0..count as u32 {
            match evaluate(expression, fields, record, strictness, |_| Value::Null) {
                Ok((value, original)) => {
                    column.push(&value);
                    alterations.extend(original.map(|original| (record, original)));
                }
                Err((cause, _)) => {
                    column.push(&Value::Null);
                    faults.push((record, cause));
                }
            }
        }
        let mut evaluated = Self { faults, ..Arc::new(column).into() };
        evaluated.add_alterations(alterations);
        evaluated
    }

    #[inline]
    pub fn get(&self, record: u32) -> Value<'_> {
        self.column.get(record as usize)
    }

    #[inline]
    pub fn fault(&self, record: u32) -> Option<Violation> {
        find(&self.faults, record).map(|index| self.faults[index].1)
    }

    #[inline]
    pub(super) fn original(&self, record: u32) -> Option<Original<'_>> {
        let index = find(&self.alterations, record)?;
        Some((self.alterations[index].1, self.originals.get(index).into()))
    }

    /// In record order.
    pub(super) fn originals(&self) -> impl Iterator<Item = (u32, Original<'_>)> {
        let each = self.alterations.iter().enumerate();
        each.map(|(index, (record, how))| (*record, (*how, self.originals.get(index).into())))
    }
}

#[inline]
fn find<T>(sorted: &[(u32, T)], record: u32) -> Option<usize> {
    sorted.binary_search_by_key(&record, |(at, _)| *at).ok()
}

/// A value as people are shown it.
pub fn as_text<'a>(value: Value<'a>, value_type: &Type) -> Cow<'a, str> {
    match value {
        Value::Text(text) => text,
        other => display(&other, value_type).into(),
    }
}

/// A failure, and the field that had failed before, if that is its cause.
pub(super) type Failed = (Violation, Option<usize>);

/// The value of an expression for one record and one row.
pub(super) fn evaluate<'a>(
    expression: &'a Expression,
    fields: &'a [Evaluated],
    record: u32,
    strictness: Strictness,
    column: impl Fn(usize) -> Value<'a>,
) -> Result<(Value<'a>, Option<Original<'a>>), Failed> {
    let (failed, original) = (Cell::new(None), RefCell::new(None));
    let mut scope = Scope { fields, record, strictness, column, failed, original };
    let value = expression.evaluate(&mut scope);
    match (scope.failed.get(), value) {
        (Some(failed), _) => Err(failed),
        (None, Err(fault)) => Err((Violation::Value(fault), None)),
        (None, Ok(value)) => Ok((value, scope.original.into_inner())),
    }
}

/// Of failures and of alterations, it keeps the first.
struct Scope<'a, Columns> {
    fields: &'a [Evaluated],
    record: u32,
    strictness: Strictness,
    column: Columns,
    failed: Cell<Option<Failed>>,
    original: RefCell<Option<Original<'a>>>,
}

impl<'a, Columns> Scope<'a, Columns> {
    fn fail(&self, cause: Violation, field: Option<usize>) {
        self.failed.set(self.failed.get().or(Some((cause, field))));
    }

    fn note(&self, original: Original<'a>, field: Option<usize>) {
        match self.strictness.refusal(original.0) {
            Some(cause) => self.fail(cause, field),
            None => _ = self.original.borrow_mut().get_or_insert(original),
        }
    }
}

impl<'a, Columns: Fn(usize) -> Value<'a>> Inputs<'a> for Scope<'a, Columns> {
    fn parameter(&self, index: usize) -> Value<'a> {
        let field = &self.fields[index];
        if let Some(cause) = field.fault(self.record) {
            self.fail(cause, Some(index));
        }
        if let Some(original) = field.original(self.record) {
            self.note(original, Some(index));
        }
        field.get(self.record)
    }

    fn column(&self, index: usize) -> Value<'a> {
        (self.column)(index)
    }

    fn convert(&mut self, conversion: &Conversion, given: Value<'a>) -> Result<Value<'a>, Fault> {
        let (value, alteration) = conversion.apply(given.clone())?;
        if self.strictness.looks_for_zeros(conversion)
            && given.as_text().is_some_and(|text| has_leading_zero(text.as_bytes()))
        {
            self.fail(Violation::LeadingZero, None);
        }
        if let Some(alteration) = alteration.filter(|it| self.strictness.counts(*it, conversion)) {
            self.note((alteration, as_text(given, conversion.source_type())), None);
        }
        Ok(value)
    }
}
