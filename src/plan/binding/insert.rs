//! The statements that Pintail writes: `$INSERT`, and an INSERT with no values.

use super::Binding;
use crate::diagnostic::{Diagnostic, Result, number};
use crate::plan::fields::FieldNames;
use crate::plan::{DmlStatement, Named};
use crate::sql::bind::{self, codes::UNKNOWN_INPUT_FIELD};
use crate::sql::catalog::{ColumnDefault, Lookup, quoted};
use crate::sql::syntax::ast::{
    Expression, ExpressionKind, Insert, InsertSource, Name, Statement, StatementKind,
};

impl Binding<'_> {
    pub(super) fn statement(
        &self,
        request: &DmlStatement,
        fields: &[bind::Field],
        database: &str,
    ) -> Result<Statement> {
        let names = || FieldNames::new(fields.iter().map(|field| field.name.as_str()));
        match request {
            DmlStatement::Insert(table) => {
                let (columns, names) = (self.assignable_columns(table)?, names());
                match columns.iter().find(|column| !names.has(column)) {
                    None => Ok(insert_by_name(table, &columns)),
                    Some(column) => Err(no_field_for(column, table, &names)),
                }
            }
            DmlStatement::Written(statement) => match &statement.kind {
                StatementKind::Insert(insert)
                    if insert.source == InsertSource::Wildcard && insert.columns.is_empty() =>
                {
                    let table =
                        Named { name: insert.table.resolve(database), span: statement.span };
                    self.wildcard_insert(statement, &table, fields, &names())
                }
                _ => Ok(statement.clone()),
            },
        }
    }

    /// Fields go to the columns of their names. Where the names differ they go by position, unless
    /// that would put a field in one column while another bears its name.
    fn wildcard_insert(
        &self,
        written: &Statement,
        table: &Named,
        fields: &[bind::Field],
        names: &FieldNames,
    ) -> Result<Statement> {
        let mut columns = self.assignable_columns(table)?;
        let column_names = FieldNames::new(columns.iter().map(String::as_str));
        let Some(unmatched) = columns.iter().find(|column| !names.has(column)) else {
            return Ok(insert_by_name(table, &columns));
        };
        if fields.iter().all(|field| column_names.has(&field.name)) {
            columns.retain(|column| names.has(column));
            return Ok(insert_by_name(table, &columns));
        }
        let moved = |(field, column): (&bind::Field, &String)| {
            !field.name.eq_ignore_ascii_case(column) && column_names.has(&field.name)
        };
        if fields.len() != columns.len() || fields.iter().zip(&columns).any(moved) {
            return Err(no_field_for(unmatched, table, names));
        }
        Ok(written.clone())
    }

    fn assignable_columns(&self, table: &Named) -> Result<Vec<String>> {
        let Lookup::Table(found) = self.catalog.find(&table.name)? else {
            return Ok(self.table_columns(table)?.into_iter().map(|column| column.name).collect());
        };
        let columns = found.columns.iter();
        let stored = columns.filter(|it| !matches!(it.default, Some(ColumnDefault::Generated(_))));
        Ok(stored.map(|column| column.name.clone()).collect())
    }
}

fn insert_by_name(table: &Named, columns: &[String]) -> Statement {
    let span = table.span;
    let names: Vec<_> = columns.iter().map(|column| quoted(column)).collect();
    let (target, list, values) = (table.name.quoted(), names.join(", "), names.join(", :"));
    let text = format!("INSERT INTO {target} ({list}) VALUES (:{values})");
    let columns: Vec<_> = columns.iter().map(|text| Name { text: text.clone(), span }).collect();
    let field = |name: &Name| Expression { kind: ExpressionKind::Field(name.clone()), span };
    let source = InsertSource::Values(columns.iter().map(field).collect());
    let insert = Insert { table: table.written(), columns, source, error_limit: None, span };
    Statement { kind: StatementKind::Insert(Box::new(insert)), text, span }
}

fn no_field_for(column: &str, table: &Named, fields: &FieldNames) -> Diagnostic {
    let message = format!("the records have no field for column `{column}` of `{}`", table.name);
    Diagnostic::error(&UNKNOWN_INPUT_FIELD, message)
        .database_code(number::NO_SUCH_PARAMETER)
        .label(table.span, "this fills each column from the field of its name")
        .help(format!(
            "the fields are {}; name them like the columns, or write the INSERT out",
            fields.listed()
        ))
}
