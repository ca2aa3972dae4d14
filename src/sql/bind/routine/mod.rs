//! Macros, procedures and functions: their variables, their arguments and their bodies.

mod body;
mod callee;
mod function;
mod positioned;
mod reach;
mod record;
mod variable;

pub(super) use body::check_body;
pub use callee::{Callee, arguments};
pub(super) use callee::{missing_routine, search};
pub use positioned::{at_row, with_stored_row};
pub use reach::Reach;
pub use variable::{Role, RoutineScope, Variable, Variables, Wanted, known, routine_value};
