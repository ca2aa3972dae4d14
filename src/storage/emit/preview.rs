//! A statement's DuckDB SQL for reading, made without a database.

use super::change::Step;
use super::emitter::{Computation, Emitter, Functions, list};
use super::{literal, text_literal};
use crate::diagnostic::Result;
use crate::sql::Violation;
use crate::sql::bind::{Expression, ExpressionKind, Statement};
use crate::value::DataType;

/// The DuckDB statements that run `statement`, in order. A record's fields appear as `$1`, `$2`.
///
/// Calls of Pintail's own code appear under names that say what they do, which DuckDB lacks.
pub fn preview(statement: &Statement) -> Result<Vec<String>> {
    let mut functions = Described;
    let first = match statement {
        Statement::Query(query) | Statement::Abort { rows: query, .. } => {
            return Ok(vec![Emitter::new(&mut functions).query(query)?]);
        }
        Statement::Change(change) => change,
    };
    let mut statements = Vec::new();
    for change in [first].into_iter().chain(first.otherwise.as_deref()) {
        let steps = Emitter::new(&mut functions).change(change, false)?.steps;
        statements.extend(steps.into_iter().map(|step| match step {
            Step::Stage(sql) | Step::Refuse { query: sql, .. } | Step::Write { sql, .. } => sql,
        }));
    }
    Ok(statements)
}

struct Described;

impl Functions for Described {
    fn compute(&mut self, computation: Computation, arguments: &[String]) -> Result<String> {
        Ok(describe(&computation.program, arguments))
    }

    fn require(&mut self, condition: &str, _: Violation) -> Result<String> {
        Ok(format!("pintail_require({condition})"))
    }

    fn parameter(&mut self, index: usize, _: &DataType) -> Result<String> {
        Ok(format!("${}", index + 1))
    }

    fn now(&mut self, data: &DataType) -> Result<String> {
        Ok(match data {
            DataType::Date => "CURRENT_DATE",
            DataType::Time { .. } => "CURRENT_TIME",
            _ => "CURRENT_TIMESTAMP",
        }
        .to_owned())
    }
}

fn describe(program: &Expression, arguments: &[String]) -> String {
    let operands = list(program.children().into_iter().map(|child| describe(child, arguments)));
    let data = &program.value_type.data;
    let target = text_literal(&data.to_string());
    match &program.kind {
        ExpressionKind::Literal(value) => literal(value, data),
        ExpressionKind::Parameter(index) => arguments[*index].clone(),
        ExpressionKind::Call(operation, _) => {
            format!("pintail({}, {operands})", text_literal(operation.operator().name()))
        }
        ExpressionKind::Convert(_, conversion) if conversion.is_identity() => operands,
        ExpressionKind::TryConvert(..) => format!("pintail_try_convert({operands}, {target})"),
        _ => format!("pintail_convert({operands}, {target})"),
    }
}
