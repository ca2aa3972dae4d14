//! What tables need in a DuckLake, which has no keys, checks or sequences, and many writers.

mod counter;
mod ddl;
mod entries;
mod import;
mod import_table;
mod listing;
mod private;
mod rebuild;

pub use counter::{Counters, save_identity};
pub(super) use counter::{create_counter, drop_counter};
pub(super) use ddl::{alter, create_table, define, rename};
pub(super) use entries::{comment_on_view_column, delete_entry, insert_entry};
pub use import::{Import, Imported};
pub(super) use listing::{contents, row_counts};
pub(super) use private::{drop_rows, rows_of};
pub(super) use rebuild::alter_columns;

use super::columns::StoredColumn;
use super::object::Object;
use crate::diagnostic::Result;
use crate::sql::catalog::{ColumnDefault, Declaration, Table, TableName};
use crate::storage::Database;
use crate::value::{Column, DataType, Value, reserved_word};

/// The type of a column whose values Parquet would change.
pub(super) const TEXT: &str = "VARCHAR";

/// Whether the table of this name is in a lake, or would be.
pub(super) fn has(database: &Database, name: &TableName) -> bool {
    database.is_lake() && !name.is_volatile()
}

/// Parquet has no offset for a time, and neither a sign nor microseconds for an interval.
pub(super) fn is_kept_as_text(data: &DataType) -> bool {
    matches!(data, DataType::Interval(_) | DataType::Time { zoned: true, .. })
}

/// A lake allows a list, a struct or a map no default, and so no mark.
pub(super) fn takes_default(stored: &str) -> bool {
    !(stored.ends_with(']') || stored.starts_with("STRUCT(") || stored.starts_with("MAP("))
}

/// Tells `table` where its rows are, how they are stored, and how its identity is counted.
pub(super) fn place(
    database: &Database,
    object: &Object,
    declaration: &Declaration,
    stored: &[StoredColumn],
    table: &mut Table,
) -> Result<()> {
    if object.temporary {
        table.name = private::open_rows(database, object, declaration)?;
    }
    for ((column, declared), stored) in
        table.columns.iter_mut().zip(&declaration.columns).zip(stored)
    {
        if let (Some(ColumnDefault::Identity(identity)), Some(sequence)) =
            (&mut column.default, declared.sequence())
        {
            identity.next = counter::next_value(database, sequence)?;
        }
        column.in_lake = !object.temporary;
        if column.in_lake && is_kept_as_text(&column.value_type.data) {
            column.foreign_type = Some(stored.data_type.clone());
        }
    }
    Ok(())
}

/// For the copy of a refused row, whose record is kept anyway: NULL for what a lake cannot store.
pub fn blank_reserved(database: &Database, column: &mut Column, data: &DataType) {
    let is_reserved = |value: &Value<'_>| value.as_text().and_then(reserved_word).is_some();
    let values = || (0..column.len()).map(|row| column.get(row));
    if database.is_lake() && data.is_text() && values().any(|value| is_reserved(&value)) {
        let mut kept = Column::new(data);
        values().for_each(|it| kept.push(if is_reserved(&it) { &Value::Null } else { &it }));
        *column = kept;
    }
}
