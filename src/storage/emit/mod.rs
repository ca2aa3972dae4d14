//! Writes typed statements as DuckDB SQL.

mod aggregate;
mod arithmetic;
mod change;
mod column;
mod constraint;
mod emitter;
mod error_log;
mod expression;
mod filter;
mod key;
mod lake;
mod literal;
mod name;
mod one_row;
mod portable;
mod preview;
mod query;
mod range_join;
mod spellings;
mod subquery;
mod subtotals;
mod uniqueness;

pub use change::{Effect, Step, Steps, delete_rows};
pub use column::{INSTANT_TYPE, assignable, cast, is_altered, stored, zoned_timestamp};
pub use constraint::TableRule;
pub use emitter::{Computation, Emitter, Functions};
pub use expression::is_repeatable;
pub use lake::without_reserved_words;
pub use literal::{argument, literal};
pub use name::{data_type, identifier, place, table, text_literal};
pub use one_row::{delete_row, insert_row, update_row};
pub use portable::portable_query;
pub use preview::preview;
