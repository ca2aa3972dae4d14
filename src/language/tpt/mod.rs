//! Teradata Parallel Transporter's job scripts.

pub mod compile;
pub mod operator;
pub mod script;
