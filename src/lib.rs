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

mod bind;
mod bteq;
mod catalog;
mod cli;
mod db;
mod diagnostic;
mod editor;
mod emit;
#[cfg(fuzzing)]
pub mod fuzzing;
mod lint;
mod operator;
mod outline;
mod plan;
mod record;
mod reject;
mod replay;
mod run;
mod scaffold;
mod script;
mod sql;
mod state;
mod store;
mod tdload;
mod value;

pub use cli::main;
