//! The DuckDB type in which values of each Teradata type cross over.

use libduckdb_sys as ffi;

use crate::value::{DataType, IntervalUnit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    Boolean,
    Integer { bytes: u8 },
    Decimal { precision: u8, scale: u8 },
    Float,
    Text,
    Bytes,
    Date,
    Time { zoned: bool },
    Timestamp { zoned: bool },
    Interval { in_months: bool },
}

impl Layout {
    pub(super) fn of(data_type: &DataType) -> Self {
        match *data_type {
            DataType::Boolean => Self::Boolean,
            DataType::ByteInt => Self::Integer { bytes: 1 },
            DataType::SmallInt => Self::Integer { bytes: 2 },
            DataType::Integer => Self::Integer { bytes: 4 },
            DataType::BigInt => Self::Integer { bytes: 8 },
            DataType::Float => Self::Float,
            DataType::Decimal { precision, scale }
            | DataType::Number { precision, scale: Some(scale) } => {
                Self::Decimal { precision, scale }
            }
            DataType::Number { scale: None, .. } => {
                Self::Decimal { precision: 38, scale: DataType::STORED_NUMBER_SCALE }
            }
            DataType::Char { .. }
            | DataType::VarChar { .. }
            | DataType::Clob { .. }
            | DataType::Json
            | DataType::Xml
            | DataType::Period(_) => Self::Text,
            DataType::Byte { .. } | DataType::VarByte { .. } | DataType::Blob { .. } => Self::Bytes,
            DataType::Date => Self::Date,
            DataType::Time { zoned, .. } => Self::Time { zoned },
            DataType::Timestamp { zoned, .. } => Self::Timestamp { zoned },
            DataType::Interval(interval) => {
                Self::Interval { in_months: interval.leading <= IntervalUnit::Month }
            }
        }
    }

    pub(super) fn logical_type(self) -> LogicalType {
        LogicalType::plain(match self {
            Self::Decimal { precision, scale } => {
                // SAFETY: any width and scale may be asked for; the handle is destroyed when dropped.
                return LogicalType(unsafe { ffi::duckdb_create_decimal_type(precision, scale) });
            }
            Self::Timestamp { zoned: true } => return LogicalType::zoned_timestamp(),
            Self::Boolean => ffi::DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN,
            Self::Integer { bytes: 1 } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_TINYINT,
            Self::Integer { bytes: 2 } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT,
            Self::Integer { bytes: 4 } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_INTEGER,
            Self::Integer { .. } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_BIGINT,
            Self::Float => ffi::DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE,
            Self::Text => ffi::DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR,
            Self::Bytes => ffi::DUCKDB_TYPE_DUCKDB_TYPE_BLOB,
            Self::Date => ffi::DUCKDB_TYPE_DUCKDB_TYPE_DATE,
            Self::Time { zoned: false } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME,
            Self::Time { zoned: true } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME_TZ,
            Self::Timestamp { zoned: false } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP,
            Self::Interval { .. } => ffi::DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL,
        })
    }
}

/// How many bytes DuckDB gives a DECIMAL of this precision.
pub(super) fn decimal_bytes(precision: u8) -> u8 {
    match precision {
        ..=4 => 2,
        5..=9 => 4,
        10..=18 => 8,
        _ => 16,
    }
}

pub(super) const MICROSECONDS_A_DAY: i64 = 86_400_000_000;

pub(super) struct LogicalType(pub(super) ffi::duckdb_logical_type);

impl LogicalType {
    pub(super) fn plain(id: ffi::duckdb_type) -> Self {
        // SAFETY: the handle is destroyed when dropped.
        Self(unsafe { ffi::duckdb_create_logical_type(id) })
    }

    /// As `emit::data_type` spells it.
    fn zoned_timestamp() -> Self {
        let members =
            [ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ, ffi::DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT]
                .map(Self::plain);
        let mut types = members.each_ref().map(|member| member.0);
        let mut names = [c"instant".as_ptr(), c"offset_minutes".as_ptr()];
        // SAFETY: both arrays have two entries, which DuckDB copies.
        Self(unsafe { ffi::duckdb_create_struct_type(types.as_mut_ptr(), names.as_mut_ptr(), 2) })
    }
}

impl Drop for LogicalType {
    fn drop(&mut self) {
        // SAFETY: destroyed once, here.
        unsafe { ffi::duckdb_destroy_logical_type(&mut self.0) };
    }
}
