//! One batch against the targets: fetch, replay, write.

use super::write::{Target, row_ids, write};
use super::{Connections, bulk_sql};
use crate::diagnostic::Result;
use crate::engine::replay::{
    self, Alterations, Departures, Fetched, Outcome, Program, Replayed, Shape, Wanted, Work,
};
use crate::storage::{Database, Function};
use crate::value::DataType;

/// What one batch passes on to the next.
#[derive(Default)]
pub(super) struct Batches {
    /// A batch needed more columns than its statements name, so later ones will too.
    whole_rows: bool,
    pub departures: Departures,
}

/// The SQL condition on the rows to fetch, or None for no rows, and the functions that it calls.
struct Condition {
    sql: Option<String>,
    _functions: Vec<Function>,
}

impl Batches {
    /// Returns an outcome for each visit, and the values that were altered.
    pub fn apply<'work>(
        &mut self,
        connections: &Connections,
        program: &Program,
        work: &[Work<'work>],
    ) -> Result<(Vec<Outcome>, Alterations<'work>)> {
        self.apply_if(connections, program, work, &mut |_| true)
    }

    /// Changes no table unless `keeps` agrees to the outcomes.
    pub fn apply_if<'work>(
        &mut self,
        connections: &Connections,
        program: &Program,
        work: &[Work<'work>],
        keeps: &mut dyn FnMut(&[Outcome]) -> bool,
    ) -> Result<(Vec<Outcome>, Alterations<'work>)> {
        if work.is_empty() {
            return Ok(Default::default());
        }
        let database = &*connections.main;
        let conditions = conditions(database, program, work)?;
        let go_on = || database.check_signal();
        self.fetch_and_write(database, program, &conditions, keeps, |fetched, departures| {
            match program.last_wins().and_then(|it| it.apply(work, &fetched[0])) {
                None => replay::replay(
                    program,
                    work,
                    fetched,
                    departures,
                    &connections.evaluator,
                    &go_on,
                ),
                replayed => Ok(replayed),
            }
        })
    }

    /// The same for one visit, whose rows in `table` DuckDB has found by their ids.
    pub fn apply_found<'work>(
        &mut self,
        connections: &Connections,
        program: &Program,
        table: usize,
        work: Work<'work>,
    ) -> Result<(Vec<Outcome>, Alterations<'work>)> {
        let (database, evaluator) = (&*connections.main, &connections.evaluator);
        let mut conditions = conditions(database, program, &[work])?;
        let ids: Vec<i64> =
            work.found.iter().flatten().flat_map(|rows| &rows.ids).copied().collect();
        let ids = (!ids.is_empty()).then(|| row_ids(database, ids));
        if let Some(ids) = &ids {
            let sql = &mut conditions[table].sql;
            let others = sql.take().map(|others| format!(" OR {others}")).unwrap_or_default();
            *sql = Some(format!("rowid IN (FROM {}){others}", ids.sql()));
        }
        let keeps = &mut |outcomes: &[Outcome]| !matches!(outcomes, [Outcome::Refused(_)]);
        self.fetch_and_write(database, program, &conditions, keeps, |fetched, departures| {
            replay::replay(program, &[work], fetched, departures, evaluator, &|| Ok(()))
        })
    }

    fn fetch_and_write<'work>(
        &mut self,
        database: &Database,
        program: &Program,
        conditions: &[Condition],
        keeps: &mut dyn FnMut(&[Outcome]) -> bool,
        replay: impl Fn(Vec<Fetched>, &Departures) -> Result<Option<Replayed<'work>>>,
    ) -> Result<(Vec<Outcome>, Alterations<'work>)> {
        let mut targets = targets(program, conditions);
        let replayed = loop {
            match replay(self.fetch(database, &mut targets)?, &self.departures)? {
                Some(replayed) => break replayed,
                None => self.whole_rows = true,
            }
        };
        if keeps(&replayed.outcomes) {
            write(database, targets, replayed.changes)?;
            self.departures.extend(replayed.departures);
        }
        Ok((replayed.outcomes, replayed.alterations))
    }

    fn fetch(&self, database: &Database, targets: &mut [Target<'_>]) -> Result<Vec<Fetched>> {
        let fetch = |(place, target): (usize, &mut Target<'_>)| {
            let (shape, columns) = (target.shape, target.shape.fetched_columns(self.whole_rows));
            let query = match target.condition {
                None => return Ok(Fetched { columns, chunks: Vec::new() }),
                // With no ids, the rows could not be told apart later.
                Some(condition) if shape.hides_row_ids() && !shape.inexact_columns().is_empty() => {
                    let copy = target.copy_rows(database, place, condition)?;
                    bulk_sql::fetch_copied(shape, &columns, copy)
                }
                Some(condition) => bulk_sql::fetch(shape, &columns, condition),
            };
            Ok(Fetched { chunks: database.query(&query)?.chunks, columns })
        };
        targets.iter_mut().enumerate().map(fetch).collect()
    }
}

fn conditions(database: &Database, program: &Program, work: &[Work<'_>]) -> Result<Vec<Condition>> {
    let tables = program.tables.iter().zip(program.wanted(work));
    tables.map(|(shape, wanted)| condition(database, shape, wanted)).collect()
}

fn condition(database: &Database, shape: &Shape, wanted: Wanted) -> Result<Condition> {
    let Wanted::Keys(sets) = wanted else {
        return Ok(Condition { sql: Some("true".to_owned()), _functions: Vec::new() });
    };
    let (mut calls, mut functions) = (Vec::new(), Vec::new());
    for set in sets {
        let key: Vec<String> =
            set.columns().iter().map(|column| bulk_sql::column(shape, *column)).collect();
        let function =
            database.function(&DataType::Boolean, false, move |columns| set.admits(columns))?;
        calls.push(function.call(&key));
        functions.push(function);
    }
    Ok(Condition { sql: (!calls.is_empty()).then(|| calls.join(" OR ")), _functions: functions })
}

fn targets<'a>(program: &'a Program, conditions: &'a [Condition]) -> Vec<Target<'a>> {
    let tables = program.tables.iter().zip(conditions);
    tables.map(|(shape, it)| Target { shape, condition: it.sql.as_deref(), copy: None }).collect()
}
