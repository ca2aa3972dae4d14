//! Pintail runs Teradata Parallel Transporter job scripts on DuckDB.
//!
//! Data moves one way, and imports point the other way:
//!
//! ```text
//! text -> script, sql -> plan, bind -> run: record -> value -> replay -> reject -> emit -> db
//!                             \-> lint, editor
//! ```
//!
//! The command line is the interface; `docs/architecture.md` describes the modules.

#![deny(unsafe_code)]

mod cli;
mod diagnostic;
mod engine;
mod environment;
#[cfg(fuzzing)]
pub mod fuzzing;
mod language;
mod plan;
mod record;
mod sql;
mod storage;
mod tools;
mod value;

pub use cli::main;
