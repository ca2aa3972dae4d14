//! Teradata SQL, with no I/O: text becomes a tree, and a tree and a catalog become typed statements.

pub mod bind;
pub mod catalog;
mod difference;
mod placeholder;
pub mod syntax;
mod violation;

pub use difference::Difference;
pub use placeholder::{holds_placeholder, placeholder_for, placeholders};
pub use violation::Violation;
