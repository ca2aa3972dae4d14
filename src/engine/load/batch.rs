//! One batch against the targets: fetch, replay, write.

use std::ops::Range;
use std::sync::Arc;

use super::Connections;
use super::bulk_sql;
use crate::diagnostic::Result;
use crate::engine::replay::{
    self, Alterations, Departures, Fetched, NetChange, Outcome, Program, RowSet, Shape, Wanted,
    Work,
};
use crate::storage::emit::delete_rows;
use crate::storage::{Database, Function, RowSource, VectorWriter};
use crate::value::{Column, DataType, Storage, Value};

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
    /// Returns an outcome for each visit.
    pub fn apply(
        &mut self,
        connections: &Connections,
        program: &Program,
        work: &[Work<'_>],
        alterations: &mut Alterations,
    ) -> Result<Vec<Outcome>> {
        if work.is_empty() {
            return Ok(Vec::new());
        }
        let database = &*connections.main;
        let conditions = program
            .tables
            .iter()
            .zip(program.wanted(work))
            .map(|(shape, wanted)| condition(database, shape, wanted));
        let conditions = conditions.collect::<Result<Vec<_>>>()?;
        let replayed = loop {
            let fetch = |(shape, condition)| fetch(database, shape, condition, self.whole_rows);
            let fetched: Vec<_> =
                program.tables.iter().zip(&conditions).map(fetch).collect::<Result<_>>()?;
            if let Some(replayed) = program.last_wins().and_then(|it| it.apply(work, &fetched[0])) {
                break replayed;
            }
            let go_on = || database.check_signal();
            match replay::replay(
                program,
                work,
                fetched,
                &self.departures,
                &connections.oracle,
                &go_on,
            )? {
                Some(replayed) => break replayed,
                None => self.whole_rows = true,
            }
        };
        write(database, program, replayed.changes, &conditions)?;
        self.departures.extend(replayed.departures);
        replayed
            .alterations
            .into_iter()
            .for_each(|(kind, count)| *alterations.entry(kind).or_default() += count);
        Ok(replayed.outcomes)
    }
}

fn condition(database: &Database, shape: &Shape, wanted: Wanted) -> Result<Condition> {
    let Wanted::Keys(sets) = wanted else {
        return Ok(Condition { sql: Some("true".to_owned()), _functions: Vec::new() });
    };
    let (mut calls, mut functions) = (Vec::new(), Vec::new());
    for set in sets {
        let key: Vec<String> =
            set.columns.iter().map(|column| bulk_sql::column(shape, *column)).collect();
        let function =
            database.function(&DataType::Boolean, false, move |columns| set.admits(columns))?;
        calls.push(function.call(&key));
        functions.push(function);
    }
    Ok(Condition { sql: (!calls.is_empty()).then(|| calls.join(" OR ")), _functions: functions })
}

fn fetch(
    database: &Database,
    shape: &Shape,
    condition: &Condition,
    whole_rows: bool,
) -> Result<Fetched> {
    let columns = shape.fetched_columns(whole_rows);
    let chunks = match &condition.sql {
        Some(condition) => database.query(&bulk_sql::fetch(shape, &columns, condition))?.chunks,
        None => Vec::new(),
    };
    Ok(Fetched { columns, chunks })
}

/// Children leave before their parents could, and arrive after them.
fn write(
    database: &Database,
    program: &Program,
    mut changes: Vec<NetChange>,
    conditions: &[Condition],
) -> Result<()> {
    for ((shape, change), condition) in program.tables.iter().zip(&mut changes).zip(conditions) {
        let Some(fetched) = condition.sql.as_ref().filter(|_| !change.deleted.is_empty()) else {
            continue;
        };
        if shape.hides_row_ids() {
            database.execute(&bulk_sql::delete_where(&shape.table, fetched))?;
            change.untouched.take().map_or(Ok(()), |rows| insert(database, shape, rows))?;
        } else {
            let nulls = vec![false; change.deleted.len()];
            let ids =
                Column::from_parts(Storage::Integers(std::mem::take(&mut change.deleted)), nulls);
            let feed = database.rows(vec![DataType::BigInt], vec![ids]);
            database.execute(&delete_rows(&shape.table, "c0", &feed.sql()).join("; "))?;
        }
    }
    let mut waves: Vec<_> =
        changes.iter_mut().map(|change| std::mem::take(&mut change.inserted).into_iter()).collect();
    while waves.iter().any(|waves| waves.len() > 0) {
        for (shape, waves) in program.tables.iter().zip(&mut waves) {
            waves.next().map_or(Ok(()), |rows| insert(database, shape, rows))?;
        }
    }
    for (shape, change) in program.tables.iter().zip(changes) {
        let columns = shape.set_in_place();
        if let Some((ids, rows)) = change.updated.filter(|_| !columns.is_empty()) {
            let feed = database.feed(Cells::new(shape, &columns, rows, Some(ids)));
            database.execute(&bulk_sql::update(&shape.table, &columns, &feed.sql()))?;
        }
    }
    Ok(())
}

fn insert(database: &Database, shape: &Shape, rows: RowSet) -> Result<()> {
    let columns = shape.stored_columns();
    let feed = database.feed(Cells::new(shape, &columns, rows, None));
    database.execute_in_any_order(&bulk_sql::insert(&shape.table, &columns, &feed.sql())).map(drop)
}

/// Some columns of the replay's rows, then their ids if they have any.
struct Cells {
    rows: RowSet,
    columns: Arc<[usize]>,
    ids: Vec<i64>,
    types: Vec<DataType>,
}

impl Cells {
    fn new(shape: &Shape, columns: &[usize], rows: RowSet, ids: Option<Vec<i64>>) -> Self {
        let types = columns.iter().map(|column| shape.types[*column].data.clone());
        let types = types.chain(ids.as_ref().map(|_| DataType::BigInt)).collect();
        Self { rows, columns: columns.into(), ids: ids.unwrap_or_default(), types }
    }
}

impl RowSource for Cells {
    fn types(&self) -> &[DataType] {
        &self.types
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn fill<'source>(
        &'source self,
        column: usize,
        rows: Range<usize>,
        output: &mut VectorWriter<'source>,
    ) {
        let Some(&column) = self.columns.get(column) else {
            return self.ids[rows].iter().for_each(|id| output.push(&Value::Integer(*id)));
        };
        self.rows.locate(column, rows, |values, places| {
            output.extend(values, places.iter().map(|place| *place as usize));
        });
    }
}
