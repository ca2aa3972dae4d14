//! Enough of BTEQ for the scripts that stand around a load: SQL, and the commands that steer it.

mod codes;
mod command;
mod interpreter;
mod script;
mod severity;

pub use codes::CODES;
pub use interpreter::{Event, run};
pub use script::has_commands;
