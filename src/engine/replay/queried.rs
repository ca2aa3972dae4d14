//! A statement that reads other rows than its own: subqueries, joins, MERGE and INSERT .. SELECT.
//!
//! DuckDB only finds the rows of other tables, for one record or for a whole batch. A further
//! statement of the program takes each as its record, so the account is that of any statement.

use std::ops::Range;
use std::sync::Arc;

use super::program::{Filter, Slot};
use super::{Acquired, AlteredValue, Evaluated, Program, Refusal, SqlEvaluator, Verb, Visit};
use crate::diagnostic::Result;
use crate::sql::bind::{self, Body, FromItem, Query};
use crate::sql::catalog::{Origin, TableName};
use crate::value::{Column, DataType, Value};

#[derive(Debug)]
pub struct Queried {
    pub verb: bind::Verb,
    /// At most one to delete, one to update and one to insert, in that order. Their parameters are
    /// slots, and unless they insert, their queries end with row ids.
    pub clauses: Vec<Clause>,
    /// The same for a whole batch, or else what keeps the statement from that.
    pub batched: Result<Vec<Clause>, &'static str>,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub verb: Verb,
    /// That of a batch reads the records as its first table, and ends with the record's number.
    pub query: Query,
    /// After the number, the columns of that table.
    pub sent: Vec<(Slot, DataType)>,
    /// The program's statement for the rows that the query finds, and the fields that it reads.
    pub statement: usize,
    pub(super) arguments: Vec<Argument>,
    /// Only the inputs that decide which rows are found, and their rules.
    pub(super) filter: Arc<Filter>,
    pub(super) values: Vec<NewValue>,
}

/// What a clause gives to one column.
#[derive(Clone, Debug)]
pub(super) struct NewValue {
    pub column: usize,
    /// The inputs that it reads.
    pub slots: Vec<Slot>,
    /// Whether it is its one input, and nothing more.
    pub is_input: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Argument {
    Input(Slot),
    /// A column of the query, which fails with the inputs that it was computed from.
    Selected {
        place: usize,
        data: DataType,
        slots: Vec<Slot>,
    },
}

/// One record, before a [`Queried`] of `program`.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub program: &'a Program,
    pub acquired: &'a Acquired,
    pub record: u32,
}

/// A row of a query's result, as a chunk and a place in it.
pub type ResultRow<'a> = (&'a [Column], usize);

/// The rows of one clause, for some records of one block.
#[derive(Debug)]
pub struct Found<'a> {
    pub(super) clause: &'a Clause,
    /// For each row, the record that it was found for. They are in order.
    records: Vec<u32>,
    /// Of the stored row that each changes, if DuckDB has found those too.
    pub ids: Vec<i64>,
    pub(super) acquired: Acquired,
}

impl<'a> Turn<'a> {
    pub fn parameters(self) -> Vec<Value<'a>> {
        let value = |input: &'a Evaluated| match input.column.is_empty() {
            true => Value::Null,
            false => input.get(self.record),
        };
        self.acquired.inputs.iter().map(value).collect()
    }

    /// Every field of a WHERE is judged before any row is looked for.
    pub fn refusal(self, clause: &Clause) -> Option<Refusal> {
        let inputs = &self.acquired.inputs;
        self.program.first_broken(&clause.filter.rules, inputs, self.record).map(|(_, it)| it)
    }

    /// Whether DuckDB's types hold the values that a batch's query reads of the record.
    pub fn can_be_sent(self, clause: &Clause) -> bool {
        let scale = DataType::STORED_NUMBER_SCALE;
        clause.sent.iter().filter(|(_, data)| data.is_floating()).all(|(slot, _)| {
            let number = self.acquired.inputs[*slot].get(self.record).as_decimal();
            number.is_none_or(|it| it.scale <= scale && it.rescale(scale).is_some())
        })
    }

    pub fn altered_in_filter(self, clause: &Clause) -> Vec<AlteredValue<'a>> {
        let altered = clause.filter.inputs.iter().filter_map(|(slot, column)| {
            Some(AlteredValue::new((*column)?, self.acquired.inputs[*slot].original(self.record)?))
        });
        altered.collect()
    }

    /// The record's field that is to blame for a column of a clause.
    pub(super) fn field(self, clause: &Clause, column: usize) -> Option<usize> {
        let value = clause.values.iter().find(|value| value.column == column)?;
        let has_failed = |slot: Slot| self.acquired.inputs[slot].fault(self.record).is_some();
        let slot = value.slots.iter().find(|slot| value.is_input || has_failed(**slot))?;
        self.program.inputs[*slot].field
    }
}

impl Acquired {
    /// The columns that a batch's query reads of `records`, after their numbers.
    pub fn sent(&self, clause: &Clause, records: &[u32]) -> Vec<Column> {
        clause.sent.iter().map(|(slot, _)| self.inputs[*slot].column.take(records)).collect()
    }

    /// `column`, with what became of the value in each of `slots` for the record of each row.
    fn spread(&self, column: Column, slots: &[Slot], records: &[u32]) -> Evaluated {
        let mut spread = Evaluated::from(Arc::new(column));
        for input in slots.iter().map(|slot| &self.inputs[*slot]) {
            let rows = || (0..).zip(records);
            if !input.faults.is_empty() {
                spread.add_faults(rows().filter_map(|(row, it)| Some((row, input.fault(*it)?))));
            }
            if !input.alterations.is_empty() {
                let altered = rows().filter_map(|(row, it)| Some((row, input.original(*it)?)));
                spread.add_alterations(altered);
            }
        }
        spread
    }
}

impl Queried {
    /// Whether the clauses that are left must not run, as an upsert's INSERT after a match.
    pub fn is_settled_by(&self, found: &[Found<'_>]) -> bool {
        self.verb == bind::Verb::Update && found.iter().any(|rows| !rows.ids.is_empty())
    }
}

/// Whether a query's result may depend on the rows of table `name`.
pub(super) fn may_read(query: &Query, name: &TableName) -> bool {
    query.sources().into_iter().any(|source| {
        matches!(source, FromItem::Table { table, .. }
            if table.name == *name || table.origin == Origin::ForeignView)
    })
}

impl Clause {
    /// The query of a batch whose records are the table expression `records`.
    pub fn query_over(&self, records: &str) -> Query {
        let mut query = self.query.clone();
        if let Body::Select { from, .. } = &mut *query.body
            && let Some(FromItem::Table { table, .. }) = from.first_mut()
        {
            Arc::make_mut(table).query = Some(records.into());
        }
        query
    }
}

impl Program {
    /// `rows` are those that the clause's query gave for `records` of the block `of`, one for each.
    pub fn found<'a>(
        &self,
        clause: &'a Clause,
        of: &Acquired,
        records: Vec<u32>,
        rows: &[ResultRow<'_>],
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Found<'a>> {
        let field = |argument: &Argument| match argument {
            Argument::Input(slot) => {
                of.spread(of.inputs[*slot].column.take(&records), &[*slot], &records)
            }
            Argument::Selected { place, data, slots } => {
                let mut column = Column::new(data);
                rows.iter().for_each(|(chunk, row)| column.push(&chunk[*place].get(*row)));
                of.spread(column, slots, &records)
            }
        };
        let fields: Vec<Evaluated> = clause.arguments.iter().map(field).collect();
        let mut acquired = self.evaluate(Some(clause.statement), &fields, rows.len(), evaluator)?;
        let visit = |record| Visit { record, statement: clause.statement as u32 };
        acquired.visits = (0..rows.len() as u32).map(visit).collect();
        let mut ids = Vec::new();
        if self.statements[clause.statement].filter.as_ref().is_some_and(|it| it.by_row_id) {
            ids.extend(rows.iter().filter_map(|(chunk, row)| chunk.last()?.get(*row).as_integer()));
        }
        Ok(Found { clause, records, ids, acquired })
    }
}

impl Found<'_> {
    /// Those of the records from `first` to `last`.
    pub(super) fn rows_of(&self, first: u32, last: u32) -> Range<usize> {
        let start = self.records.partition_point(|record| *record < first);
        start..self.records.partition_point(|record| *record <= last)
    }
}
