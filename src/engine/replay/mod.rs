//! Decides each record's outcome, and the net change to each table, without touching a database.
//!
//! A [`Program`] is compiled once. For each block of records it [acquires](Program::acquire) the
//! values that read no stored row. For each batch, [`Wanted`] says which stored rows could matter,
//! and [`replay`] takes the records one at a time against those rows.

mod acquire;
mod apply;
mod change;
mod compile;
mod computed_key;
mod evaluated;
mod index;
mod last_wins;
mod order;
mod outcome;
mod probe;
mod program;
mod queried;
mod rows;
mod rules;
mod seen_keys;
mod shape;
mod slots;
mod sql_evaluator;
mod store;
mod strategy;
mod strictness;

pub use acquire::{Acquired, Visit, Work};
pub use apply::{Departures, Fetched, Replayed, replay};
pub use change::{NetChange, RowSet};
pub use compile::{Request, RouteRequest, Screening, merge_as_upsert};
pub use evaluated::{Evaluated, as_text};
pub use outcome::{Alterations, AlteredValue, Outcome, Refusal, Verb};
pub use probe::Wanted;
pub use program::Program;
pub use queried::{Clause, Found, Queried, ResultRow, Turn};
pub use seen_keys::SeenKeys;
pub use shape::Shape;
pub use sql_evaluator::{Question, SqlEvaluator, Subject};
pub use strategy::Strategy;
pub use strictness::Strictness;
