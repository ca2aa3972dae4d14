//! The script languages. Each turns its text into a `Job`.

pub mod bteq;
pub mod tdload;
pub mod tpt;
