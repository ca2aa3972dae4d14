//! Teradata SQL, with no I/O: text becomes a tree, and a tree and a catalog become typed statements.

pub mod bind;
pub mod catalog;
pub mod syntax;
mod violation;

pub use violation::Violation;
