//! Gives an outcome its code, applies MARK and IGNORE, and builds the rows of error tables.

mod layout;
mod rows;
mod verdict;

pub use layout::{ErrorTableKind, Layout, clashing_column};
pub use rows::{ErrorRows, Reject};
pub use verdict::{Mark, Policy, Verdict, reasons};
