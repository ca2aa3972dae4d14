//! The producers' SELECTs, and the one list of fields that they all deliver.

use super::Binding;
use super::columns::{make_room, typed};
use super::source::whole_years;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::codes::SCHEMA_MISMATCH;
use crate::plan::fields::FieldNames;
use crate::plan::findings::all;
use crate::plan::{BoundInput, Branch, Formula, Item, Producer, Receiver};
use crate::record::{Field, FieldForm};
use crate::sql::bind::{self, Expression, ExpressionKind, SessionState};
use crate::sql::syntax::ast;
use crate::value::{Conversion, DataType, Purpose, TextRule, Type, common_type};

/// A branch whose items do not yet have the types that the branches share.
struct Selection<'a> {
    producer: &'a Producer,
    session: SessionState,
    /// None if it could not be bound, which leaves the rest worth checking.
    source: Option<BoundInput>,
    fields: Vec<bind::Field>,
    filter: Option<Expression>,
    columns: Vec<(Field, Expression)>,
}

impl<'a> Binding<'a> {
    /// The fields may be known even if the branches are not.
    pub(super) fn branches(&mut self) -> Option<(Option<Vec<Branch>>, Vec<Field>)> {
        let flow = self.flow;
        let selections = all(flow.producers.iter().map(|producer| self.selection(producer)))?;
        let (first, others) = selections.split_first()?;
        let mut fields: Vec<_> = first.columns.iter().map(|(field, _)| field.clone()).collect();
        let mut typed_yet: Vec<_> = first.columns.iter().map(|(_, it)| !it.is_null()).collect();
        for other in others {
            self.findings.ok(unite(&mut fields, &mut typed_yet, first, other))?;
        }
        if let [writer] = &flow.receivers[..]
            && writer.load().is_none()
        {
            self.adopt_schema(writer, &mut fields);
        }
        let branches = all(selections.into_iter().map(|it| self.branch(it, &fields)));
        Some((branches, fields))
    }

    fn selection(&mut self, producer: &'a Producer) -> Option<Selection<'a>> {
        let mut schema = self.producer_fields(producer)?;
        let source = self.source(producer, &mut schema);
        let session = producer.operator.session(&self.context.settings);
        let fields = typed(&schema);
        let filter = producer.condition.as_ref().map(|it| self.condition(it, &fields, &session));
        let columns = match producer.items[..] {
            [] => Some((0..schema.len()).map(|index| copied(&schema, index)).collect()),
            _ => {
                let seen = case_specific(&fields);
                let names = FieldNames::new(fields.iter().map(|field| field.name.as_str()));
                let uses = producer.items.iter().flat_map(|item| item.value.fields());
                self.check_names(&names, uses)?;
                all(producer.items.iter().map(|item| self.column(item, &schema, &seen, &session)))
            }
        };
        let source = source.filter(|_| !matches!(filter, Some(None)));
        Some(Selection {
            producer,
            session,
            source,
            fields,
            filter: filter.flatten(),
            columns: columns?,
        })
    }

    /// A condition of WHERE or CASE.
    pub(super) fn condition(
        &mut self,
        written: &Formula,
        fields: &[bind::Field],
        session: &SessionState,
    ) -> Option<Expression> {
        let names = FieldNames::new(fields.iter().map(|field| field.name.as_str()));
        self.check_names(&names, written.fields())?;
        let bound = bind::field_condition(&written.sql, &case_specific(fields), session);
        let bound = bound.map_err(in_script);
        if written.partial { bound.ok() } else { self.findings.ok(bound) }
    }

    pub(super) fn check_names<'n>(
        &mut self,
        names: &FieldNames,
        uses: impl IntoIterator<Item = &'n ast::Name>,
    ) -> Option<()> {
        let errors = names.check(uses);
        let known = errors.is_empty();
        self.findings.extend(errors);
        known.then_some(())
    }

    fn column(
        &mut self,
        item: &Item,
        schema: &[Field],
        seen: &[bind::Field],
        session: &SessionState,
    ) -> Option<(Field, Expression)> {
        let value = bind::field_expression(&item.value.sql, seen, session).map_err(in_script);
        let value = if item.value.partial { value.ok() } else { self.findings.ok(value) }?;
        let name = item.name.text.clone();
        if let ExpressionKind::Parameter(index) = value.kind {
            let (field, value) = copied(schema, index);
            return Some((Field { name, ..field }, value));
        }
        let data = &value.value_type.data;
        let own = schema.iter().find(|field| field.name.eq_ignore_ascii_case(&name));
        // Text stays text, so that its consumer reads it by the FORMAT of the column that it fills.
        let keeps_text =
            |it: &&Field| value.is_null() || !data.is_text() || it.value_type.data.is_text();
        let declared = own.or(item.declared.as_ref()).filter(keeps_text);
        let mut field = declared.map_or_else(|| Field::new("", data.clone().into()), delivered);
        if !value.is_null() && !self.has_fixed_widths() {
            make_room(&mut field, data);
        }
        Some((Field { name, ..field }, value))
    }

    /// A lone writer's own schema lays out its file.
    fn adopt_schema(&self, writer: &Receiver, fields: &mut [Field]) {
        let own = writer.schema.as_ref().and_then(|schema| schema.written());
        let Some(own) = own.filter(|own| own.len() == fields.len()) else { return };
        // A SELECT that reorders the schema's columns does not mean to rename them.
        let names = FieldNames::new(own.iter().map(|field| field.name.as_str()));
        let moved = |(field, own): (&Field, &Field)| {
            !field.name.eq_ignore_ascii_case(&own.name) && names.has(&field.name)
        };
        if fields.iter().zip(own).any(moved) {
            return;
        }
        for (field, own) in fields.iter_mut().zip(own) {
            let values = std::mem::replace(field, delivered(own)).value_type.data;
            if !self.has_fixed_widths() {
                make_room(field, &values);
            }
        }
    }

    fn branch(&mut self, selection: Selection, shared: &[Field]) -> Option<Branch> {
        let Selection { producer, session, source, fields, filter, columns } = selection;
        let items = columns.into_iter().zip(shared).map(|((_, value), field)| {
            let label = format!("in the column `{}` of this", field.name);
            fitted(value, field, &session).map_err(|error| error.or_label(producer.span, label))
        });
        let items = self.findings.ok(items.collect())?;
        let (operator, instances) = (producer.operator.name.clone(), producer.operator.instances);
        Some(Branch {
            operator,
            instances,
            source: source?,
            fields,
            filter,
            items,
            span: producer.span,
        })
    }
}

/// The script's own comparisons heed case, unlike those of SQL.
pub(super) fn case_specific(fields: &[bind::Field]) -> Vec<bind::Field> {
    let mut fields = fields.to_vec();
    let texts = fields.iter_mut().filter(|field| field.value_type.data.is_text());
    texts.for_each(|field| field.value_type.rule = TextRule::CaseSpecific);
    fields
}

fn copied(schema: &[Field], index: usize) -> (Field, Expression) {
    let field = &schema[index];
    (delivered(field), Expression::new(ExpressionKind::Parameter(index), field.value_type.clone()))
}

/// Once it is read, a VARDATE or METADATA field is plain text.
fn delivered(field: &Field) -> Field {
    match field.form {
        FieldForm::Plain | FieldForm::IntegerDate | FieldForm::ByName => field.clone(),
        _ => Field { form: FieldForm::Plain, ..field.clone() },
    }
}

/// Widens `fields` to hold `other`'s values too. A column of NULLs has no say in the type.
fn unite(
    fields: &mut [Field],
    typed_yet: &mut [bool],
    first: &Selection,
    other: &Selection,
) -> Result<()> {
    if other.columns.len() != fields.len() {
        let other = (other.producer, other.columns.len());
        return Err(unequal_branches((first.producer, fields.len()), other));
    }
    for ((field, typed), (column, value)) in fields.iter_mut().zip(typed_yet).zip(&other.columns) {
        if value.is_null() || column.value_type == field.value_type {
            *typed |= !value.is_null();
        } else if std::mem::replace(typed, true) {
            let label = format!("its column `{}` differs from the first branch's", column.name);
            let common = shared_type(&field.value_type, &column.value_type);
            let common = common.map_err(|error| error.or_label(other.producer.span, label))?;
            if common != field.value_type.data {
                (field.value_type, field.form) = (common.into(), FieldForm::Plain);
            }
        } else {
            *field = Field { name: field.name.clone(), ..column.clone() };
        }
    }
    Ok(())
}

/// Text wins, since only its consumer knows how to read it.
fn shared_type(first: &Type, second: &Type) -> Result<DataType> {
    if first.data.is_text() != second.data.is_text() {
        return Ok(DataType::TEXT);
    }
    Ok(common_type(&[first.clone(), second.clone()])?.data)
}

fn fitted(value: Expression, field: &Field, session: &SessionState) -> Result<Expression> {
    let (from, to) = (&value.value_type, &field.value_type);
    if from == to {
        Ok(value)
    } else if value.is_null() || from.data.is_text() || !to.data.is_text() {
        bind::field_value(value, to, session)
    } else {
        let conversion = Conversion::new(from, to, Purpose::Cast, &whole_years(&session.settings))?;
        Ok(Expression::new(
            ExpressionKind::Convert(Box::new(value), conversion.unwritten()),
            to.clone(),
        ))
    }
}

/// Each producer comes with the number of columns that it delivers.
pub fn unequal_branches(first: (&Producer, usize), other: (&Producer, usize)) -> Diagnostic {
    Diagnostic::error(
        &SCHEMA_MISMATCH,
        "the branches of UNION ALL differ in their number of columns",
    )
    .label(other.0.operator.span, format!("this one delivers {}", other.1))
    .label(first.0.operator.span, format!("the first delivers {}", first.1))
    .help("select the same columns in each, with `NULL AS name` for one that a branch lacks")
}

/// TPT evaluates these expressions itself, so their mistakes are the script's and not the database's.
fn in_script(mistake: Diagnostic) -> Diagnostic {
    Diagnostic { database_code: None, ..mistake }
}
