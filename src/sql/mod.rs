//! Parses Teradata SQL into a tree. It knows no catalog.

pub mod ast;
