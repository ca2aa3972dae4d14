//! The job that every script language compiles to, and the binding of its steps to tables.
//!
//! A language finds every mistake that needs no table, before anything runs. `bind` types a transfer
//! just before it starts, since an earlier step may create its tables. `simulate` does that for a
//! whole job, with no database.

mod binding;
mod bound;
pub mod codes;
mod control;
mod differences;
mod directive;
mod fields;
mod file;
pub mod findings;
mod flow;
mod job;
mod load;
mod protocol;
mod shard;
mod simulation;
mod sql;
pub mod statement;
mod task;

pub use binding::{bind, unequal_branches};
pub use bound::*;
pub use codes::CODES;
pub use control::*;
pub use differences::LoadView;
pub use directive::*;
pub use fields::FieldNames;
pub use file::{BadRecords, FileSink, FileSource, Vigil};
pub use flow::*;
pub use job::*;
pub use load::*;
pub use protocol::{ErrorTables, Mark, MarkKind, Marks, Protocol, Verb};
pub use simulation::{Effects, SimulatedStep, simulate};
pub use sql::{OnError, Request, SqlStep, aborted, check_ansi, unended_transaction};
pub use task::*;
