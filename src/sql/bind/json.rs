//! Dot notation, which looks like a column's name until the tables are known.

use super::binder::Binder;
use super::codes;
use super::literal;
use super::tree::Expression;
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::syntax::ast;
use crate::value::{DataType, Operator};

impl Binder<'_> {
    /// The JSON column with which `qualifier.name` starts, and the path after it. A table of that
    /// name comes first.
    pub fn json_reference(
        &self,
        qualifier: &ast::TableName,
        name: &ast::Name,
    ) -> Option<(Expression, String)> {
        let scopes = || [&self.scope].into_iter().chain(self.outer.iter().rev());
        if scopes().any(|scope| scope.visible(Some(qualifier)).next().is_some()) {
            return None;
        }
        let table = qualifier.database.clone().map(|name| ast::TableName { database: None, name });
        let mut readings = vec![(table.as_ref(), &qualifier.name, vec![name])];
        readings.extend(
            qualifier.database.iter().map(|first| (None, first, vec![&qualifier.name, name])),
        );
        for (table, column, path) in readings {
            for scope in scopes() {
                match scope.column(table, column) {
                    Ok(Some(found))
                        if found.value_type.data == DataType::Json
                            || found.is_unknown() && table.is_some() =>
                    {
                        return Some((
                            found,
                            path.iter().map(|step| format!(".\"{}\"", step.text)).collect(),
                        ));
                    }
                    _ => {}
                }
            }
        }
        None
    }

    pub fn written_member(&mut self, value: &ast::Expression, path: &str) -> Result<Expression> {
        if let ast::ExpressionKind::Column { table: Some(table), name } = &value.kind
            && let Some((document, start)) = self.json_reference(table, name)
        {
            return self.json_member(document, &(start + path));
        }
        let document = self.expression(value)?;
        self.json_member(document, path)
    }

    pub fn json_member(&self, document: Expression, path: &str) -> Result<Expression> {
        if document.value_type.data != DataType::Json && !document.is_unknown() {
            let message =
                format!("dot notation needs JSON, and this is {}", document.value_type.data);
            return Err(Diagnostic::error(&codes::UNSUITABLE_TYPE, message)
                .database_code(number::INVALID_OPERATION)
                .help("CAST it to JSON"));
        }
        self.operation(Operator::JSON_MEMBER, vec![document, literal::text(&format!("${path}"))])
    }
}
