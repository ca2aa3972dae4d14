//! A typed statement as DuckDB SQL, and the running of that SQL.

use std::collections::HashMap;

use super::functions::{Calls, Registrar};
use super::{Activity, Counts, Duplicates, Execution, Refusal, ResultSet, change, codes};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::bind::{Change, Statement};
use crate::storage::emit::{Emitter, Steps};
use crate::storage::lake::Need;
use crate::storage::tables::{needs_of_change, save_identity};
use crate::storage::{Database, PreparedSql, Rows};
use crate::value::Column;

pub(super) struct Emitted {
    statement: Statement,
    sql: Sql,
    calls: Calls,
    needs: Vec<Need>,
    /// Each is prepared when it is first reached, since it may read what a step before it stages.
    /// `None` for a statement that runs once.
    prepared: Option<HashMap<String, PreparedSql>>,
}

enum Sql {
    Query(String),
    Change { steps: Steps, otherwise: Option<Steps> },
}

impl Emitted {
    pub fn new(database: &Database, statement: Statement, duplicates: Duplicates) -> Result<Self> {
        let mut calls = Calls::default();
        let mut registrar = Registrar { database, calls: &mut calls };
        let sql = match &statement {
            Statement::Query(query) | Statement::Abort { rows: query, .. } => {
                Sql::Query(Emitter::new(&mut registrar).query(query)?)
            }
            Statement::Change(change) => {
                let rows_first = duplicates == Duplicates::RowsFirst;
                let mut emit =
                    |change: &Change| Emitter::new(&mut registrar).change(change, rows_first);
                let steps = emit(change)?;
                Sql::Change { steps, otherwise: change.otherwise.as_deref().map(emit).transpose()? }
            }
        };
        let needs = match &statement {
            Statement::Change(change) if database.is_lake() => needs_of_change(change),
            _ => Vec::new(),
        };
        Ok(Self { statement, sql, calls, needs, prepared: None })
    }

    /// Has DuckDB keep the SQL from one run to the next. Only then can it take arguments.
    pub fn kept(self) -> Self {
        Self { prepared: Some(HashMap::new()), ..self }
    }

    pub fn run(
        &mut self,
        database: &Database,
        arguments: &[Option<String>],
    ) -> Result<Result<Execution, Refusal>> {
        let (change, steps, otherwise) = match (&self.statement, &self.sql) {
            (Statement::Change(change), Sql::Change { steps, otherwise }) => {
                (change, steps, change.otherwise.as_deref().zip(otherwise.as_ref()))
            }
            _ => return self.collect(database, arguments),
        };
        let runner = &mut Runner::new(database, &self.calls, self.prepared.as_mut(), arguments);
        database.lock(&self.needs)?;
        let counts = match (change::apply(runner, change, steps)?, otherwise) {
            (Ok(Counts { updated: 0, .. }), Some((insert, steps))) => {
                change::apply(runner, insert, steps)?
            }
            (counts, _) => counts,
        };
        if counts.as_ref().is_ok_and(|counts| counts.inserted > 0) {
            save_identity(database, &change.table)?;
        }
        Ok(counts.map(|counts| Execution::of_change(change.verb, counts)))
    }

    /// Hands over a query's rows as DuckDB makes them. `take` must not use `database`.
    pub fn stream(
        &mut self,
        database: &Database,
        arguments: &[Option<String>],
        mut take: impl FnMut(Vec<Column>) -> Result<()>,
    ) -> Result<()> {
        let (Statement::Query(query) | Statement::Abort { rows: query, .. }, Sql::Query(sql)) =
            (&self.statement, &self.sql)
        else {
            return Err(Diagnostic::internal("only a query has rows"));
        };
        let sound = || self.calls.failure().map_or(Ok(()), |refusal| Err(refusal.diagnostic));
        let mut runner = Runner::new(database, &self.calls, self.prepared.as_mut(), arguments);
        let take = |chunk: Vec<Column>| {
            sound()?;
            let columns = chunk.into_iter().zip(&query.columns);
            take(columns.map(|(column, field)| column.into_type(&field.value_type.data)).collect())
        };
        let streamed = match runner.prepared(sql)? {
            Some(prepared) => prepared.stream(database, arguments, take),
            None => database.stream(sql, take),
        };
        sound().and(streamed)
    }

    fn collect(
        &mut self,
        database: &Database,
        arguments: &[Option<String>],
    ) -> Result<Result<Execution, Refusal>> {
        let mut rows = ResultSet { columns: Vec::new(), chunks: Vec::new() };
        if let Statement::Query(query) = &self.statement {
            rows.columns.clone_from(&query.columns);
        }
        let streamed = self.stream(database, arguments, |chunk| {
            rows.chunks.push(chunk);
            Ok(())
        });
        if let Some(refusal) = self.calls.failure() {
            return Ok(Err(refusal));
        }
        streamed?;
        match &self.statement {
            Statement::Abort { .. } if rows.count() == 0 => {
                Ok(Ok(Execution::new(Activity::Session)))
            }
            Statement::Abort { message, .. } => {
                let (text, code) = match message {
                    Some(text) => (text.as_str(), number::ABORTED_WITH_MESSAGE),
                    None => ("the script aborted its transaction", number::TRANSACTION_ABORTED),
                };
                Err(Diagnostic::error(&codes::ABORT_RAISED, text).database_code(code))
            }
            _ => Ok(Ok(Execution { rows: Some(rows), ..Execution::new(Activity::Select) })),
        }
    }
}

/// One run of a statement.
pub(super) struct Runner<'a> {
    database: &'a Database,
    pub calls: &'a Calls,
    prepared: Option<&'a mut HashMap<String, PreparedSql>>,
    arguments: &'a [Option<String>],
}

impl<'a> Runner<'a> {
    fn new(
        database: &'a Database,
        calls: &'a Calls,
        prepared: Option<&'a mut HashMap<String, PreparedSql>>,
        arguments: &'a [Option<String>],
    ) -> Self {
        calls.reset();
        Self { database, calls, prepared, arguments }
    }

    pub fn execute(&mut self, sql: &str) -> Result<u64> {
        let (database, arguments) = (self.database, self.arguments);
        match self.prepared(sql)? {
            Some(prepared) => prepared.execute(database, arguments),
            None => database.execute(sql),
        }
    }

    pub fn query(&mut self, sql: &str) -> Result<Rows> {
        let (database, arguments) = (self.database, self.arguments);
        match self.prepared(sql)? {
            Some(prepared) => prepared.query(database, arguments),
            None => database.query(sql),
        }
    }

    fn prepared(&mut self, sql: &str) -> Result<Option<&PreparedSql>> {
        let Some(prepared) = self.prepared.as_mut() else { return Ok(None) };
        if !prepared.contains_key(sql) {
            prepared.insert(sql.to_owned(), self.database.prepare(sql)?);
        }
        Ok(prepared.get(sql))
    }
}
