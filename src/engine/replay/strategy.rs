//! What a program's statements cost, for `plan`, for `lint` and for the size of a batch.

use super::program::{CompiledStatement, Filter, Narrowing, Probe, Term};
use super::{Program, Shape};

/// How a statement is carried out.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Strategy {
    /// Records whose keys are new go straight into the empty table; the others are replayed.
    Append,
    /// The last record with each key replaces the row. A batch with a bad value is replayed.
    LastWins {
        /// The columns by which each batch reads the target.
        key: Vec<String>,
    },
    Replay {
        /// The stored rows that each batch reads, as a table and the columns that pick them.
        /// No columns means the whole table.
        fetches: Vec<(String, Vec<String>)>,
        /// Whether each changed row needs a one-row query, for a rule that only DuckDB knows.
        asks_for_each_row: bool,
    },
    /// A query for each record finds the rows, which are then replayed.
    EachRecord,
}

impl Program {
    pub fn queries_each_record(&self) -> bool {
        self.statements.iter().flat_map(|it| &it.queried).any(|queried| queried.batched.is_err())
    }

    /// Whether every batch reads a table.
    pub fn looks_rows_up(&self) -> bool {
        let reads = |it: &CompiledStatement| it.queried.is_some() || it.bounds().is_some();
        (!self.probes.is_empty() || self.statements.iter().any(reads))
            && self.appending_insert().is_none()
    }

    /// The statements that a batch replays for one of the APPLY.
    fn replayed(&self, index: usize) -> Vec<&CompiledStatement> {
        match self.queried(index).map(|queried| &queried.batched) {
            Some(Ok(clauses)) => clauses.iter().map(|it| &self.statements[it.statement]).collect(),
            _ => vec![&self.statements[index]],
        }
    }

    /// The tables that a batch reads for a statement, each with the columns that pick its rows.
    pub fn fetches(&self, index: usize) -> impl Iterator<Item = (&Shape, Vec<usize>)> {
        let mut fetches = Vec::new();
        for statement in self.replayed(index) {
            let own = &self.tables[statement.table];
            let range =
                statement.bounds().map(|it| (statement.table, vec![own.orders[it.order].0]));
            let used = statement.probes.iter().filter(|used| used.covered_by.is_none());
            let probes = used.map(|used| {
                let Probe { table, columns } = &self.probes[used.probe];
                (*table, self.tables[*table].sources(columns))
            });
            for fetch in range.into_iter().chain(probes) {
                if !fetches.contains(&fetch) {
                    fetches.push(fetch);
                }
            }
        }
        fetches.into_iter().map(|(table, columns)| (&self.tables[table], columns))
    }

    pub fn strategy(&self, index: usize) -> Strategy {
        if self.queried(index).is_some_and(|queried| queried.batched.is_err()) {
            return Strategy::EachRecord;
        }
        if self.appending_insert().is_some() {
            return Strategy::Append;
        }
        let mut fetches = Vec::new();
        for (Shape { table, .. }, columns) in self.fetches(index) {
            let name = |column: &usize| {
                table
                    .columns
                    .get(*column)
                    .map_or("an index expression", |column| &column.name)
                    .to_owned()
            };
            fetches.push((table.name.to_string(), columns.iter().map(name).collect()));
        }
        if self.last_wins().is_some() {
            return Strategy::LastWins { key: fetches.swap_remove(0).1 };
        }
        let asks_for_each_row =
            self.replayed(index).into_iter().any(CompiledStatement::asks_for_each_row);
        Strategy::Replay { fetches, asks_for_each_row }
    }

    /// What a statement does that is far slower than a bulk load, and why.
    pub fn slowness(&self, index: usize) -> Option<(&'static str, &'static str)> {
        if let Some(Err(reason)) = self.queried(index).map(|queried| &queried.batched) {
            return Some(("runs a query for each record", reason));
        }
        let replayed = self.replayed(index);
        if replayed.iter().any(|it| it.asks_for_each_row()) {
            let reason = "only DuckDB can judge what it computes from the stored row";
            return Some(("runs a query for each row that it changes", reason));
        }
        let reason = "its WHERE has no equality, list or closed range by which to look rows up";
        let mut filters = replayed.iter().flat_map(|statement| &statement.filter);
        filters
            .any(Filter::scans)
            .then_some(("tests most rows of its table for each record", reason))
    }
}

impl CompiledStatement {
    fn asks_for_each_row(&self) -> bool {
        self.update.iter().any(|update| {
            let consequences = update.consequences.iter().map(|(_, term)| term);
            let mut terms = consequences.chain(update.checks.iter().map(|(_, term, _)| term));
            terms.any(|term| matches!(term, Term::Asked(_)))
        })
    }
}

impl Filter {
    /// Whether it tests rows that it then leaves alone, with no bound on their number.
    fn scans(&self) -> bool {
        let Some(rest) = &self.rest else { return false };
        match &self.narrowing {
            Some(Narrowing::Range(it)) => {
                it.low.and(it.high).is_none() && rest.conjuncts().len() > 1
            }
            Some(Narrowing::Alternatives(_)) => false,
            None => self.lookup.is_none(),
        }
    }
}
