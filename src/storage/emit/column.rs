//! Values on their way out of a stored column, and into one.

use super::data_type;
use crate::sql::catalog::Column;
use crate::value::DataType;

/// DuckDB's own zoned timestamp, which has no offset. Other clients' tables and format 1 have it.
pub const INSTANT_TYPE: &str = "TIMESTAMP WITH TIME ZONE";

/// Reads a stored column as its Teradata type.
pub fn stored(sql: String, column: &Column) -> String {
    match column.foreign_type {
        Some(_) => cast(&sql, column),
        None if column.collation.is_some() => format!(r#"({sql} COLLATE "binary")"#),
        None => sql,
    }
}

/// A DuckDB expression that the column would take, such as its default, as its Teradata type.
pub fn cast(sql: &str, column: &Column) -> String {
    match column.foreign_type.as_deref() {
        Some(INSTANT_TYPE) => {
            let instant = format!("CAST({sql} AS TIMESTAMPTZ)");
            format!("CASE WHEN {instant} IS NOT NULL THEN {} END", zoned_timestamp(&instant, "0"))
        }
        _ => format!("CAST({sql} AS {})", data_type(&column.value_type.data)),
    }
}

/// A value of the column's Teradata type, in a form that DuckDB casts to the stored type.
pub fn assignable(sql: String, column: &Column) -> String {
    match column.foreign_type.as_deref() {
        Some(INSTANT_TYPE) => instant(&sql, &column.value_type.data),
        _ => sql,
    }
}

/// A timestamp WITH TIME ZONE, from a TIMESTAMPTZ and the minutes east of UTC.
pub fn zoned_timestamp(instant: &str, offset: &str) -> String {
    format!("struct_pack(instant := {instant}, offset_minutes := CAST({offset} AS SMALLINT))")
}

/// A time or a timestamp WITH TIME ZONE, without its offset.
pub(super) fn instant(sql: &str, data: &DataType) -> String {
    match data {
        DataType::Time { .. } => format!("timezone(to_minutes(0), {sql})"),
        _ => format!("struct_extract({sql}, 'instant')"),
    }
}
