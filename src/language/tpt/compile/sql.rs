//! The SQL in a script's strings.

use super::Compiler;
use crate::diagnostic::{Diagnostic, MappedText, Result};
use crate::language::placeholder;
use crate::language::tpt::script::ast::{self as script, Text, UNKNOWN_MARK};
use crate::plan::Formula;
use crate::plan::codes::UNFIT_STATEMENT;
use crate::sql::syntax::{self, ast, ast::Name};

impl Compiler<'_> {
    /// Text with undefined variables may still parse, and need not be wrong if it does not.
    pub(super) fn parse_text<T>(
        &mut self,
        text: &Text,
        parse: fn(&MappedText) -> Result<T>,
    ) -> Option<T> {
        if text.undefined.is_empty() {
            return self.parse(&text.value, parse);
        }
        let marked = text.undefined.iter().map(|name| [UNKNOWN_MARK, &name.text].concat());
        self.unknown_names.extend(marked);
        let parsed = parse(&text.value).map_err(|error| {
            // No value can mend what goes wrong in the same way before the first variable.
            let known = text.value.as_str().split(UNKNOWN_MARK).next().unwrap_or_default();
            let mut start = MappedText::default();
            start.push_slice(&text.value, 0..known.rfind(char::is_whitespace).unwrap_or(0));
            let is_same = |other: Diagnostic| {
                other.message == error.message && other.labels.first() == error.labels.first()
            };
            let is_open = ["closed", "the end of"].iter().any(|it| error.message.contains(it));
            if !is_open && parse(&start).is_err_and(is_same) {
                self.parse(&start, parse);
            }
        });
        self.needed(parsed.ok())
    }

    pub(super) fn parse<T>(
        &mut self,
        text: &MappedText,
        parse: fn(&MappedText) -> Result<T>,
    ) -> Option<T> {
        let parsed = parse(text).map_err(|error| match placeholder::unfilled(text, &error) {
            Some(placeholder) => self.mode.absent(placeholder.help(
                "run that program first, or join a job variable to the text: ' || @name || '",
            )),
            None => error,
        });
        let parsed = self.report.ok(parsed);
        self.needed(parsed)
    }

    /// The statements, and each `:name` in them.
    pub(super) fn statements(&mut self, text: &Text) -> Option<(Vec<ast::Statement>, Vec<Name>)> {
        let (statements, fields) = self.parse_text(text, syntax::parse_with_fields)?;
        Some((statements, self.field_names(fields)))
    }

    /// Those that no undefined variable has a part in.
    pub(super) fn field_names(&self, mut fields: Vec<Name>) -> Vec<Name> {
        fields.retain(|field| !self.unknown_names.iter().any(|name| field.text.contains(name)));
        fields
    }

    /// Each query with its text.
    pub(super) fn queries(
        &mut self,
        statements: Vec<ast::Statement>,
        text: &MappedText,
    ) -> Option<Vec<(ast::Query, String)>> {
        let refusal = |span| {
            Diagnostic::error(&UNFIT_STATEMENT, "only a query can produce rows")
                .label(span, "this is not a SELECT")
                .help("send other statements to the DDL operator, in a step of their own")
        };
        // Such as a LOCKING that ends with a semicolon.
        let has_effect = |statement: &ast::Statement| !matches!(&statement.kind, ast::StatementKind::Definition(it) if **it == ast::Definition::NoEffect { table: None });
        let queries =
            statements.into_iter().filter(has_effect).map(|statement| match statement.kind {
                ast::StatementKind::Query(query) => Ok((*query, statement.text)),
                _ => Err(refusal(statement.span)),
            });
        let queries = queries.collect::<Result<Vec<_>>>().and_then(|queries| match queries[..] {
            [] => Err(refusal(text.span(0..text.as_str().len()))),
            _ => Ok(queries),
        });
        let queries = self.report.ok(queries);
        self.needed(queries)
    }
}

pub fn formula(written: &script::Expression) -> Formula {
    Formula { sql: written.sql.clone(), partial: written.unknown }
}

/// None if an undefined variable stands for it.
pub fn known_name(written: &script::Name) -> Option<Name> {
    (!written.unknown).then(|| Name { text: written.text.clone(), span: written.span })
}

pub fn table_name(text: &MappedText) -> Result<ast::TableName> {
    let help =
        "write `table` or `database.table`, with a reserved word or an odd name in double quotes";
    syntax::parse_table_name(text).map_err(|error| error.help(help))
}
