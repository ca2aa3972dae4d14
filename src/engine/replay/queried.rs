//! A statement that reads other rows than its own: subqueries, joins, MERGE and INSERT .. SELECT.
//!
//! For each record, DuckDB only finds the rows, and the values that they get from other rows. A
//! second program then converts, judges and applies those, so the account is that of any statement.

use std::sync::Arc;

use super::program::{Filter, Slot};
use super::{Acquired, AlteredValue, Evaluated, Program, Refusal, SqlEvaluator, Verb, Visit};
use crate::diagnostic::Result;
use crate::sql::bind::{self, Query};
use crate::value::{Column, DataType, Value};

#[derive(Debug)]
pub struct Queried {
    pub verb: bind::Verb,
    /// At most one to delete, one to update and one to insert, in that order.
    pub clauses: Vec<Clause>,
    /// Has a statement for each clause, and takes each row that was found as a record.
    pub program: Program,
    /// The fields of such a record.
    pub(super) arguments: Vec<Argument>,
}

#[derive(Debug)]
pub struct Clause {
    pub verb: Verb,
    /// Its parameters are the slots of the load's program. Unless it inserts, it ends with row ids.
    pub query: Query,
    /// Only the inputs that decide which rows are found, and their rules.
    pub(super) filter: Filter,
    pub(super) values: Vec<NewValue>,
}

/// What a clause gives to one column.
#[derive(Debug)]
pub(super) struct NewValue {
    pub column: usize,
    /// The inputs that it reads.
    pub slots: Vec<Slot>,
    /// Whether it is its one input, and nothing more.
    pub is_input: bool,
}

#[derive(Debug)]
pub(super) enum Argument {
    Input(Slot),
    /// A column of a clause's query, which fails with the inputs that it was computed from.
    Selected {
        clause: usize,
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

/// The rows of one clause.
pub struct Found {
    /// Empty if they are to be inserted.
    pub ids: Vec<i64>,
    pub acquired: Acquired,
}

impl<'a> Turn<'a> {
    pub fn parameters(self) -> Vec<Value<'a>> {
        self.acquired.inputs.iter().map(|input| input.get(self.record)).collect()
    }

    /// Every field of a WHERE is judged before any row is looked for.
    pub fn refusal(self, clause: &Clause) -> Option<Refusal> {
        let inputs = &self.acquired.inputs;
        self.program.first_broken(&clause.filter.rules, inputs, self.record).map(|(_, it)| it)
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

    /// `column`, with what became of the record's value in each of `slots`.
    fn spread(self, column: Column, slots: &[Slot]) -> Evaluated {
        let rows = 0..column.len() as u32;
        let mut spread = Evaluated::from(Arc::new(column));
        for input in slots.iter().map(|slot| &self.acquired.inputs[*slot]) {
            if let Some(cause) = input.fault(self.record) {
                spread.add_faults(rows.clone().map(|row| (row, cause)));
            }
            if let Some(original) = input.original(self.record) {
                spread.add_alterations(rows.clone().map(|row| (row, original.clone())));
            }
        }
        spread
    }
}

impl Queried {
    /// The changed table, among those of the program.
    pub fn table(&self) -> usize {
        self.program.statements[0].table
    }

    /// Whether the clauses that are left must not run, as an upsert's INSERT after a match.
    pub fn is_settled_by(&self, found: &[Found]) -> bool {
        self.verb == bind::Verb::Update && found.iter().any(|rows| !rows.ids.is_empty())
    }

    /// `chunks` is the result of the query of clause `index`.
    pub fn found(
        &self,
        turn: Turn<'_>,
        index: usize,
        chunks: &[Vec<Column>],
        evaluator: &dyn SqlEvaluator,
    ) -> Result<Found> {
        let selected = |place: usize| {
            let columns = chunks.iter().map(move |chunk| &chunk[place]);
            columns.flat_map(|column| (0..column.len()).map(|row| column.get(row)))
        };
        let count = chunks.iter().map(|chunk| chunk[0].len()).sum();
        let field = |argument: &Argument| match argument {
            Argument::Input(slot) => {
                let column = turn.acquired.inputs[*slot].column.take(&vec![turn.record; count]);
                turn.spread(column, &[*slot])
            }
            Argument::Selected { clause, place, data, slots } => {
                let mut column = Column::new(data);
                match *clause == index {
                    true => selected(*place).for_each(|value| column.push(&value)),
                    false => (0..count).for_each(|_| column.push(&Value::Null)),
                }
                turn.spread(column, slots)
            }
        };
        let fields: Vec<Evaluated> = self.arguments.iter().map(field).collect();
        let mut acquired = self.program.acquire(&fields, count, &[], evaluator)?;
        let visit = |record| Visit { record, statement: index as u32 };
        acquired.visits = (0..count as u32).map(visit).collect();
        let Clause { verb, query, .. } = &self.clauses[index];
        let ids = selected(query.columns.len() - 1).filter(|_| *verb != Verb::Insert);
        Ok(Found { ids: ids.filter_map(|id| id.as_integer()).collect(), acquired })
    }
}
