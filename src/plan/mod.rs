//! Turns a script into a job, and a step and a catalog into a bound step.
//!
//! `compile` finds every mistake that needs no table, before anything runs. `bind` types one step
//! just before it starts, since an earlier step may create its tables.

mod binding;
mod bound;
mod codes;
mod compile;
mod fields;
mod file;
mod job;
mod protocol;
mod report;
mod simulate;
#[cfg(test)]
mod tests;

pub use binding::bind;
pub use bound::*;
pub use codes::{CODES, UNFILLED_PLACEHOLDER};
pub use compile::compile;
pub use file::{FileSink, FileSource, Vigil};
pub use job::*;
pub use protocol::{Marks, Protocol};
pub use simulate::simulate;
