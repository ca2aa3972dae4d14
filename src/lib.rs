//! Pintail runs Teradata's scripts, unchanged, on DuckDB.
//!
//! ```text
//! a script of any language -> one Job -> one Session -> a DuckDB file
//! ```
//!
//! 1. Make an [`Environment`]: the [`Settings`], the clock and the flag that stops the work.
//! 2. [`Session::with`] lends a session on its database.
//! 3. [`Session::compile`] turns a [`Script`] into a [`Job`], or says what is wrong with it.
//! 4. [`Session::run`] runs or restarts the job, tells a [`Listener`] each [`Event`], and returns
//!    the [`Report`].
//!
//! [`Session::request`] runs SQL from [`parse_sql`] with [`Parameter`]s, and streams its rows to a
//! [`RowSink`]. The library never prints. `examples/embed.rs` is a whole program, and
//! `docs/architecture.md` describes the modules.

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
pub use diagnostic::{Diagnostic, Severity, SourceMap};
pub use engine::sql::Activity;
pub use engine::{
    Completion, Event, IgnoreRows, Listener, Options, Parameter, Report, RowSink, Script, Session,
    Status, report,
};
pub use environment::{Environment, Settings};
pub use language::{Compiled, parse_sql};
pub use plan::Job;
pub use record::{Encoding, PathMap};
pub use sql::bind::Field;
pub use sql::syntax::ast::Statement;
pub use value::{Column, Value, display};
