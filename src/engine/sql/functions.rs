//! The Rust code that a statement's SQL calls.
//!
//! An error inside DuckDB would end the transaction. So a call that fails gives NULL and leaves
//! word here, and nothing is written or delivered until that has been looked at.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Refusal, codes};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::Violation;
use crate::sql::bind::{self, Expression, ExpressionKind, Inputs};
use crate::storage::emit::{Computation, Functions};
use crate::storage::{Database, Function};
use crate::value::{Column, DataType, Fault, Operand, Value, advice, display};

/// How much of a value a message shows.
const SHOWN_CHARACTERS: usize = 60;
/// Of one recursive table. Teradata ends a recursion that has no end when its spool is full.
const MAX_ROUNDS: usize = 100_000;

/// The functions of one statement's SQL, which can call them until this is dropped.
#[derive(Default)]
pub(super) struct Calls {
    alive: Vec<Function>,
    first_failure: FirstFailure,
    /// Of each recursive table.
    rounds: Vec<Arc<AtomicUsize>>,
}

#[derive(Clone, Default)]
struct FirstFailure(Arc<Mutex<Option<Refusal>>>);

impl FirstFailure {
    fn slot(&self) -> MutexGuard<'_, Option<Refusal>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Calls {
    pub fn failure(&self) -> Option<Refusal> {
        self.first_failure.slot().clone()
    }

    /// Forgets the run before.
    pub fn reset(&self) {
        *self.first_failure.slot() = None;
        self.rounds.iter().for_each(|rounds| rounds.store(0, Ordering::Relaxed));
    }

    fn keep(&mut self, function: Function, arguments: &[&str]) -> String {
        // The function learns the number of rows from its arguments.
        let sql = function.call(if arguments.is_empty() { &["0"] } else { arguments });
        self.alive.push(function);
        sql
    }
}

/// Registers each function that the emitter asks for.
pub(super) struct Registrar<'a> {
    pub database: &'a Database,
    pub calls: &'a mut Calls,
}

impl Functions for Registrar<'_> {
    fn compute(&mut self, computation: Computation, arguments: &[String]) -> Result<String> {
        let Computation { program, volatile, column } = computation;
        let (result, failure) = (program.value_type.data.clone(), self.calls.first_failure.clone());
        let function = self.database.function(&result, volatile, move |arguments| {
            let rows = arguments.first().map_or(0, Column::len);
            let is_floating =
                matches!(program.value_type.data, DataType::Number { scale: None, .. });
            if !is_floating
                && let Some(Operand::Varying(results)) = all_rows(&program, arguments, rows)
            {
                return results.into_owned();
            }
            let mut results = Column::new(&program.value_type.data);
            for row in 0..rows {
                let mut inputs = Arguments { columns: arguments, row };
                match program.evaluate(&mut inputs).and_then(|value| program.storable(value)) {
                    Ok(value) => results.push(&value),
                    Err(fault) => {
                        results.push(&Value::Null);
                        failure.slot().get_or_insert_with(|| {
                            let diagnostic = explain_fault(fault, &program, &mut inputs);
                            Refusal::new(Violation::Value(fault), diagnostic, column)
                        });
                    }
                }
            }
            results
        })?;
        Ok(self.calls.keep(function, &arguments.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn fails(&mut self, program: Expression, arguments: &[String]) -> Result<String> {
        let function = self.database.function(&DataType::Boolean, false, move |columns| {
            let mut results = Column::new(&DataType::Boolean);
            for row in 0..columns.first().map_or(0, Column::len) {
                let value = program.evaluate(&mut Arguments { columns, row });
                results.push(&Value::Boolean(value.and_then(|it| program.storable(it)).is_err()));
            }
            results
        })?;
        Ok(self.calls.keep(function, &arguments.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn require(&mut self, condition: &str, otherwise: Violation) -> Result<String> {
        let failure = self.calls.first_failure.clone();
        let function = self.database.function(&DataType::Boolean, true, move |arguments| {
            let mut results = Column::new(&DataType::Boolean);
            for truths in arguments {
                for row in 0..truths.len() {
                    if truths.get(row) == Value::Boolean(false) {
                        failure.slot().get_or_insert_with(|| unmet(otherwise));
                    }
                    results.push(&Value::Boolean(true));
                }
            }
            results
        })?;
        Ok(self.calls.keep(function, &[condition]))
    }

    fn recursion_goes_on(&mut self, rows: &str) -> Result<String> {
        let (failure, rounds) = (self.calls.first_failure.clone(), Arc::new(AtomicUsize::new(0)));
        self.calls.rounds.push(Arc::clone(&rounds));
        let function = self.database.function(&DataType::Boolean, true, move |arguments| {
            if rounds.fetch_add(1, Ordering::Relaxed) > MAX_ROUNDS {
                failure.slot().get_or_insert_with(endless_recursion);
            }
            // The NULL that stands for a fault could keep the recursion going for ever.
            let goes_on = Value::Boolean(failure.slot().is_none());
            let mut results = Column::new(&DataType::Boolean);
            (0..arguments.first().map_or(0, Column::len)).for_each(|_| results.push(&goes_on));
            results
        })?;
        Ok(self.calls.keep(function, &[rows]))
    }
}

/// The program's values, a column at a time. `None` if a row fails, which is rare and needs a
/// second look to be explained.
fn all_rows<'a>(program: &'a Expression, fields: &'a [Column], rows: usize) -> Option<Operand<'a>> {
    let column = match &program.kind {
        ExpressionKind::Literal(value) => return Some(Operand::Constant(value.borrowed())),
        ExpressionKind::Parameter(index) => Cow::Borrowed(fields.get(*index)?),
        ExpressionKind::Convert(operand, conversion)
        | ExpressionKind::TryConvert(operand, conversion) => {
            match all_rows(operand, fields, rows)? {
                operand if conversion.is_identity() => return Some(operand),
                Operand::Constant(value) => {
                    return Some(Operand::Constant(conversion.apply(value).ok()?.0));
                }
                Operand::Varying(column) => {
                    let converted = conversion.apply_column(&column);
                    let tries = matches!(program.kind, ExpressionKind::TryConvert(..));
                    Cow::Owned((tries || converted.faults.is_empty()).then_some(converted.column)?)
                }
            }
        }
        ExpressionKind::Call(operation, operands) => {
            let operands = operands.iter().map(|operand| all_rows(operand, fields, rows));
            Cow::Owned(operation.apply_columns(&operands.collect::<Option<Vec<_>>>()?, rows).ok()?)
        }
        _ => return None,
    };
    Some(Operand::Varying(column))
}

struct Arguments<'a> {
    columns: &'a [Column],
    row: usize,
}

impl<'a> Inputs<'a> for Arguments<'a> {
    fn parameter(&self, index: usize) -> Value<'a> {
        self.columns[index].get(self.row)
    }

    fn column(&self, index: usize) -> Value<'a> {
        self.parameter(index)
    }
}

/// Names the conversion or operation that failed, and the values that it was given.
pub(in crate::engine) fn explain_fault<'a>(
    fault: Fault,
    failed: &'a Expression,
    inputs: &mut impl Inputs<'a>,
) -> Diagnostic {
    let mut operands = Vec::new();
    for operand in failed.children() {
        match operand.evaluate(inputs) {
            Ok(value) => operands.push((value, &operand.value_type)),
            Err(fault) => return explain_fault(fault, operand, inputs),
        }
    }
    let shown = operands.iter().map(|(value, value_type)| {
        let text = display(value, value_type);
        let cut: String = text.chars().take(SHOWN_CHARACTERS).collect();
        let more = if cut.len() < text.len() { "..." } else { "" };
        if value.as_text().is_some() { format!("'{cut}{more}'") } else { cut + more }
    });
    let shown = shown.collect::<Vec<_>>().join(", ");
    let mut diagnostic = fault.diagnostic();
    diagnostic.message += &match &failed.kind {
        ExpressionKind::Call(operation, _) => {
            format!(": {} of {shown}", operation.operator().name())
        }
        _ => format!(": {shown} as {}", failed.value_type.data),
    };
    if let (ExpressionKind::Convert(..), [(Value::Text(text), _)]) = (&failed.kind, &operands[..]) {
        diagnostic.help = advice(text, &failed.value_type, fault)
            .or_else(|| Some("mend the value, or use TRYCAST to get NULL for it".to_owned()));
    }
    diagnostic
}

fn endless_recursion() -> Refusal {
    let message = format!("a recursive table is still growing after {MAX_ROUNDS} rounds");
    let diagnostic = Diagnostic::error(&bind::codes::STATEMENT_TOO_COMPLEX, message)
        .help("count the rounds in a column, and end them in WHERE");
    Refusal::new(Violation::EndlessRecursion, diagnostic, None)
}

fn unmet(violation: Violation) -> Refusal {
    let diagnostic = match violation {
        Violation::Value(fault) => {
            let mut diagnostic = fault.diagnostic();
            diagnostic.message += ": the result of an aggregate does not fit its type";
            diagnostic.help("take fewer rows at a time, or scale the values down first")
        }
        _ => Diagnostic::error(&codes::SEVERAL_ROWS, violation.reason())
            .help("narrow its WHERE, take MAX or MIN, or compare with IN"),
    };
    Refusal::new(violation, diagnostic, None)
}
