//! Where a producer's records come from.

use super::Binding;
use super::columns::{make_room, typed};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::plan::codes::SCHEMA_MISMATCH;
use crate::plan::findings::all;
use crate::plan::{
    BoundInput, ExportQuery, Input, Operator, Producer, Queries, QuerySource, Receiver,
};
use crate::record::{Field, FieldForm, Format, check_readable};
use crate::sql::bind::{self, Query};
use crate::value::{Conversion, DateForm, Purpose, Settings};

impl Binding<'_> {
    /// A query may widen `fields`.
    pub(super) fn source(
        &mut self,
        producer: &Producer,
        fields: &mut [Field],
    ) -> Option<BoundInput> {
        match &producer.input {
            Input::Files(source) => {
                let readable = check_readable(fields, source.read.format);
                self.findings
                    .ok(readable.map_err(|it| it.or_label(source.span, "read in this format")))?;
                let mut source = Box::new(source.mapped(&self.context.paths));
                source.read.fields = fields.to_vec();
                source.read.settings = producer.operator.session(&self.context.settings).settings;
                Some(BoundInput::Files(source))
            }
            Input::Queries(written) => self.query_source(written, producer, fields),
            Input::Unknown => None,
        }
    }

    fn query_source(
        &mut self,
        written: &Queries,
        producer: &Producer,
        fields: &mut [Field],
    ) -> Option<BoundInput> {
        let (operator, parameters) = (&producer.operator, self.parameters(producer)?);
        let given = parameters.as_ref().map_or(Vec::new(), |import| typed(&import.sent()));
        let session = operator.session(&self.context.settings);
        let Queries { kind, limit: out_limit, span, .. } = *written;
        self.findings.ok(check_forms(fields, operator))?;
        let queries = all(written.queries.iter().map(|(query, _)| {
            let query = self.checked(&session, Some(&given), |checker| checker.query(query))?;
            self.findings.ok(check_width(query, fields, span))
        }))?;
        if !self.has_fixed_widths() {
            for (field, column) in queries.iter().flat_map(|it| it.columns.iter().enumerate()) {
                make_room(&mut fields[field], &column.value_type.data);
            }
        }
        let conversions = queries.iter().map(|query| {
            let pairs = query.columns.iter().zip(&*fields);
            pairs.map(|(from, to)| conversion(from, to, written, &session.settings)).collect()
        });
        let conversions = self.findings.ok(conversions.collect())?;
        let export = written.export.as_ref().map(|export| {
            Box::new(ExportQuery {
                parameters: parameters.map(|import| import.branch),
                continues: export.continues,
                reload_script: export.reload_script.clone(),
            })
        });
        Some(BoundInput::Query(QuerySource { kind, queries, conversions, out_limit, export }))
    }

    /// Whether a field's length decides where the next one starts in a file that is written.
    pub(super) fn has_fixed_widths(&self) -> bool {
        self.flow
            .receivers
            .iter()
            .filter_map(Receiver::file)
            .any(|it| it.write.format == Format::Text)
    }
}

fn check_forms(fields: &[Field], operator: &Operator) -> Result<()> {
    for field in fields {
        let form = match field.form {
            FieldForm::Plain | FieldForm::IntegerDate | FieldForm::ByName => continue,
            FieldForm::VarDate { .. } => "VARDATE",
            FieldForm::FileName | FieldForm::JobId(_) => "METADATA",
        };
        return Err(Diagnostic::unsupported(format!("{form} in the schema of a query"))
            .label(operator.span, format!("its column `{}` is {form}", field.name))
            .help("declare the column VARCHAR, and make its text in the query"));
    }
    Ok(())
}

fn check_width(query: Query, fields: &[Field], span: Span) -> Result<Query> {
    let (given, wanted) = (query.columns.len(), fields.len());
    if given == wanted {
        return Ok(query);
    }
    let message = format!("the query and its schema differ in columns: {given} against {wanted}");
    Err(Diagnostic::error(&SCHEMA_MISMATCH, message)
        .label(span, "this query")
        .help("list the same columns in both, in the same order"))
}

fn conversion(
    column: &bind::Field,
    field: &Field,
    written: &Queries,
    settings: &Settings,
) -> Result<Conversion> {
    let (from, to) = (&column.value_type, &field.value_type);
    let conversion = if !to.data.is_text() || from.data.is_text() {
        Conversion::new(from, to, Purpose::Store, settings)
    } else if written.formatted {
        Conversion::new(from, to, Purpose::Postfix, settings)
    } else {
        Conversion::new(from, to, Purpose::Cast, &whole_years(settings))
    };
    conversion.map(Conversion::unwritten).map_err(|error| {
        let message = format!("the query's column for `{}` does not fit: {error}", field.name);
        Diagnostic::error(&SCHEMA_MISMATCH, message)
            .label(written.span, "this query")
            .help("give the schema's column the type of the query's, or CAST it in the query")
    })
}

/// For a date that becomes text where the script asks for no conversion: YY/MM/DD would lose its
/// century.
pub(super) fn whole_years(settings: &Settings) -> Settings {
    Settings { date_form: DateForm::Ansi, ..settings.clone() }
}
