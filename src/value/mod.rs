//! Teradata's types and values: the only home of conversion, arithmetic and key folding.

pub mod calendar;
mod codes;
mod column;
mod convert;
mod decimal;
mod fault;
mod format;
mod interval;
mod key;
mod moment;
mod numeral;
mod operation;
pub mod period;
pub mod plain;
mod random;
mod reserved;
mod scalar;
mod settings;
mod text;
mod types;
mod unify;
mod write;
mod zone;

pub use calendar::{date_from_integer, date_to_integer};
pub use codes::CODES;
pub use column::{Column, Storage, Texts};
pub use convert::{Conversion, NULL_MARKS, Purpose, advice};
pub use decimal::Decimal;
pub use fault::{Alteration, Fault};
pub use format::{VarDate, check_format};
pub use key::{compare, fold, hash_key, same_key};
pub use operation::{
    DatePart, Operand, Operation, Operator, PART_ESCAPE, PART_MARK, TrimSide, is_anchor,
};
pub use random::Random;
pub use reserved::{reserved_pattern, reserved_word};
pub use scalar::Value;
pub use settings::{Clock, DateForm, Settings};
pub use types::{DataType, IntervalType, IntervalUnit, TextRule, Type};
pub use unify::{choice_type, common_type, comparison_type};
pub use write::{display, write_text};
pub use zone::{Zone, Zoned};

#[cfg(test)]
mod tests;
