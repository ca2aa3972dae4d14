//! Names that act as columns which no table has, and what the catalog knows of a column.

use super::binder::{Binder, misplaced};
use super::scope::NamedTable;
use super::statement::stored;
use super::tree::Expression;
use super::{literal, title};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::catalog::{Column, ColumnDefault, Level, Lookup, SqlText, TableName};
use crate::sql::syntax::ast;
use crate::value::{DataType, Purpose, Value};

impl Binder<'_> {
    /// `None` if `name` is no such thing.
    pub fn pseudo_column(
        &mut self,
        qualifier: Option<&ast::TableName>,
        name: &ast::Name,
    ) -> Result<Option<Expression>> {
        let word = name.text.to_ascii_uppercase();
        let level = word.strip_prefix("PARTITION#L").and_then(|level| level.parse().ok());
        if word == "PARTITION" || level.is_some_and(|level| level > 0) {
            return self.partition_column(qualifier, level);
        }
        Ok(Some(match word.as_str() {
            _ if qualifier.is_some() => return Ok(None),
            // Beside a table, each of these is more likely a column that it lacks.
            "ROLE" | "PROFILE" | "ACCOUNT" if !self.scope.tables.is_empty() => return Ok(None),
            "ROLE" | "CURRENT_ROLE" | "PROFILE" => {
                Expression::literal(Value::Null, DataType::VarChar { length: Some(30) })
            }
            "ACCOUNT" => literal::text("DBC"),
            "TEMPORAL_DATE" => self.built_in(ast::BuiltIn::Date, None)?,
            "TEMPORAL_TIMESTAMP" => self.built_in(ast::BuiltIn::CurrentTimestamp, None)?,
            "UNTIL_CHANGED" => {
                return Err(misplaced(
                    "UNTIL_CHANGED can only end a PERIOD, or follow IS",
                    number::SYNTAX_ERROR,
                ));
            }
            "UNTIL_CLOSED" => return Err(Diagnostic::unsupported("temporal tables")),
            _ => return Ok(None),
        }))
    }

    /// The number of a row's partition, which is 0 where there is no such level.
    fn partition_column(
        &mut self,
        qualifier: Option<&ast::TableName>,
        level: Option<usize>,
    ) -> Result<Option<Expression>> {
        let tables: Vec<_> = self.scope.visible(qualifier).collect();
        let [table @ NamedTable { object: Some(object), .. }] = tables[..] else { return Ok(None) };
        let object = self.stored_name(object)?;
        if !matches!(self.catalog.find(&object)?, Lookup::Table(_)) {
            return Ok(None);
        }
        let partitioning = self.catalog.declaration(&object)?.and_then(|it| it.partitioning);
        let levels = partitioning.as_ref().map_or(&[][..], |it| &it.levels);
        if level.is_none() && levels.len() > 1 {
            return Err(Diagnostic::unsupported("the combined PARTITION of several levels")
                .help("read PARTITION#L1, PARTITION#L2 and so on"));
        }
        let text = match (levels.get(level.unwrap_or(1) - 1), &partitioning) {
            (Some(Level::Unchecked(text)), _)
                if text.to_ascii_uppercase().starts_with("COLUMN") =>
            {
                "1".to_owned()
            }
            (Some(level), Some(partitioning)) => partitioning.at_resolved_time(&level.to_string()),
            _ => "0".to_owned(),
        };
        let table = NamedTable { name: object.name, ..table.clone() };
        let number = self.in_new_scope(|binder| {
            binder.scope.tables.push(table);
            stored(&text, |written| binder.without_sink(|binder| binder.expression(written)))
        })?;
        let data = if number.value_type.data == DataType::BigInt {
            DataType::BigInt
        } else {
            DataType::Integer
        };
        self.convert(number, &data.into(), Purpose::Cast).map(Some)
    }

    /// `DEFAULT(column)`.
    pub fn default_of(&mut self, value: &Expression) -> Result<Expression> {
        if value.is_unknown() {
            return Ok(Expression::unknown());
        }
        match self.stored_column(value)?.map(|column| column.default) {
            Some(None) => Ok(Expression::literal(Value::Null, value.value_type.clone())),
            Some(Some(ColumnDefault::Value(SqlText::Teradata(text)))) => {
                self.stored_value(&text, &value.value_type)
            }
            _ => Err(Diagnostic::unsupported(
                "DEFAULT of anything but a table's column with a plain default",
            )),
        }
    }

    /// `TITLE(column)`.
    pub fn title_of(&self, value: &Expression, written: &ast::Expression) -> Result<Expression> {
        let title = match title::phrase(written) {
            Some(title) => Some(title.clone()),
            None if value.is_unknown() => return Ok(Expression::unknown()),
            None => self.stored_column(value)?.map(|column| column.title.unwrap_or(column.name)),
        };
        title
            .map(|it| literal::text(&it))
            .ok_or_else(|| Diagnostic::unsupported("TITLE of anything but a table's column"))
    }

    fn stored_column(&self, column: &Expression) -> Result<Option<Column>> {
        let found = self.scope.tables.iter().find_map(|table| {
            let (name, _) = table.columns.iter().find(|(_, value)| value == column)?;
            Some((table.object.as_ref()?, name))
        });
        let Some((object, name)) = found else { return Ok(None) };
        Ok(match self.catalog.find(&self.stored_name(object)?)? {
            Lookup::Table(table) => {
                table.column_named(name).map(|place| table.columns[place].clone())
            }
            _ => None,
        })
    }

    /// A table in the scope that its database lacks is a volatile one.
    fn stored_name(&self, object: &TableName) -> Result<TableName> {
        let is_missing = matches!(self.catalog.find(object)?, Lookup::Missing);
        Ok(if is_missing { TableName::volatile(&object.name) } else { object.clone() })
    }
}
