//! Types SQL trees against a catalog.

mod assignment;
mod binder;
mod change;
mod checker;
pub mod codes;
mod condition;
mod definition;
mod differences;
mod from;
mod function;
mod grouping;
mod literal;
mod old_window;
mod partition;
mod query;
mod routine;
mod scalar;
mod scope;
mod select;
mod session;
mod statement;
mod target;
mod title;
mod tree;
mod usage;
mod window;
mod zone;

pub use checker::Checker;
pub use codes::CODES;
pub use definition::{
    Definition, OutsideRows, SimulatedCatalog, TableChange, definition, describe, describe_routine,
    fix_view, show,
};
pub use from::{missing_table, unseen_table};
pub use function::lacking_function;
pub use routine::{
    Callee, Reach, Role, RoutineScope, Variable, Variables, Wanted, arguments, at_row, known,
    routine_value, with_stored_row,
};
pub use session::SessionState;
pub use statement::{
    check, constant, field_condition, field_expression, field_value, query, statement,
};
pub use tree::*;
pub use usage::{query_usage, usage};
