//! A Teradata DEFAULT as DuckDB gets it, for other clients and for the rows under a new column.

use crate::diagnostic::Result;
use crate::sql::bind::{self, Row, SessionState};
use crate::sql::catalog::{Column, DeclaredColumn, DeclaredDefault};
use crate::storage::emit;
use crate::value::{DataType, Fault};

/// The column with the value that its default has at this moment.
pub(super) fn with_present_default(
    column: &DeclaredColumn,
    session: &SessionState,
) -> Result<DeclaredColumn> {
    let mut column = column.clone();
    if let Some(DeclaredDefault::Value(text)) = &column.default {
        let typed = bind::constant(text, &column.value_type, session)?;
        let value = typed.evaluate(&mut Row(&[])).map_err(Fault::diagnostic)?;
        let literal = emit::literal(&value, &column.value_type.data);
        let stored = Column {
            foreign_type: column.foreign_type.clone(),
            ..Column::plain(&column.name, column.value_type.clone())
        };
        column.duckdb_default = Some(emit::assignable(literal, &stored));
    }
    Ok(column)
}

/// The column with a default that stays right, or with none where DuckDB has no such expression.
pub(super) fn with_lasting_default(
    column: &DeclaredColumn,
    session: &SessionState,
) -> Result<DeclaredColumn> {
    let present = with_present_default(column, session)?;
    let Some(DeclaredDefault::Value(text)) = &column.default else { return Ok(present) };
    if !bind::constant(text, &column.value_type, session)?.reads_clock() {
        return Ok(present);
    }
    let data = &column.value_type.data;
    let now = match data {
        DataType::Time { precision: 6, .. } | DataType::Timestamp { precision: 6, .. } => {
            "current_timestamp"
        }
        _ => "date_trunc('second', current_timestamp)",
    };
    let duckdb_default = match data {
        DataType::Time { zoned: false, .. } => {
            Some(format!("CAST(CAST({now} AS TIMESTAMP) AS TIME)"))
        }
        DataType::Timestamp { zoned: true, .. } if column.foreign_type.is_none() => {
            Some(emit::zoned_timestamp(now, "timezone(current_timestamp) // 60"))
        }
        DataType::Timestamp { zoned: true, .. } => Some(now.to_owned()),
        _ => data.is_moment().then(|| format!("CAST({now} AS {})", emit::data_type(data))),
    };
    Ok(DeclaredColumn { duckdb_default, ..present })
}
