//! Where a producer's records come from.

use std::num::NonZeroU64;

use super::columns::{in_report_mode, make_room};
use super::{Binding, names_file};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::language::tpt::operator::OperatorType;
use crate::plan::codes::SCHEMA_MISMATCH;
use crate::plan::file::file_source;
use crate::plan::report::all;
use crate::plan::{Operator, Producer, QueryKind, QuerySource, Source};
use crate::record::{Field, FieldForm};
use crate::sql::bind::{self, Query};
use crate::value::{Conversion, DateForm, Purpose, Settings};

impl Binding<'_> {
    /// A query may widen `fields`.
    pub(super) fn source(&mut self, producer: &Producer, fields: &mut [Field]) -> Option<Source> {
        let attributes = &producer.operator.attributes;
        match attributes.operator_type {
            OperatorType::Reader if names_file(attributes) => {
                let settings = producer.operator.session(&self.environment.settings).settings;
                let source = file_source(attributes, fields, self.environment.encoding, &settings);
                self.report.ok(source).map(|source| Source::Files(Box::new(source)))
            }
            OperatorType::Export => self.query_source(QueryKind::Export, producer, fields),
            OperatorType::Selector => self.query_source(QueryKind::Selector, producer, fields),
            _ => None,
        }
    }

    fn query_source(
        &mut self,
        kind: QueryKind,
        producer: &Producer,
        fields: &mut [Field],
    ) -> Option<Source> {
        let operator = &producer.operator;
        let session = operator.session(&self.environment.settings);
        let span = operator.attributes.span("SelectStmt");
        self.report.ok(check_forms(fields, operator))?;
        let queries = all(producer.queries.iter().map(|(query, _)| {
            let query = bind::query(query, self.catalog, &session);
            self.report.ok(query.and_then(|query| check_width(query, fields, span)))
        }))?;
        if !self.has_fixed_widths() {
            for (field, column) in queries.iter().flat_map(|it| it.columns.iter().enumerate()) {
                make_room(&mut fields[field], &column.value_type.data);
            }
        }
        let conversions = queries.iter().map(|query| {
            let pairs = query.columns.iter().zip(&*fields);
            pairs.map(|(from, to)| conversion(from, to, operator, &session.settings)).collect()
        });
        let conversions = self.report.ok(conversions.collect())?;
        let limit = operator.attributes.integer("OutLimit").unwrap_or(0);
        let out_limit = NonZeroU64::new(limit.saturating_mul(operator.instances as u64));
        Some(Source::Query(QuerySource { kind, queries, conversions, out_limit }))
    }

    /// Whether a field's length decides where the next one starts in a file that is written.
    pub(super) fn has_fixed_widths(&self) -> bool {
        let mut formats =
            self.flow.receivers.iter().map(|it| it.operator.attributes.choice("Format"));
        formats.any(|format| format == Some("Text"))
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
    operator: &Operator,
    settings: &Settings,
) -> Result<Conversion> {
    let (from, to) = (&column.value_type, &field.value_type);
    let conversion = if !to.data.is_text() || from.data.is_text() {
        Conversion::new(from, to, Purpose::Store, settings)
    } else if in_report_mode(operator) {
        Conversion::new(from, to, Purpose::Postfix, settings)
    } else {
        Conversion::new(from, to, Purpose::Cast, &whole_years(settings))
    };
    conversion.map_err(|error| {
        let message = format!("the query's column for `{}` does not fit: {error}", field.name);
        Diagnostic::error(&SCHEMA_MISMATCH, message)
            .label(operator.attributes.span("SelectStmt"), "this query")
            .help("give the schema's column the type of the query's, or CAST it in the query")
    })
}

/// For a date that becomes text where the script asks for no conversion: YY/MM/DD would lose its
/// century.
pub(super) fn whole_years(settings: &Settings) -> Settings {
    Settings { date_form: DateForm::Ansi, ..settings.clone() }
}
