//! The attribute tables. An operator's table is several of these slices in a row.

pub mod common;
pub mod database;
pub mod file;
pub mod other;
