//! Applies a request that is sent once for each record, for many records at a time.
//!
//! There is no error table, and each record gets the verdict that SQL alone would give it.

mod compile;
mod verdict;

pub use compile::slow_repeat;
pub(in crate::engine) use verdict::Verdict;

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use indexmap::IndexSet;

use super::Connections;
use super::batch::Batches;
use super::lookup::Lookup;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Completion;
use crate::engine::client::Record;
use crate::engine::knobs;
use crate::engine::replay::{Acquired, Alterations, Evaluated, Program, Turn, Visit, Work};
use crate::engine::sql::{Activity, Duplicates, Prepared};
use crate::sql::bind::{self, Field, RowChange, SessionState};
use crate::sql::catalog::{Table, TableName};
use crate::sql::syntax::ast::{Statement, StatementKind};
use crate::storage::lake::Need;
use crate::storage::state::originals::{self, Kind, OriginalGroup};
use crate::storage::state::{self, rejects::RejectGroup};
use crate::storage::tables::{LiveCatalog, check_still_bound, needs_of_change};
use crate::storage::{Chunks, Database};
use crate::value::{Column, Value};
use compile::Changes;
use verdict::{failure, verdicts};

/// The most rows that one query may find for the records of a batch.
const FOUND_ROWS: usize = 1 << 20;

pub(in crate::engine) struct Repeater {
    connections: Connections,
    /// Of each statement.
    tables: Vec<Arc<Table>>,
    /// Whether each is a MERGE, which may be replayed as an upsert.
    merges: Vec<bool>,
    needs: Vec<Need>,
    program: Option<Program>,
    /// For one statement that reads other rows than it changes, where a batch will not do.
    prepared: Option<Prepared>,
    batches: Batches,
    /// How many values have been altered to fit their columns.
    pub altered: u64,
}

pub(in crate::engine) enum Applied {
    /// A verdict for each statement of each record, and whether the changes were made.
    Judged(Vec<Verdict>, bool),
    /// Nothing was done, since the record at this place needs a query of its own.
    Barred(usize),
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
        let Some(Changes { bound, program }) =
            Changes::of(statements, fields, &LiveCatalog::new(database), session)?
        else {
            return Ok(None);
        };
        let prepared = match &bound[0].change {
            RowChange::General(statement) if is_alone => {
                Some(Prepared::new(statement.clone(), Duplicates::KeysFirst))
            }
            _ => None,
        };
        let needs_sql =
            |it: &Program| it.queries_each_record() || knobs::queries_each_record() && it.has_sql();
        let program = program.filter(|it| !needs_sql(it));
        if program.is_none() && prepared.is_none() {
            return Ok(None);
        }
        Ok(Some(Self {
            connections: Connections::new(Rc::clone(database))?,
            needs: (bound.iter())
                .flat_map(|it| match &it.change {
                    RowChange::General(bind::Statement::Change(change)) => needs_of_change(change),
                    change => Need::table(&it.table, matches!(change, RowChange::Insert(_))),
                })
                .collect(),
            tables: bound.into_iter().map(|statement| statement.table).collect(),
            merges: statements
                .iter()
                .map(|it| matches!(it.kind, StatementKind::Merge(_)))
                .collect(),
            program,
            prepared,
            batches: Batches::default(),
            altered: 0,
        }))
    }

    /// Makes the changes only if `keeps` agrees. SQL cannot wait for that, and ends with the first
    /// record that fails instead.
    pub fn apply(
        &mut self,
        records: &[Record],
        job: &str,
        session: &SessionState,
        keeps: &dyn Fn(&[Verdict]) -> bool,
    ) -> Result<Applied> {
        let alone = match self.replay(records, job, session, keeps)? {
            None => records,
            Some(Applied::Barred(0)) => &records[..1],
            Some(applied) => return Ok(applied),
        };
        let Some(prepared) = &mut self.prepared else { return Ok(Applied::Barred(0)) };
        let verdicts = each(prepared, &self.connections.main, &self.tables[0], alone, session)?;
        Ok(Applied::Judged(verdicts, true))
    }

    /// None if there is no program.
    fn replay(
        &mut self,
        records: &[Record],
        job: &str,
        session: &SessionState,
        keeps: &dyn Fn(&[Verdict]) -> bool,
    ) -> Result<Option<Applied>> {
        let Some(program) = &self.program else { return Ok(None) };
        let (connections, tables, batches) = (&self.connections, &self.tables, &mut self.batches);
        connections.main.lock(&self.needs)?;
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
        let barred = |block: usize, visit: &Visit| {
            let before = runs[..block].iter().map(|(_, good)| good.len()).sum::<usize>();
            let mut good = (0..records.len()).filter(|place| records[*place].index.is_ok());
            Applied::Barred(good.nth(before + visit.record as usize).unwrap_or(0))
        };
        for (block, acquired) in acquired.iter().enumerate() {
            if let Some(visit) =
                acquired.visits.iter().find(|it| has_bad_field(program, acquired, it))
            {
                return Ok(Some(barred(block, visit)));
            }
        }
        let blocks: Vec<_> = acquired.iter().map(|it| (it, &it.visits[..])).collect();
        let most_rows = knobs::batch_records().map_or(FOUND_ROWS, |rows| rows as usize);
        let settings = &session.settings;
        let lookup = Lookup { connections, program, settings, blocks: &blocks, most_rows };
        let Some(looked_up) = lookup.run(tables.len())? else {
            return Ok(Some(Applied::Barred(records.len() / 2)));
        };
        if let Some((block, visit)) = looked_up.alone.first() {
            return Ok(Some(barred(*block, visit)));
        }
        let work = blocks.iter().zip(&looked_up.found);
        let work: Vec<_> =
            work.map(|(&(acquired, visits), found)| Work { acquired, visits, found }).collect();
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
        Ok(Some(Applied::Judged(verdicts, is_kept)))
    }

    /// Those that it changes.
    pub fn tables(&self) -> Vec<&TableName> {
        IndexSet::<_>::from_iter(self.tables.iter().map(|table| &table.name)).into_iter().collect()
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

/// A load refuses a record for a bad field in a query. A request fails only if a row reaches it.
fn has_bad_field(program: &Program, acquired: &Acquired, visit: &Visit) -> bool {
    let turn = Turn { program, acquired, record: visit.record };
    let queried = program.queried(visit.statement as usize);
    let mut clauses = queried.into_iter().flat_map(|it| it.batched.iter().flatten());
    clauses.any(|clause| turn.refusal(clause).is_some())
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
