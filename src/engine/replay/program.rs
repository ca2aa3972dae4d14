//! The statements of one APPLY, compiled.
//!
//! Whatever the record alone fixes is an *input*, computed for a whole block at once. Inputs are
//! referred to by *slot*, and in a compiled expression `Field(n)` means slot n.

use std::ops::Range;
use std::sync::Arc;

use super::{Queried, Question, Shape, Strictness, Verb};
use crate::sql::bind::Expression;
use crate::value::TextRule;

pub(super) type Slot = usize;

#[derive(Debug, Default)]
pub struct Program {
    /// The targets, then the tables that their foreign keys lead to.
    pub tables: Vec<Shape>,
    /// Whether the statements that follow a duplicate share its fate, for the same record.
    pub stops_at_duplicate: bool,
    pub(super) inputs: Vec<Input>,
    pub(super) keys: Vec<Key>,
    pub(super) probes: Vec<Probe>,
    pub(super) links: Vec<Link>,
    pub(super) statements: Vec<Statement>,
    pub(super) routes: Vec<Route>,
    /// Otherwise a record takes only the first whose condition holds.
    pub takes_every_route: bool,
    /// Whether the targets start empty.
    pub(super) starts_empty: bool,
}

#[derive(Debug, PartialEq)]
pub(super) struct Input {
    pub source: InputSource,
    /// The record's field to blame for a failure.
    pub field: Option<usize>,
    pub strictness: Strictness,
}

#[derive(Debug, PartialEq)]
pub(super) enum InputSource {
    /// Over the record's fields.
    Record(Expression),
    /// Over earlier inputs.
    Inputs(Expression),
    Asked(Arc<Question>, Vec<Slot>),
}

/// Inputs that are hashed together, each by the text rule of the column that it meets.
pub(super) type Key = Vec<(Slot, TextRule)>;

/// Columns by which stored rows are fetched. With none, all rows are.
#[derive(Debug, PartialEq)]
pub(super) struct Probe {
    pub table: usize,
    pub columns: Vec<usize>,
}

/// A statement wants the rows that have its key in a probe's columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct ProbeUse {
    pub probe: usize,
    pub key: usize,
    /// A probe on some of the same columns, which may want these rows already.
    pub covered_by: Option<(usize, usize)>,
}

/// A foreign key. Each end lists the other's columns in the order of its own index.
#[derive(Debug)]
pub(super) struct Link {
    pub child: LinkEnd,
    pub parent: LinkEnd,
}

#[derive(Debug)]
pub(super) struct LinkEnd {
    pub table: usize,
    pub index: usize,
    pub other_columns: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Route {
    pub condition: Option<Slot>,
    pub statements: Range<usize>,
}

/// An upsert has a filter, an update and an insert. A statement that is queried has none.
#[derive(Debug, Default)]
pub(super) struct Statement {
    pub table: usize,
    /// Tested while acquiring, before any row is looked up.
    pub early: Vec<Rule>,
    pub filter: Option<Filter>,
    pub update: Option<Update>,
    pub insert: Option<Insert>,
    pub probes: Vec<ProbeUse>,
    pub queried: Option<Box<Queried>>,
}

/// Something that must hold of an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rule {
    pub demand: Demand,
    pub slot: Slot,
    pub column: Option<usize>,
    pub verb: Verb,
}

/// In the order in which they are tested.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    Converts,
    NotNull,
    NotFalse,
    /// Like a CHECK, with a violation of its own.
    InPartition,
}

#[derive(Debug, Default)]
pub(super) struct Filter {
    /// Every input of the WHERE, with the column that it meets.
    pub inputs: Vec<(Slot, Option<usize>)>,
    pub rules: Vec<Rule>,
    /// The index that narrows the search, and the key to look up.
    pub lookup: Option<(usize, usize)>,
    pub equalities: Vec<Equality>,
    pub rest: Option<Expression>,
    /// DuckDB has found the rows already.
    pub by_row_id: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Equality {
    pub column: usize,
    pub slot: Slot,
    pub rule: TextRule,
    /// `column IS NULL`, against an input that is always NULL.
    pub null_matches: bool,
}

#[derive(Debug, Default)]
pub(super) struct Update {
    /// Evaluated against the old row.
    pub settings: Vec<(usize, Term)>,
    /// What follows from the settings. These and the checks are evaluated against the new row.
    pub consequences: Vec<(usize, Term)>,
    pub checks: Vec<(Option<usize>, Term, Demand)>,
    pub not_null: Vec<usize>,
    /// The assigned columns that cannot be set in place.
    pub moving: Vec<usize>,
    /// The indexes on a column that changes.
    pub indexes: Vec<usize>,
}

#[derive(Debug)]
pub(super) enum Term {
    Input(Slot),
    Computed(Box<Expression>),
    Asked(Arc<Question>),
}

#[derive(Debug, Default)]
pub(super) struct Insert {
    /// For each column of the shape.
    pub slots: Vec<Slot>,
    pub rules: Vec<Rule>,
    /// For each index of the shape.
    pub keys: Vec<usize>,
}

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

impl Statement {
    pub(super) fn is_sql(&self) -> bool {
        self.queried.is_some()
    }

    /// Of its first half.
    pub(super) fn verb(&self) -> Verb {
        match (&self.filter, &self.update) {
            (None, _) => self.queried.as_ref().map_or(Verb::Insert, |it| it.clauses[0].verb),
            (Some(_), Some(_)) => Verb::Update,
            (Some(_), None) => Verb::Delete,
        }
    }
}

impl Program {
    pub fn queried(&self, statement: usize) -> Option<&Queried> {
        self.statements[statement].queried.as_deref()
    }

    /// Whether acquiring draws from a sequence, and so must take the blocks in order.
    pub fn acquires_in_order(&self) -> bool {
        self.inputs.iter().any(|input| matches!(&input.source, InputSource::Asked(question, _) if matches!(question.subject, super::Subject::Default(_))))
    }

    /// The one INSERT of a program that only fills an empty table.
    pub(super) fn appending_insert(&self) -> Option<&Insert> {
        match self.statements.as_slice() {
            [only] if self.starts_empty && self.links.is_empty() && only.filter.is_none() => {
                only.insert.as_ref().filter(|insert| insert.rules.is_empty())
            }
            _ => None,
        }
    }

    pub fn has_sql(&self) -> bool {
        self.statements.iter().any(Statement::is_sql)
    }

    /// Whether every batch reads a table.
    pub fn looks_rows_up(&self) -> bool {
        !self.probes.is_empty() && self.appending_insert().is_none()
    }

    /// The tables that a batch reads for a statement, each with the columns that pick its rows.
    pub fn fetches(&self, statement: usize) -> impl Iterator<Item = (&Shape, Vec<usize>)> {
        let used =
            self.statements[statement].probes.iter().filter(|used| used.covered_by.is_none());
        used.map(|used| {
            let Probe { table, columns } = &self.probes[used.probe];
            (&self.tables[*table], self.tables[*table].sources(columns))
        })
    }

    pub fn strategy(&self, index: usize) -> Strategy {
        let statement = &self.statements[index];
        if statement.is_sql() {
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
        let mut terms = statement.update.iter().flat_map(|update| {
            update
                .consequences
                .iter()
                .map(|(_, term)| term)
                .chain(update.checks.iter().map(|(_, term, _)| term))
        });
        Strategy::Replay {
            fetches,
            asks_for_each_row: terms.any(|term| matches!(term, Term::Asked(_))),
        }
    }
}
