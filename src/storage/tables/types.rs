//! The Teradata type in which a column of each DuckDB type is read.

use crate::sql::catalog::DeclaredColumn;
use crate::storage::emit;
use crate::value::{DataType, TextRule, Type};

/// A column that no Teradata DDL describes.
pub fn foreign_column(name: String, stored: &str) -> DeclaredColumn {
    let timestamp = |precision| DataType::Timestamp { precision, zoned: false };
    let data = match stored {
        "BOOLEAN" => DataType::Boolean,
        "TINYINT" => DataType::ByteInt,
        "SMALLINT" | "UTINYINT" => DataType::SmallInt,
        "INTEGER" | "USMALLINT" => DataType::Integer,
        "BIGINT" | "UINTEGER" => DataType::BigInt,
        "UBIGINT" => DataType::Decimal { precision: 20, scale: 0 },
        "HUGEINT" | "UHUGEINT" => DataType::Decimal { precision: 38, scale: 0 },
        "DOUBLE" | "FLOAT" => DataType::Float,
        "JSON" => DataType::Json,
        "BLOB" => DataType::VarByte { length: None },
        "DATE" => DataType::Date,
        "TIME" | "TIME_NS" => DataType::Time { precision: 6, zoned: false },
        "TIME WITH TIME ZONE" => DataType::Time { precision: 6, zoned: true },
        "TIMESTAMP_S" => timestamp(0),
        "TIMESTAMP_MS" => timestamp(3),
        "TIMESTAMP" | "TIMESTAMP_NS" => timestamp(6),
        _ if holds(stored, &DataType::TIMESTAMP.with_zone()) => DataType::TIMESTAMP.with_zone(),
        _ => decimal(stored).unwrap_or(DataType::TEXT),
    };
    DeclaredColumn {
        foreign_type: (!is_own(stored, &data)).then(|| stored.to_owned()),
        ..DeclaredColumn::new(name, Type { rule: TextRule::Exact, ..Type::from(data) })
    }
}

/// Whether a column that was declared as `data` may be stored as `stored`.
pub fn holds(stored: &str, data: &DataType) -> bool {
    is_own(stored, data)
        || stored == emit::INSTANT_TYPE && matches!(data, DataType::Timestamp { zoned: true, .. })
}

/// Whether `stored` is the DuckDB type that Pintail would give a column of type `data`.
pub fn is_own(stored: &str, data: &DataType) -> bool {
    stored.replace(" WITH TIME ZONE", "TZ") == emit::data_type(data)
}

fn decimal(stored: &str) -> Option<DataType> {
    let (precision, scale) = stored.strip_prefix("DECIMAL(")?.strip_suffix(')')?.split_once(',')?;
    Some(DataType::Decimal { precision: precision.parse().ok()?, scale: scale.parse().ok()? })
}
