//! Writes the job that tdload's variables describe.

mod choice;
mod codes;
mod insert;
mod script;
mod variables;

pub use choice::Target;
pub(super) use codes::CODES;
pub use script::{script, target_table};
pub use variables::{Given, SHORT_NAMES, check_name};
