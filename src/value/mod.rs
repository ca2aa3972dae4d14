//! Teradata's types and values: the only home of conversion, arithmetic and key folding.

mod column;
mod scalar;
mod types;

pub use column::{Column, Storage, Texts};
pub use scalar::{Decimal, Value};
pub use types::{DataType, IntervalType, IntervalUnit, TextRule, Type};
