//! The job that every script language compiles to, and the binding of its steps to tables.
//!
//! A language finds every mistake that needs no table, before anything runs. `bind` types one step
//! just before it starts, since an earlier step may create its tables.

mod binding;
mod bound;
pub mod codes;
mod fields;
mod file;
mod flow;
mod job;
mod load;
mod protocol;
pub mod report;
mod simulate;

pub use binding::{bind, unequal_branches};
pub use bound::*;
pub use codes::{CODES, UNFILLED_PLACEHOLDER};
pub use fields::FieldNames;
pub use file::{FileSink, FileSource, Vigil};
pub use flow::*;
pub use job::*;
pub use load::*;
pub use protocol::{ErrorTables, Mark, MarkKind, Marks, Protocol, Verb};
pub use simulate::simulate;
