//! The fields of a schema that comes from a table or a query.

use super::Binding;
use crate::diagnostic::Result;
use crate::plan::{Named, Producer, Schema};
use crate::record::{Field, FieldForm};
use crate::sql::bind::{self, SessionState};
use crate::sql::syntax::ast::Query;
use crate::value::{DataType, DateForm};

impl Binding<'_> {
    pub(super) fn producer_fields(&mut self, producer: &Producer) -> Option<Vec<Field>> {
        let operator = &producer.operator;
        let session = operator.session(&self.context.settings);
        let (columns, delimited) = match &producer.schema {
            Schema::Written(fields) => return Some(fields.to_vec()),
            Schema::Layout(_) | Schema::Unknown => return None,
            Schema::Table { table, delimited } => (self.table_columns(table), *delimited),
            Schema::Query { query, database, delimited } => {
                let session = SessionState { default_database: database.clone(), ..session };
                let bound = match self.parameters(producer)? {
                    Some(import) => {
                        Ok(self.checked(&session, Some(&typed(&import.sent())), |it| {
                            it.query(query)
                        })?)
                    }
                    None => bind::query(query, self.catalog, &session),
                };
                (bound.map(|query| query.columns), *delimited)
            }
        };
        let columns = self.findings.ok(columns)?;
        let field = |column: bind::Field| {
            // A server sends each character in the most bytes that its column's set can need.
            let most = producer.character_set.map_or(1, |set| set.bytes_per_character());
            let bytes_per_character = if column.value_type.latin { most.min(2) } else { most };
            Field { bytes_per_character, ..self.generated_field(column, delimited) }
        };
        Some(columns.into_iter().map(field).collect())
    }

    /// Of a table or a view.
    pub(super) fn table_columns(&self, table: &Named) -> Result<Vec<bind::Field>> {
        let query = Query::all_of(table.written());
        Ok(bind::query(&query, self.catalog, &SessionState::default())?.columns)
    }

    /// A record holds a column's values, and none of its FORMAT or its rules for text.
    pub(super) fn generated_field(&self, column: bind::Field, as_text: bool) -> Field {
        let data = column.value_type.data;
        // Bytes stay bytes, which a delimited file holds as hexadecimal digits.
        let data = if as_text && !data.is_bytes() { DataType::TEXT } else { data };
        let integer_date = data == DataType::Date && !self.dates_are_ansi();
        let form = if integer_date { FieldForm::IntegerDate } else { FieldForm::Plain };
        Field { form, ..Field::new(column.name, data.into()) }
    }

    fn dates_are_ansi(&self) -> bool {
        let producers = self.flow.producers.iter().map(|producer| &producer.operator);
        let mut operators = producers.chain(self.flow.receivers.iter().map(|it| &it.operator));
        operators.any(|operator| operator.date_form == Some(DateForm::Ansi))
    }
}

pub(super) fn typed(fields: &[Field]) -> Vec<bind::Field> {
    let typed =
        |it: &Field| bind::Field { name: it.name.clone(), value_type: it.value_type.clone() };
    fields.iter().map(typed).collect()
}

/// A VARCHAR grows to hold every value of type `values`, since nothing is gained by cutting them.
pub(super) fn make_room(field: &mut Field, values: &DataType) {
    if let DataType::VarChar { length } = &mut field.value_type.data {
        let needed = if values.is_text() { values.length() } else { None };
        *length = length.zip(needed).map(|(length, needed)| length.max(needed));
    }
}
