//! Applies a request that is sent once for each record, for many records at a time.
//!
//! There is no error table, and each record gets the verdict that SQL alone would give it.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Connections;
use super::batch::Batches;
use crate::diagnostic::{Diagnostic, Result, UNSUPPORTED};
use crate::engine::Completion;
use crate::engine::client::Record;
use crate::engine::replay::{
    Alterations, Evaluated, Outcome, Program, Request, RouteRequest, Screening, Strictness, Verb,
    Work, merge_as_upsert,
};
use crate::engine::sql::{Activity, Duplicates, Prepared};
use crate::sql::Violation;
use crate::sql::bind::{Callee, Checker, Field, RecordStatement, RowChange, SessionState};
use crate::sql::catalog::{Origin, Table};
use crate::sql::syntax::ast::{Statement, StatementKind};
use crate::storage::lake::Need;
use crate::storage::state::originals::{self, Kind, OriginalGroup};
use crate::storage::state::{self, rejects::RejectGroup};
use crate::storage::tables::{LiveCatalog, check_still_bound};
use crate::storage::{Chunks, Database};
use crate::value::{Column, Value};

/// What one statement did with one record.
pub(in crate::engine) type Verdict = Result<Completion, Box<Diagnostic>>;

pub(in crate::engine) struct Repeater {
    connections: Connections,
    /// Of each statement.
    tables: Vec<Arc<Table>>,
    /// Whether each is a MERGE, which may be replayed as an upsert.
    merges: Vec<bool>,
    needs: Vec<Need>,
    way: Way,
    batches: Batches,
    /// How many values have been altered to fit their columns.
    pub altered: u64,
}

enum Way {
    Replay(Box<Program>),
    /// For one statement that reads other rows than it changes.
    Sql(Box<Prepared>),
}

impl Repeater {
    /// None if only plain requests can do it. `is_alone` says that a request is one statement
    /// with one record.
    pub fn new(
        database: &Rc<Database>,
        statements: &[Statement],
        fields: &[Field],
        session: &SessionState,
        is_alone: bool,
    ) -> Result<Option<Self>> {
        let (catalog, mut mistake) = (&LiveCatalog::new(database), None);
        if !statements.iter().all(|it| is_one_change(it, catalog, session)) {
            return Ok(None);
        }
        let sink = &mut |found: Diagnostic| {
            mistake = mistake.take().or(Some(found).filter(Diagnostic::is_error))
        };
        let mut checker = Checker { catalog, session, fields: Some(fields), sink };
        let bound: Option<Vec<_>> = statements
            .iter()
            .map(|it| match &it.kind {
                StatementKind::Invoke(exec) => {
                    checker.record_macro(exec, false).map(|(typed, _)| typed)
                }
                _ => checker.record_statement(it),
            })
            .collect();
        let Some(bound) = bound else { return mistake.map_or(Ok(None), Err) };
        let is_general = |it: &RecordStatement| {
            matches!(it.change, RowChange::General(_)) && merge_as_upsert(&it.change).is_none()
        };
        let way = match &bound[..] {
            [only @ RecordStatement { change: RowChange::General(statement), .. }]
                if is_alone && is_general(only) =>
            {
                Way::Sql(Box::new(Prepared::new(statement.clone(), Duplicates::KeysFirst)))
            }
            _ if bound.iter().any(is_general) => return Ok(None),
            _ => match Program::compile(&request(&bound, session), catalog) {
                Err(failure) if failure.code == &UNSUPPORTED => return Ok(None),
                program => Way::Replay(Box::new(program?)),
            },
        };
        let connections = Connections::new(Rc::clone(database))?;
        let needs = bound
            .iter()
            .flat_map(|it| Need::table(&it.table, matches!(it.change, RowChange::Insert(_))))
            .collect();
        let tables = bound.into_iter().map(|statement| statement.table).collect();
        let merges =
            statements.iter().map(|it| matches!(it.kind, StatementKind::Merge(_))).collect();
        let batches = Batches::default();
        Ok(Some(Self { connections, tables, merges, needs, way, batches, altered: 0 }))
    }

    /// A verdict for each statement of each record, and whether the changes were made: only if
    /// `keeps` agrees. SQL cannot wait for that, and ends with the first record that fails instead.
    pub fn apply(
        &mut self,
        records: &[Record],
        job: &str,
        session: &SessionState,
        keeps: &dyn Fn(&[Verdict]) -> bool,
    ) -> Result<(Vec<Verdict>, bool)> {
        let Self { connections, tables, needs, way, batches, .. } = self;
        let program = match way {
            Way::Replay(program) => program,
            Way::Sql(prepared) => {
                return Ok((
                    each(prepared, &connections.main, &tables[0], records, session)?,
                    true,
                ));
            }
        };
        connections.main.lock(needs)?;
        tables.iter().try_for_each(|table| check_still_bound(&connections.main, table))?;
        let (mut runs, mut acquired) = (Vec::new(), Vec::new());
        for run in records.chunk_by(|left, right| Rc::ptr_eq(&left.block, &right.block)) {
            let good: Vec<u32> = run.iter().filter_map(|record| record.index.ok()).collect();
            let fields =
                run[0].block.columns.iter().map(|column| match column.len() == good.len() {
                    true => Evaluated::from(Arc::clone(column)),
                    false => Evaluated::from(Arc::new(column.take(&good))),
                });
            let (fields, all) = (fields.collect::<Vec<_>>(), Vec::from_iter(0..good.len() as u32));
            if !good.is_empty() {
                acquired.push(program.acquire(
                    &fields,
                    good.len(),
                    &all,
                    &connections.evaluator,
                )?);
                runs.push((&run[0], good));
            }
        }
        if acquired.iter().any(|acquired| !acquired.refused.is_empty()) {
            return Err(Diagnostic::internal("a record was screened"));
        }
        let work: Vec<_> = acquired.iter().map(|it| Work::of(it, &it.visits)).collect();
        let mut judged = None;
        let (_, alterations) = batches.apply_if(connections, program, &work, &mut |outcomes| {
            let verdicts = verdicts(records, tables, outcomes);
            let is_kept = keeps(&verdicts);
            judged = Some((verdicts, is_kept));
            is_kept
        })?;
        let (mut verdicts, is_kept) = judged.unwrap_or_else(|| {
            let verdicts = verdicts(records, tables, &[]);
            let is_kept = keeps(&verdicts);
            (verdicts, is_kept)
        });
        for (verdict, _) in verdicts.iter_mut().zip(self.merges.iter().cycle()).filter(|it| *it.1) {
            verdict.iter_mut().for_each(|done| done.activity = Activity::Merge);
        }
        if is_kept && !alterations.is_empty() {
            self.altered += alterations.len() as u64;
            self.keep_originals(&runs, alterations, job, session)?;
        }
        Ok((verdicts, is_kept))
    }

    pub fn transaction_ended(&mut self) {
        self.batches.departures.clear();
    }

    /// `runs` have a record of each block, and the good records of it that were applied.
    fn keep_originals(
        &self,
        runs: &[(&Record, Vec<u32>)],
        alterations: Alterations<'_>,
        job: &str,
        session: &SessionState,
    ) -> Result<()> {
        let (mut groups, mut ids) = (Vec::new(), HashMap::new());
        let mut columns = originals::COLUMNS.map(|data| Column::new(&data));
        for (run, visit, altered) in alterations {
            let ((record, good), table) = (&runs[run], &self.tables[visit.statement as usize]);
            let id = ids
                .entry((visit.statement, altered.column, altered.alteration))
                .or_insert_with(|| {
                    let (id, column) =
                        (RejectGroup::new_id(), table.columns[altered.column].name.clone());
                    let alteration = altered.alteration.describe().to_owned();
                    let kind = Kind { target: table.name.clone(), column, alteration };
                    let (started, file) =
                        (session.settings.now.utc, Some(record.block.path().display().to_string()));
                    groups.push(OriginalGroup {
                        id,
                        kind,
                        job: job.into(),
                        started,
                        branch: 1,
                        file,
                    });
                    id
                });
            let line = record.block.line(good[visit.record as usize] as usize).cast_signed();
            let values = [Value::Integer(*id), Value::Integer(line), Value::Text(altered.original)];
            columns.iter_mut().zip(&values).for_each(|(column, value)| column.push(value));
        }
        let mut rows = Chunks::new(originals::COLUMNS.to_vec());
        rows.push(columns);
        state::ensure(&self.connections.main)?;
        originals::add(&self.connections.main, &groups, rows)
    }
}

/// Itself, or as a macro. The replay would not check a NOT NULL parameter.
fn is_one_change(statement: &Statement, catalog: &LiveCatalog<'_>, session: &SessionState) -> bool {
    use StatementKind::{Delete, Insert, Invoke, Merge, Update};
    let changes = |it: &Statement| matches!(it.kind, Insert(_) | Update(_) | Delete(_) | Merge(_));
    let Invoke(exec) = &statement.kind else { return changes(statement) };
    Callee::of(exec, catalog, session).is_ok_and(|callee| {
        !callee.declared.parameters.iter().any(|it| it.not_null)
            && matches!(callee.statements(statement.span).as_deref(), Ok([only]) if changes(only))
    })
}

fn request<'a>(bound: &'a [RecordStatement], session: &'a SessionState) -> Request<'a> {
    let (mut targets, mut statements) = (Vec::<(Arc<Table>, _)>::new(), Vec::new());
    for statement in bound {
        let table = &statement.table;
        let target = targets.iter().position(|(known, _)| known.name == table.name);
        statements.push((target.unwrap_or(targets.len()), statement, Screening::Nothing));
        if target.is_none() {
            let rejects_altered = table.origin != Origin::Teradata;
            targets
                .push((Arc::clone(table), Strictness { rejects_altered, ..Strictness::default() }));
        }
    }
    let routes = vec![RouteRequest { condition: None, statements: 0..bound.len() }];
    Request { targets, statements, routes, session, initial_load: false }
}

fn each(
    prepared: &mut Prepared,
    database: &Database,
    table: &Table,
    records: &[Record],
    session: &SessionState,
) -> Result<Vec<Verdict>> {
    let mut verdicts = Vec::new();
    for record in records {
        database.check_signal()?;
        verdicts.push(match record.values() {
            Err(misfit) => Err(Box::new(misfit)),
            Ok(values) => match prepared.run(database, &values, &session.settings)? {
                Ok(done) => {
                    Ok(Completion { activity: done.activity, count: done.count(), statement: 0 })
                }
                Err(refusal) => Err(failure(record, table, refusal.violation, refusal.column)),
            },
        });
        if verdicts.last().is_some_and(Result::is_err) {
            break;
        }
    }
    Ok(verdicts)
}

/// `outcomes` are those of the records that fit their fields.
fn verdicts(records: &[Record], tables: &[Arc<Table>], outcomes: &[Outcome]) -> Vec<Verdict> {
    let (mut verdicts, mut outcomes) = (Vec::with_capacity(outcomes.len()), outcomes.iter());
    for record in records {
        match record.index {
            Err(bad) => verdicts.extend(tables.iter().map(|_| Err(Box::new(record.misfit(bad))))),
            Ok(_) => {
                let pairs = tables.iter().zip(&mut outcomes);
                verdicts.extend(pairs.map(|(table, outcome)| verdict(record, table, outcome)));
            }
        }
    }
    verdicts
}

fn verdict(record: &Record, table: &Table, outcome: &Outcome) -> Verdict {
    let (activity, count) = match outcome {
        Outcome::Inserted(count) => (Activity::Insert, *count),
        Outcome::Updated(count) => (Activity::Update, *count),
        Outcome::Deleted(count) => (Activity::Delete, *count),
        Outcome::Merged { inserted, updated, deleted } => {
            (Activity::Merge, inserted + updated + deleted)
        }
        Outcome::Refused(refusal) => match (refusal.cause, refusal.verb) {
            (Violation::Missing, Verb::Delete) => (Activity::Delete, 0),
            (Violation::Missing, _) => (Activity::Update, 0),
            (cause, _) => return Err(failure(record, table, cause, refusal.column)),
        },
    };
    Ok(Completion { activity, count: count.into(), statement: 0 })
}

fn failure(
    record: &Record,
    table: &Table,
    cause: Violation,
    column: Option<usize>,
) -> Box<Diagnostic> {
    // A load calls an equal row a duplicate row, where a request finds its key first.
    let cause = match (cause, table.unique_keys.iter().find(|key| key.nulls_equal)) {
        (Violation::DuplicateRow, Some(key)) => Violation::DuplicateKey { primary: key.primary },
        _ => cause,
    };
    let reason = match cause {
        Violation::Altered(_) => "the value would be altered to fit",
        _ => cause.reason(),
    };
    let column = column.and_then(|column| table.columns.get(column));
    let place = column.map(|column| format!("column `{}` of ", column.name)).unwrap_or_default();
    Box::new(record.failure(cause.number(), &format!("{reason}, for {place}`{}`", table.name)))
}
