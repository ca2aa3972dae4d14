//! `pintail test`: runs commands in a throwaway folder, and compares the tables and files that
//! they leave with fixtures.

mod case;
mod codes;
mod compare;
mod copy;
mod file;
mod find;
mod first;
mod fixture;
mod night;
mod result;
mod runner;
mod shell;
mod tables;
mod update;

pub use case::Test;
pub use codes::CODES;
pub use compare::{Change, TableDifference};
pub use file::Overrides;
pub use find::find_tests;
pub use first::write_first_test;
pub use result::{Ending, Problem, TestResult, Transcript};
pub use runner::Runner;

/// How the name of a test's file ends.
const SUFFIX: &str = ".test.toml";
/// In a test's variables and fixtures, stands for the copy of its root, whose name is never the same.
const ROOT_MARK: &str = "{root}";
