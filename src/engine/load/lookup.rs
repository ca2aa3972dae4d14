//! Runs the queries of a batch: those that read only tables which the step does not change.

use std::collections::BTreeSet;

use super::Connections;
use crate::diagnostic::Result;
use crate::engine::replay::{Acquired, Clause, Found, Program, ResultRow, Turn, Visit};
use crate::engine::sql::{Duplicates, Prepared};
use crate::sql::bind::{Body, Query, Statement, Top};
use crate::storage::Chunks;
use crate::value::{Column, DataType, Settings, Storage};

/// A query that fails for this few records is not narrowed down further.
const FEW_RECORDS: usize = 4;

/// A record, after the place of its block in the batch.
type Placed = (usize, u32);

pub(super) struct Lookup<'a> {
    pub connections: &'a Connections,
    pub program: &'a Program,
    pub settings: &'a Settings,
    /// Each block, and those of its visits that are in the batch.
    pub blocks: &'a [(&'a Acquired, &'a [Visit])],
    /// Of one query's result.
    pub most_rows: usize,
}

#[derive(Default)]
pub(super) struct LookedUp<'a> {
    /// By block, statement and clause.
    pub found: Vec<Vec<Vec<Found<'a>>>>,
    /// The visits that need a query of their own, as to learn which record it is that fails.
    pub alone: BTreeSet<(usize, Visit)>,
}

/// The result of one clause's query, and the records that it does not cover.
#[derive(Default)]
struct Answer {
    chunks: Vec<Vec<Column>>,
    rows: usize,
    unanswered: Vec<Placed>,
}

impl<'a> Lookup<'a> {
    /// None if a query has more than `most_rows` rows.
    pub fn run(&self, statements: usize) -> Result<Option<LookedUp<'a>>> {
        let mut looked_up = LookedUp::default();
        looked_up
            .found
            .resize_with(self.blocks.len(), || (0..statements).map(|_| Vec::new()).collect());
        for statement in 0..statements {
            let queried = self.program.queried(statement);
            for clause in queried.into_iter().flat_map(|it| it.batched.iter().flatten()) {
                let (records, unanswered) = self.records(statement as u32, clause);
                let mut answer = Answer { unanswered, ..Answer::default() };
                self.ask(clause, &records, 0, &mut answer)?;
                if answer.rows > self.most_rows {
                    return Ok(None);
                }
                let visit = |record| Visit { record, statement: statement as u32 };
                looked_up
                    .alone
                    .extend(answer.unanswered.iter().map(|(block, it)| (*block, visit(*it))));
                let found = self.by_block(clause, &records, &answer.chunks)?;
                looked_up.found.iter_mut().zip(found).for_each(|(all, it)| all[statement].push(it));
            }
        }
        Ok(Some(looked_up))
    }

    /// Those to send to DuckDB, and those that cannot be sent.
    fn records(&self, statement: u32, clause: &Clause) -> (Vec<Placed>, Vec<Placed>) {
        let (mut sent, mut unfit) = (Vec::new(), Vec::new());
        for (block, (acquired, visits)) in self.blocks.iter().enumerate() {
            for visit in visits.iter().filter(|visit| visit.statement == statement) {
                let turn = Turn { program: self.program, acquired, record: visit.record };
                if turn.refusal(clause).is_none() {
                    let list = if turn.can_be_sent(clause) { &mut sent } else { &mut unfit };
                    list.push((block, visit.record));
                }
            }
        }
        (sent, unfit)
    }

    /// The records are numbered from `first`. A failure does not say whose it is, so each half of
    /// them is then asked about by itself.
    fn ask(
        &self,
        clause: &Clause,
        records: &[Placed],
        first: usize,
        answer: &mut Answer,
    ) -> Result<()> {
        if records.is_empty() || answer.rows > self.most_rows {
            return Ok(());
        }
        let database = &self.connections.main;
        let feed = database.feed(self.feed(clause, records, first));
        let input = clause.query_over(&feed.sql());
        let top = Top { amount: (self.most_rows + 1) as f64, percent: false, with_ties: false };
        let query = Query::new(
            input.columns.clone(),
            Body::Order { input, keys: Vec::new(), top: Some(top) },
        );
        let mut query = Prepared::new(Statement::Query(query), Duplicates::RowsFirst);
        match query.run(database, &[], self.settings)? {
            Ok(outcome) => {
                answer.rows += outcome.count() as usize;
                answer.chunks.extend(outcome.rows.into_iter().flat_map(|rows| rows.chunks));
            }
            Err(_) if records.len() <= FEW_RECORDS => answer.unanswered.extend(records),
            Err(_) => {
                let (early, late) = records.split_at(records.len() / 2);
                self.ask(clause, early, first, answer)?;
                self.ask(clause, late, first + early.len(), answer)?;
            }
        }
        Ok(())
    }

    fn feed(&self, clause: &Clause, records: &[Placed], first: usize) -> Chunks {
        let types = clause.sent.iter().map(|(_, data)| data.clone());
        let mut feed = Chunks::new([DataType::BigInt].into_iter().chain(types).collect());
        let mut numbers = first as i64..;
        for run in records.chunk_by(|left, right| left.0 == right.0) {
            let own = Storage::Integers(numbers.by_ref().take(run.len()).collect());
            let records: Vec<u32> = run.iter().map(|(_, record)| *record).collect();
            let values = self.blocks[run[0].0].0.sent(clause, &records);
            feed.push([Column::from_parts(own, vec![false; run.len()])].into_iter().chain(values));
        }
        feed
    }

    fn by_block(
        &self,
        clause: &'a Clause,
        records: &[Placed],
        chunks: &[Vec<Column>],
    ) -> Result<Vec<Found<'a>>> {
        let mut rows: Vec<(Placed, ResultRow<'_>)> = Vec::new();
        for chunk in chunks {
            let numbers = &chunk[chunk.len() - 1];
            let record = |row| records[numbers.get(row).as_integer().unwrap_or_default() as usize];
            rows.extend((0..numbers.len()).map(|row| (record(row), (&chunk[..], row))));
        }
        rows.sort_by_key(|(record, _)| *record);
        let mut rows = &rows[..];
        let found = self.blocks.iter().enumerate().map(|(block, (acquired, _))| {
            let own;
            (own, rows) = rows.split_at(rows.partition_point(|((of, _), _)| *of == block));
            let (records, own): (Vec<u32>, Vec<ResultRow<'_>>) =
                own.iter().map(|((_, record), row)| (*record, *row)).unzip();
            self.program.found(clause, acquired, records, &own, &self.connections.evaluator)
        });
        found.collect()
    }
}
