//! Runs the steps of an INSERT, UPDATE, DELETE or MERGE.

use super::functions::Calls;
use super::{Counts, codes};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::Change;
use crate::sql::catalog::{SqlText, Table};
use crate::storage::Database;
use crate::storage::emit::{Effect, Emitter, Step, Steps, Violation};
use crate::value::{DataType, Fault, Value};

/// Why the data made a statement fail. The diagnostic has Teradata's code.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub diagnostic: Diagnostic,
    /// The column of the changed table that is to blame, if one is.
    pub column: Option<usize>,
}

pub(super) fn apply(
    database: &Database,
    change: &Change,
    record: Option<&[Value<'_>]>,
) -> Result<Result<Counts, Refusal>> {
    let mut calls = Calls::new(database);
    let mut emitter = Emitter::new(&mut calls, Some(record.unwrap_or_default()));
    let Steps { steps, clean_up } = emitter.change(change, record.is_some())?;
    let outcome = run_steps(database, &change.table, &steps, &calls)?;
    if !clean_up.is_empty() {
        database.execute(&clean_up)?;
    }
    Ok(outcome.map_err(|Refusal { diagnostic, column }| Refusal {
        diagnostic: diagnostic.or_label(change.span, "this changed nothing"),
        column,
    }))
}

fn run_steps(
    database: &Database,
    table: &Table,
    steps: &[Step],
    calls: &Calls<'_>,
) -> Result<Result<Counts, Refusal>> {
    let mut counts = Counts::default();
    for step in steps {
        let mut refused = None;
        match step {
            Step::Stage(sql) => _ = database.execute(sql)?,
            Step::Refuse { query, violations, remedy } => {
                let mut found = database.query(query)?;
                if let Some(remedy) = remedy.as_ref().filter(|_| !found.is_empty()) {
                    database.execute(remedy)?;
                    found = database.query(query)?;
                }
                let violation = violations.get(found.count(0, 0) as usize);
                refused = violation
                    .filter(|_| !found.is_empty())
                    .map(|violation| refusal(table, *violation, &found.text(0, 1)));
            }
            Step::Write { sql, effect } => {
                let rows = database.execute(sql)?;
                match effect {
                    Some(Effect::Inserted) => counts.inserted = rows,
                    Some(Effect::Updated) => counts.updated = rows,
                    Some(Effect::Deleted) => counts.deleted += rows,
                    None => {}
                }
            }
        }
        if let Some(mut failure) = calls.failure() {
            if let Some(column) = failure.column {
                let name = &table.columns[column].name;
                failure.diagnostic.message += &format!(", for column `{name}`");
            }
            return Ok(Err(failure));
        }
        if let Some(refusal) = refused {
            return Ok(Err(refusal));
        }
    }
    Ok(Ok(counts))
}

/// `values` are those of the key, if the violation concerns one.
fn refusal(table: &Table, violation: Violation, values: &str) -> Refusal {
    let name = &table.name;
    let broken = |message: String, code| {
        Diagnostic::error(&codes::BROKEN_CONSTRAINT, message).database_code(code)
    };
    let duplicate =
        |message: String, code| Diagnostic::error(&codes::DUPLICATE, message).database_code(code);
    let (diagnostic, column) = match violation {
        Violation::SeveralSources => {
            let message = format!("a row of `{name}` would be updated by several source rows");
            let diagnostic =
                Diagnostic::error(&codes::SEVERAL_ROWS, message).database_code(7547).help(
                    "keep one source row for each key, as with QUALIFY ROW_NUMBER() OVER (..) = 1",
                );
            (diagnostic, None)
        }
        Violation::Unfit(index) => {
            let column = &table.columns[index];
            let fault = match &column.value_type.data {
                DataType::Json => Fault::BadJson,
                data if data.is_numeric() => Fault::Overflow,
                _ => Fault::BadNumber,
            };
            let stored = column.foreign_type.clone();
            let stored = stored.unwrap_or_else(|| column.value_type.data.to_string());
            let message =
                format!("a value does not fit column `{}`, of type {stored}", column.name);
            (broken(message, fault.code()), Some(index))
        }
        Violation::Null(index) => {
            let message =
                format!("column `{}` of `{name}` cannot be NULL", table.columns[index].name);
            (broken(message, 3604).help("give it a value, as with COALESCE"), Some(index))
        }
        Violation::Check(place) => {
            let check = &table.checks[place];
            let (SqlText::Teradata(condition) | SqlText::DuckDb(condition)) = &check.condition;
            let message = format!("a row breaks CHECK ({condition}) of `{name}`");
            (broken(message, 5317), check.columns.first().copied())
        }
        Violation::DuplicateRow => {
            let diagnostic = duplicate(format!("duplicate row in `{name}`"), 2802);
            (diagnostic.help("only a MULTISET table without a unique index holds equal rows"), None)
        }
        Violation::DuplicateKey(place) => {
            let key = &table.unique_keys[place];
            let (index, code) =
                if key.primary { ("unique primary index", 2801) } else { ("unique index", 2803) };
            let columns: Vec<_> =
                key.columns.iter().map(|column| table.columns[*column].name.as_str()).collect();
            let columns = columns.join(", ");
            let message =
                format!("duplicate key ({values}) in the {index} ({columns}) of `{name}`");
            (duplicate(message, code), None)
        }
        Violation::DuplicateExpression => (
            duplicate(format!("duplicate key ({values}) in a unique index of `{name}`"), 2803),
            None,
        ),
        Violation::MissingParent(place) => {
            let key = &table.foreign_keys[place];
            let message = format!("`{}` has no row with the key ({values})", key.parent);
            let column = key.child_columns.first().and_then(|column| table.column_named(column));
            (
                broken(message, 2700).help(format!("insert that row before those of `{name}`")),
                column,
            )
        }
        Violation::Referenced(place) => {
            let child = &table.foreign_keys[place].child;
            let message = format!("`{child}` still refers to the key ({values}) of `{name}`");
            (broken(message, 2700).help(format!("change the rows of `{child}` first")), None)
        }
    };
    Refusal { diagnostic, column }
}
