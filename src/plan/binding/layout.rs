//! A file that a utility reads by a layout.

use super::Binding;
use super::columns::typed;
use super::select::case_specific;
use crate::plan::findings::all;
use crate::plan::{
    BoundInput, Branch, FieldNames, Input, Layout, LayoutEntry, LayoutField, Producer, Schema,
};
use crate::record::{Field, FieldForm, Format};
use crate::sql::bind::{self, Expression, ExpressionKind, SessionState};
use crate::sql::syntax::ast::Name;
use crate::value::{DataType, Type, Value};

pub(super) struct Import {
    /// It has an item for each of `fields`.
    pub branch: Branch,
    pub fields: Vec<Field>,
    fillers: Vec<bool>,
}

impl Import {
    /// Its fields as a statement sees them, with no names for the fillers.
    pub fn sent(&self) -> Vec<Field> {
        let mut fields = self.fields.clone();
        fields
            .iter_mut()
            .zip(&self.fillers)
            .filter(|(_, it)| **it)
            .for_each(|(it, _)| it.name.clear());
        fields
    }
}

/// Whether it lies in a record as plain characters, and nothing else.
fn is_characters(field: &Field) -> bool {
    let data = &field.value_type.data;
    matches!(data, DataType::Char { .. } | DataType::Interval(_))
        || data.is_moment() && field.form == FieldForm::Plain
}

impl Binding<'_> {
    pub(super) fn import(&mut self, producer: &Producer) -> Option<Import> {
        let Schema::Layout(layout) = &producer.schema else { return None };
        let entries = self.layout_fields(layout, producer.files()?.read.format)?;
        let (mut stored, starts): (Vec<_>, Vec<_>) =
            entries.iter().filter_map(|entry| entry.stored.clone()).unzip();
        let mut source = self.source(producer, &mut stored);
        if let Some(BoundInput::Files(files)) = &mut source {
            let read = &mut files.read;
            read.starts = starts;
            if read.format == Format::BinaryLines
                && !read.indicators
                && stored.iter().all(is_characters)
            {
                read.format = Format::Text;
            }
        }
        let (own, session) = (typed(&stored), producer.operator.session(&self.context.settings));
        let mut places = 0..;
        let items = all(entries.iter().map(|entry| {
            let place = entry.stored.as_ref().and_then(|_| places.next());
            self.item(entry, place, &own, &session)
        }))?;
        let field = |(entry, item): (&LayoutField, &Expression)| {
            Field::new(&entry.name.text, item.value_type.clone())
        };
        Some(Import {
            fields: entries.iter().zip(&items).map(field).collect(),
            fillers: entries.iter().map(|entry| entry.is_filler).collect(),
            branch: Branch {
                operator: producer.operator.name.clone(),
                instances: 1,
                source: source?,
                fields: own,
                filter: None,
                items,
                span: producer.span,
            },
        })
    }

    /// The records for which a producer's query runs, if it has any.
    pub(super) fn parameters(&mut self, producer: &Producer) -> Option<Option<Import>> {
        let Input::Queries(queries) = &producer.input else { return Some(None) };
        match queries.export.as_ref().and_then(|export| export.parameters.as_ref()) {
            Some(parameters) => self.import(parameters).map(Some),
            None => Some(None),
        }
    }

    fn layout_fields(&mut self, layout: &Layout, format: Format) -> Option<Vec<LayoutField>> {
        let written = FieldNames::new(layout.fields().map(|field| field.name.text.as_str()));
        let mut fields = Vec::new();
        for entry in &layout.entries {
            match entry {
                LayoutEntry::Field(field) => fields.push(LayoutField::clone(field)),
                LayoutEntry::Table(table) => {
                    let columns = self.findings.ok(self.table_columns(table))?.into_iter();
                    fields.extend(columns.filter(|column| !written.has(&column.name)).map(
                        |column| {
                            let name = Name { text: column.name.clone(), span: table.span };
                            let field = self.generated_field(column, format == Format::Delimited);
                            LayoutField::stored(name, field, None)
                        },
                    ));
                }
            }
        }
        Some(fields)
    }

    /// `place` is that of the field among those that the record holds.
    fn item(
        &mut self,
        entry: &LayoutField,
        place: Option<usize>,
        stored: &[bind::Field],
        session: &SessionState,
    ) -> Option<Expression> {
        let value = match &entry.value {
            Some(formula) => {
                let value = bind::field_expression(&formula.sql, &case_specific(stored), session);
                let value = if formula.partial { value.ok() } else { self.findings.ok(value) }?;
                // In SQL it compares as any other field does.
                Expression { value_type: Type::from(value.value_type.data.clone()), ..value }
            }
            None => Expression::new(
                ExpressionKind::Parameter(place?),
                stored[place?].value_type.clone(),
            ),
        };
        let Some(condition) = &entry.null_if else { return Some(value) };
        let value_type = value.value_type.clone();
        let null = Expression::new(ExpressionKind::Literal(Value::Null), value_type.clone());
        let branches = vec![(self.condition(condition, stored, session)?, null)];
        Some(Expression::new(
            ExpressionKind::Case { branches, otherwise: Box::new(value) },
            value_type,
        ))
    }
}
