//! The columns that an error table has after those of its data table.

use super::DeclaredColumn;
use crate::value::DataType;

/// Each statement that logs errors has its own number here, by which an error table is also known.
pub const LOGGED_REQUEST: &str = "ETC_DBQL_QID";

pub fn error_log_columns() -> impl Iterator<Item = DeclaredColumn> {
    let letter = || DataType::Char { length: 1 };
    let columns = [
        (LOGGED_REQUEST, DataType::Decimal { precision: 18, scale: 0 }),
        ("ETC_DMLType", letter()),
        ("ETC_ErrorCode", DataType::Integer),
        ("ETC_ErrSeq", DataType::Integer),
        ("ETC_IndexNumber", DataType::SmallInt),
        ("ETC_IdxErrType", letter()),
        ("ETC_RowId", DataType::Byte { length: 16 }),
        ("ETC_TableId", DataType::Byte { length: 6 }),
        ("ETC_FieldId", DataType::SmallInt),
        ("ETC_RITableId", DataType::Byte { length: 6 }),
        ("ETC_RIFieldId", DataType::SmallInt),
        ("ETC_TimeStamp", DataType::Timestamp { precision: 2, zoned: false }),
        ("ETC_Blob", DataType::Blob { length: None }),
    ];
    columns.into_iter().map(|(name, data)| DeclaredColumn::new(name, data.into()))
}
