//! Schemas: as defined, and as an operator gets them.

use std::collections::HashMap;
use std::sync::Arc;

use super::codes::BAD_COLUMN;
use super::operator::Used;
use super::sql::table_name;
use super::{Compiler, Operator, check_width, duplicate};
use crate::diagnostic::Diagnostic;
use crate::language::tpt::operator::Attributes;
use crate::language::tpt::script::ast::{self, Generated, SchemaArgument, SchemaBody, TypeForm};
use crate::plan::findings::all;
use crate::plan::{Named, Schema};
use crate::record::{Encoding, Field, FieldForm};
use crate::sql::syntax;
use crate::value::VarDate;

/// A generated schema's names are resolved where it is used, in that step's database.
#[derive(Clone)]
pub enum DefinedSchema<'a> {
    Written(Arc<[Field]>),
    Table { table: syntax::ast::TableName, delimited: bool },
    Query { query: Arc<syntax::ast::Query>, delimited: bool },
    Operator { name: &'a ast::Name, delimited: bool },
    Unknown,
}

impl<'a> Compiler<'a> {
    pub(super) fn define_schema(&mut self, schema: &'a ast::Schema) -> DefinedSchema<'a> {
        let defined = match &schema.body {
            SchemaBody::Columns(columns) => self.written_schema(columns, schema.adjust_unicode),
            SchemaBody::Generated { from, delimited } => match from {
                Generated::Table(table) => self.table_schema(table, *delimited),
                Generated::Query(query) => self.query_schema(query, *delimited),
                Generated::Operator(name) => {
                    Some(DefinedSchema::Operator { name, delimited: *delimited })
                }
            },
        };
        defined.filter(|_| !schema.damaged).unwrap_or(DefinedSchema::Unknown)
    }

    fn written_schema(
        &mut self,
        columns: &[ast::Column],
        adjust_unicode: bool,
    ) -> Option<DefinedSchema<'a>> {
        self.findings.ok(check_width(columns.iter().map(|column| column.span)))?;
        let mut first_uses = HashMap::new();
        for name in columns.iter().map(|column| &column.name).filter(|name| !name.unknown) {
            if let Some(first) = first_uses.insert(name.text.to_ascii_lowercase(), name.span) {
                self.findings.add(duplicate("columns", name, first));
            }
        }
        let adjusted = self.encoding.filter(|_| adjust_unicode);
        let bytes_per_character = adjusted.map_or(1, Encoding::bytes_per_character);
        let fields = columns.iter().map(|column| {
            let field = Field { bytes_per_character, ..self.field(column)? };
            self.columns.entry(field.name.to_ascii_lowercase()).or_insert_with(|| field.clone());
            Some(field)
        });
        Some(DefinedSchema::Written(all(fields)?.into()))
    }

    fn field(&mut self, column: &ast::Column) -> Option<Field> {
        let column_type = column.column_type.as_ref().filter(|_| !column.name.unknown)?;
        let form = match (&column.metadata, &column_type.form) {
            (Some(word), _) => self.metadata(word, column_type)?,
            (None, TypeForm::Plain) => FieldForm::Plain,
            (None, TypeForm::IntegerDate) => FieldForm::IntegerDate,
            (None, TypeForm::Deferred) => FieldForm::ByName,
            (None, TypeForm::VarDate { format_in, format_out }) => {
                let span = format_in.span.to(format_out.span);
                let format_in = format_in.known()?.as_str().to_owned();
                let format_out = format_out.known()?.as_str().to_owned();
                let checked = VarDate::new(&format_in, &format_out);
                self.findings
                    .ok(checked.map_err(|error| error.or_label(span, "in these formats")))?;
                FieldForm::VarDate { format_in, format_out }
            }
        };
        Some(Field { form, ..Field::new(&column.name.text, column_type.data.clone().into()) })
    }

    fn metadata(&mut self, word: &ast::Name, column_type: &ast::ColumnType) -> Option<FieldForm> {
        let error = if word.unknown {
            return None;
        } else if !column_type.data.is_text() {
            Diagnostic::error(&BAD_COLUMN, "a METADATA column holds text")
                .label(column_type.span, "not a type of text")
                .help("declare it VARCHAR")
        } else if word.is("FileName") {
            return Some(FieldForm::FileName);
        } else if word.is("JobID") {
            return Some(FieldForm::JobId(self.script.job_id.clone()));
        } else {
            Diagnostic::error(&BAD_COLUMN, format!("there is no METADATA ({})", word.text))
                .label(word.span, "unknown")
                .help("write FILENAME or JOBID")
        };
        self.findings.fail(error)
    }

    pub(super) fn table_schema(
        &mut self,
        table: &ast::Text,
        delimited: bool,
    ) -> Option<DefinedSchema<'a>> {
        let table = self.parse(&table.value, table_name)?;
        Some(DefinedSchema::Table { table, delimited })
    }

    pub(super) fn query_schema(
        &mut self,
        text: &ast::Text,
        delimited: bool,
    ) -> Option<DefinedSchema<'a>> {
        let statements = self.parse_statements(text.known()?).map(|parsed| parsed.statements)?;
        let (query, _) = self.queries(statements, &text.value)?.into_iter().next()?;
        Some(DefinedSchema::Query { query: Arc::new(query), delimited })
    }

    pub(super) fn find_schema(&mut self, name: &ast::Name) -> DefinedSchema<'a> {
        let found = self.schemas.get(name).filter(|_| !name.unknown).cloned();
        if found.is_none() && !self.script.incomplete {
            self.findings.extend(self.schemas.undefined("schema", name, &[]));
        }
        found.unwrap_or(DefinedSchema::Unknown)
    }

    /// The schema that the reference or the definition names, if either does.
    pub(super) fn stated_schema(&mut self, used: &Used, database: &str) -> Option<Schema> {
        let defined = match used.argument {
            Some(SchemaArgument::Named(name)) => self.find_schema(name),
            Some(SchemaArgument::Table { table, delimited }) => {
                self.table_schema(table, *delimited).unwrap_or(DefinedSchema::Unknown)
            }
            None => self.find_schema(used.schema?),
        };
        Some(self.resolve_schema(defined, &used.operator, database))
    }

    pub(super) fn resolve_schema(
        &mut self,
        defined: DefinedSchema,
        user: &Operator,
        database: &str,
    ) -> Schema {
        match defined {
            DefinedSchema::Written(fields) => Schema::Written(fields),
            DefinedSchema::Table { table, delimited } => {
                Schema::Table { table: Named::resolve(&table, database), delimited }
            }
            DefinedSchema::Query { query, delimited } => {
                Schema::Query { query, database: database.into(), delimited }
            }
            DefinedSchema::Operator { name, delimited } => {
                self.operator_schema(name, user, delimited).unwrap_or(Schema::Unknown)
            }
            DefinedSchema::Unknown => Schema::Unknown,
        }
    }

    /// `FROM SELECT OF OPERATOR name`. If that operator is `user`, its overrides count.
    fn operator_schema(
        &mut self,
        name: &ast::Name,
        user: &Operator,
        delimited: bool,
    ) -> Option<Schema> {
        let mut owner = user.clone();
        if !name.is(&user.name) {
            owner.attributes = self.find_operator(name)?.attributes?;
        }
        let attributes = &owner.attributes;
        if !attributes.is_set("SelectStmt") && !attributes.incomplete {
            let error = attributes.missing("SelectStmt");
            return self.findings.fail(error.label(name.span, "this schema is made from it"));
        }
        let (query, _) = self.select_statements(attributes)?.into_iter().next()?;
        Some(Schema::Query { query: Arc::new(query), database: owner.database().into(), delimited })
    }

    /// None for another database's SQL.
    pub(super) fn select_statements(
        &mut self,
        attributes: &Attributes,
    ) -> Option<Vec<(syntax::ast::Query, String)>> {
        let supported = attributes.operator_type.unsupported().is_none();
        let text = attributes.values("SelectStmt").first().filter(|_| supported)?;
        let statements = self.parse_statements(text).map(|parsed| parsed.statements)?;
        self.queries(statements, text)
    }
}
