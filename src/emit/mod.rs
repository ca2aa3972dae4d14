//! Writes typed statements as DuckDB SQL.

mod name;

pub use name::{data_type, identifier, table, text_literal};
