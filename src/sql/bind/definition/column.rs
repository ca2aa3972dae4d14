//! A column's type, default and identity.

use std::collections::HashSet;

use super::{Definer, invalid};
use crate::diagnostic::{Diagnostic, Result, Span, closest, number};
use crate::sql::bind::{self, Row, codes};
use crate::sql::catalog::{Declaration, DeclaredColumn, DeclaredDefault, Sequence};
use crate::sql::syntax::ast;
use crate::value::{DataType, Fault, TextRule, Type, check_format};

/// Every column needs a name of its own.
pub(super) fn check_names<'a>(names: impl Iterator<Item = (&'a str, Span)>) -> Result<()> {
    let mut seen = HashSet::new();
    for (position, (name, span)) in names.enumerate() {
        if name.is_empty() {
            let message = format!("column {} has no name", position + 1);
            return Err(invalid(message, number::SYNTAX_ERROR, span, "name it with AS"));
        }
        if !seen.insert(name.to_ascii_lowercase()) {
            let message = format!("there are two columns named `{name}`");
            return Err(invalid(
                message,
                number::DUPLICATE_COLUMN,
                span,
                "rename one, or leave it out",
            ));
        }
    }
    Ok(())
}

impl Declaration {
    pub fn position_of(&self, name: &ast::Name) -> Result<usize> {
        self.column_named(&name.text).ok_or_else(|| {
            let message = format!("the table has no column `{}`", name.text);
            let meant = closest(&name.text, self.columns.iter().map(|column| column.name.as_str()));
            let error = Diagnostic::error(&codes::UNKNOWN_COLUMN, message)
                .database_code(number::NO_SUCH_COLUMN);
            let help = meant.map(|meant| format!("did you mean `{meant}`?"));
            Diagnostic { help, ..error.label(name.span, "not a column") }
        })
    }

    /// The columns of a key, spelt as they were declared.
    pub(super) fn key_columns(&self, names: &[ast::Name]) -> Result<Vec<String>> {
        check_names(names.iter().map(|name| (name.text.as_str(), name.span)))?;
        names.iter().map(|name| Ok(self.columns[self.position_of(name)?].name.clone())).collect()
    }
}

impl Definer<'_> {
    pub(super) fn new_column(&self, written: &ast::ColumnDefinition) -> Result<DeclaredColumn> {
        let Some(data) = written.phrase.data.clone() else {
            let message = format!("column `{}` has no data type", written.name.text);
            return Err(invalid(
                message,
                number::MISSING_DATA_TYPE,
                written.name.span,
                "give it one, such as INTEGER",
            ));
        };
        let mut value_type = Type::from(data);
        if self.session.settings.ansi && value_type.data.is_text() {
            value_type.rule = TextRule::CaseSpecific;
        }
        self.column(written, DeclaredColumn::new(&written.name.text, value_type))
    }

    /// `column` with every attribute that is written for it.
    pub(super) fn column(
        &self,
        written: &ast::ColumnDefinition,
        mut column: DeclaredColumn,
    ) -> Result<DeclaredColumn> {
        let (phrase, span) = (&written.phrase, written.phrase.span);
        column.value_type = phrase.applied_to(&column.value_type);
        column.title = phrase.title.clone().or(column.title);
        column.not_null = written.not_null.unwrap_or(column.not_null);
        let data = &column.value_type.data;
        if let Some(format) = phrase.format.as_ref().filter(|_| !data.is_text() && !data.is_bytes())
        {
            check_format(format, data).map_err(|error| error.or_label(span, "here"))?;
        }
        let default = match &written.default {
            None => return Ok(column),
            Some(ast::ColumnDefault::Value { text, .. }) => DeclaredDefault::Value(text.clone()),
            Some(ast::ColumnDefault::OfType) => DeclaredDefault::Value(default_of(data, span)?),
            Some(ast::ColumnDefault::Identity(identity)) => {
                DeclaredDefault::Identity(sequence(identity, data, span)?)
            }
        };
        if let DeclaredDefault::Value(text) = &default {
            let value = bind::constant(text, &column.value_type, self.session).and_then(|value| {
                value.evaluate(&mut Row(&[])).map(drop).map_err(Fault::diagnostic)
            });
            value.map_err(|cause| {
                let message = format!("DEFAULT {text} does not suit `{}`: {cause}", column.name);
                invalid(message, number::UNFIT_DEFAULT, span, "write a value of the column's type")
            })?;
        }
        Ok(DeclaredColumn { default: Some(default), duckdb_default: None, ..column })
    }
}

/// What WITH DEFAULT stands for.
fn default_of(data: &DataType, span: Span) -> Result<String> {
    Ok(match data {
        DataType::Char { .. } | DataType::VarChar { .. } => "' '".to_owned(),
        DataType::Byte { .. } | DataType::VarByte { .. } => "'00'XB".to_owned(),
        DataType::Date => "CURRENT_DATE".to_owned(),
        DataType::Time { precision, .. } => format!("CURRENT_TIME({precision})"),
        DataType::Timestamp { precision, .. } => format!("CURRENT_TIMESTAMP({precision})"),
        number if number.is_numeric() => "0".to_owned(),
        other => {
            let error = Diagnostic::unsupported("WITH DEFAULT on a column of this type");
            return Err(error.label(span, other.to_string()).help("write DEFAULT and a value"));
        }
    })
}

fn sequence(identity: &ast::Identity, data: &DataType, span: Span) -> Result<Sequence> {
    let largest = match (data, data.digits()) {
        (DataType::ByteInt, _) => i8::MAX.into(),
        (DataType::SmallInt, _) => i16::MAX.into(),
        (DataType::Integer, _) => i32::MAX.into(),
        (_, Some((digits, 0))) => 10_i64.checked_pow(digits.into()).map_or(i64::MAX, |end| end - 1),
        (DataType::Number { scale: None, .. }, _) => i64::MAX,
        _ => {
            let message = format!("an identity column cannot be {data}");
            return Err(invalid(
                message,
                number::INVALID_IDENTITY_TYPE,
                span,
                "use an integer type, or DECIMAL(n,0)",
            ));
        }
    };
    let sequence = Sequence {
        name: String::new(),
        always: identity.always,
        start: identity.start.unwrap_or(1),
        increment: identity.increment.unwrap_or(1),
        minimum: identity.minimum.map_or(-largest, |stated| stated.max(-largest)),
        maximum: identity.maximum.map_or(largest, |stated| stated.min(largest)),
        cycle: identity.cycle,
    };
    let Sequence { start, increment, minimum, maximum, .. } = sequence;
    if increment == 0 || minimum >= maximum || !(minimum..=maximum).contains(&start) {
        let help =
            "START WITH must lie between MINVALUE and MAXVALUE, and INCREMENT BY must not be 0";
        return Err(invalid(
            "the identity's options contradict each other",
            number::INVALID_IDENTITY_OPTIONS,
            span,
            help,
        ));
    }
    Ok(sequence)
}
