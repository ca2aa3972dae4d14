//! Teradata Parallel Transporter's job scripts.

pub mod operator;
pub mod script;
