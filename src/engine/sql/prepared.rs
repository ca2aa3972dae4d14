//! A statement that is bound, emitted and prepared once, and run with many sets of values.

use super::emitted::Emitted;
use super::{Activity, Execution, Refusal, one_row};
use crate::diagnostic::Result;
use crate::sql::bind::{Expression, ExpressionKind, Row, Statement};
use crate::storage::{Database, emit, tables};
use crate::value::{Column, Settings, Value};

/// What to call a new row that equals a stored one and so also repeats a unique key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicates {
    /// A duplicate key, as a plain request does.
    KeysFirst,
    /// A duplicate row (2802), as a load does.
    RowsFirst,
}

/// It serves one connection. Bind it again after DDL, or once the date has changed.
pub struct Prepared {
    statement: Statement,
    duplicates: Duplicates,
    /// The statement with a parameter in place of each of `arguments`.
    shape: Statement,
    /// The largest parts that the parameters and the clock fix. Rust computes them for each run.
    arguments: Vec<Expression>,
    /// With the number of rollbacks that had happened when it was made.
    emitted: Option<(Emitted, u64)>,
}

impl Prepared {
    pub fn new(mut statement: Statement, duplicates: Duplicates) -> Self {
        statement.store_exactly();
        let (mut shape, mut arguments) = (statement.clone(), Vec::new());
        shape.substitute(&mut |part| {
            (part.is_uniform() && (part.reads_parameter() || part.reads_clock())).then(|| {
                arguments.push(part.clone());
                ExpressionKind::Parameter(arguments.len() - 1)
            })
        });
        Self { statement, duplicates, shape, arguments, emitted: None }
    }

    /// `parameters` have the types that the statement was bound with, and `settings` has the time.
    ///
    /// A refusal has changed nothing, and leaves the transaction alive.
    pub fn run(
        &mut self,
        database: &Database,
        parameters: &[Value<'_>],
        settings: &Settings,
    ) -> Result<Result<Execution, Refusal>> {
        if let Statement::Change(change) = &self.statement {
            tables::check_still_bound(database, &change.table)?;
        }
        let mut read_clock = |part: &Expression| {
            matches!(part.kind, ExpressionKind::Now(_))
                .then(|| ExpressionKind::Now(settings.current(&part.value_type.data)))
        };
        if let Statement::Change(change) = &self.statement
            && self.duplicates == Duplicates::KeysFirst
            && one_row::suits(database, change)
        {
            let mut statement = self.statement.clone();
            statement.substitute(&mut read_clock);
            fill_in(&mut statement, parameters);
            if let Some(execution) = as_one_row(database, &statement)? {
                return Ok(Ok(execution));
            }
        }
        let arguments = self.arguments.iter_mut().map(|argument| {
            argument.substitute(&mut read_clock);
            let value = argument.evaluate(&mut Row(parameters)).ok()?;
            emit::argument(&value, &argument.value_type.data)
        });
        let Some(arguments) = arguments.collect::<Option<Vec<_>>>() else {
            // A bad value counts only if a row reaches it, which takes SQL of its own.
            self.statement.substitute(&mut read_clock);
            let statement = self.statement.clone();
            return with_values(database, statement, parameters, self.duplicates)?
                .run(database, &[]);
        };
        let rollbacks = database.rollbacks();
        let mut emitted = match self.emitted.take() {
            Some((emitted, made)) if made == rollbacks => emitted,
            _ => Emitted::new(database, self.shape.clone(), self.duplicates)?.kept(),
        };
        let outcome = emitted.run(database, &arguments);
        self.emitted = Some((emitted, rollbacks));
        outcome
    }
}

/// Runs a statement of a plain request, and counts the rows that it changes or hands to `take`.
pub fn run_once(
    database: &Database,
    mut statement: Statement,
    parameters: &[Value<'_>],
    mut take: impl FnMut(Vec<Column>) -> Result<()>,
) -> Result<(Activity, u64)> {
    let is_query = matches!(statement, Statement::Query(_));
    fill_in(&mut statement, parameters);
    if let Some(execution) = as_one_row(database, &statement)? {
        return Ok((execution.activity, execution.count()));
    }
    let mut emitted = Emitted::new(database, statement, Duplicates::KeysFirst)?;
    if !is_query {
        let outcome = emitted.run(database, &[])?.map_err(|refusal| refusal.diagnostic)?;
        return Ok((outcome.activity, outcome.count()));
    }
    let mut count = 0;
    emitted.stream(database, &[], |chunk| {
        count += chunk.first().map_or(0, Column::len) as u64;
        take(chunk)
    })?;
    Ok((Activity::Select, count))
}

fn as_one_row(database: &Database, statement: &Statement) -> Result<Option<Execution>> {
    let Statement::Change(change) = statement else { return Ok(None) };
    Ok(one_row::run(database, change)?.map(|counts| Execution::of_change(change.verb, counts)))
}

/// The SQL for one run.
pub(super) fn with_values(
    database: &Database,
    mut statement: Statement,
    parameters: &[Value<'_>],
    duplicates: Duplicates,
) -> Result<Emitted> {
    fill_in(&mut statement, parameters);
    Emitted::new(database, statement, duplicates)
}

/// Puts literals in place of the parameters and the clock.
fn fill_in(statement: &mut Statement, parameters: &[Value<'_>]) {
    statement.store_exactly();
    statement.substitute(&mut |part| {
        let value = match part.kind {
            ExpressionKind::Parameter(_) | ExpressionKind::Now(_) => {
                part.evaluate(&mut Row(parameters)).ok()?
            }
            _ => return None,
        };
        Some(ExpressionKind::Literal(value.into_owned()))
    });
}
