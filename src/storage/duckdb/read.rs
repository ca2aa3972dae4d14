//! DuckDB's vectors as columns.

use std::ffi::c_void;
use std::slice;
use std::sync::Arc;

use libduckdb_sys as ffi;

use super::logical::{LogicalType, MICROSECONDS_A_DAY, decimal_bytes};
use super::write::INLINE_LENGTH;
use crate::value::{Column, Storage, Texts, Value, Zoned};

/// # Safety
/// `chunk` is alive and flat.
pub(super) unsafe fn columns(chunk: ffi::duckdb_data_chunk) -> Result<Vec<Column>, String> {
    // SAFETY: the caller's promise; each vector holds `count` values.
    unsafe {
        let count = ffi::duckdb_data_chunk_get_size(chunk) as usize;
        (0..ffi::duckdb_data_chunk_get_column_count(chunk))
            .map(|index| column(ffi::duckdb_data_chunk_get_vector(chunk, index), count))
            .collect()
    }
}

unsafe fn column(vector: ffi::duckdb_vector, count: usize) -> Result<Column, String> {
    // SAFETY: the vector is flat, and is read as the type that it reports.
    unsafe {
        let validity = ffi::duckdb_vector_get_validity(vector);
        let nulls: Vec<bool> = if validity.is_null() {
            vec![false; count]
        } else {
            (0..count).map(|row| *validity.add(row / 64) >> (row % 64) & 1 == 0).collect()
        };
        let has_nulls = !validity.is_null() && nulls.contains(&true);
        let cells = Cells { data: ffi::duckdb_vector_get_data(vector), nulls: &nulls, has_nulls };
        let logical = LogicalType(ffi::duckdb_vector_get_column_type(vector));
        let storage = match ffi::duckdb_get_type_id(logical.0) {
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_STRUCT
                if ffi::duckdb_struct_type_child_count(logical.0) == 2 =>
            {
                let member =
                    |index| column(ffi::duckdb_struct_vector_get_child(vector, index), count);
                return Ok(zoned_timestamps(&member(0)?, &member(1)?, &nulls));
            }
            _ => storage(&logical, &cells)?,
        };
        Ok(Column::from_parts(storage, nulls))
    }
}

/// The one struct that is not cast to text first. Another client may have left a member NULL.
fn zoned_timestamps(instants: &Column, offsets: &Column, nulls: &[bool]) -> Column {
    let mut zoned = Column::from_parts(Storage::ZonedTimestamps(Vec::new()), Vec::new());
    for (row, null) in nulls.iter().enumerate() {
        let offset = offsets.get(row).as_integer().unwrap_or(0) as i16;
        zoned.push(&match instants.get(row) {
            Value::Timestamp(utc) if !null => Value::ZonedTimestamp(Zoned { utc, offset }),
            _ => Value::Null,
        });
    }
    zoned
}

unsafe fn storage(logical: &LogicalType, cells: &Cells<'_>) -> Result<Storage, String> {
    let huge =
        |value: &ffi::duckdb_hugeint| i128::from(value.upper) << 64 | i128::from(value.lower);
    // SAFETY: each arm names the C type of its DuckDB type.
    unsafe {
        let integers = |bytes: u8| match bytes {
            1 => cells.map(|value: &i8| i64::from(*value)),
            2 => cells.map(|value: &i16| i64::from(*value)),
            4 => cells.map(|value: &i32| i64::from(*value)),
            _ => cells.map(|value: &i64| *value),
        };
        let timestamps = |factor: i64| {
            Storage::Timestamps(cells.map(|value: &i64| value.saturating_mul(factor)))
        };
        Ok(match ffi::duckdb_get_type_id(logical.0) {
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_BOOLEAN => {
                Storage::Booleans(cells.map(|value: &u8| *value != 0))
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TINYINT => Storage::Integers(integers(1)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_SMALLINT => Storage::Integers(integers(2)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_INTEGER => Storage::Integers(integers(4)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_BIGINT => Storage::Integers(integers(8)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_SQLNULL => Storage::Integers(vec![0; cells.nulls.len()]),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_HUGEINT => {
                Storage::Decimals { unscaled: cells.map(huge), scale: 0 }
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_DECIMAL => Storage::Decimals {
                unscaled: match decimal_bytes(ffi::duckdb_decimal_width(logical.0)) {
                    16 => cells.map(huge),
                    8 => cells.map(|value: &i64| i128::from(*value)),
                    bytes => integers(bytes).into_iter().map(i128::from).collect(),
                },
                scale: ffi::duckdb_decimal_scale(logical.0),
            },
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_FLOAT => {
                Storage::Floats(cells.map(|value: &f32| f64::from(*value)))
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_DOUBLE => Storage::Floats(cells.map(|value: &f64| *value)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_VARCHAR => {
                let strings = cells.map(|string| string_bytes(string));
                // DuckDB keeps every VARCHAR as valid UTF-8.
                let block = Arc::new(String::from_utf8_unchecked(strings.concat()));
                let mut texts = Texts::sharing(block, strings.len());
                strings.iter().fold(0, |start, string| {
                    texts.push_shared(start..start + string.len());
                    start + string.len()
                });
                Storage::Texts(texts)
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_BLOB => {
                let strings = cells.map(|string| string_bytes(string));
                let ends = strings.iter().scan(0, |end, string| {
                    *end += string.len();
                    Some(*end)
                });
                Storage::Bytes { ends: ends.collect(), data: strings.concat() }
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_DATE => Storage::Dates(cells.map(|days: &i32| *days)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME => Storage::Times(integers(8)),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIME_TZ => {
                Storage::ZonedTimes(cells.map(|zoned: &ffi::duckdb_time_tz| {
                    let parts = ffi::duckdb_from_time_tz(*zoned);
                    let utc = ffi::duckdb_to_time(parts.time).micros
                        - i64::from(parts.offset) * 1_000_000;
                    Zoned {
                        utc: utc.rem_euclid(MICROSECONDS_A_DAY),
                        offset: (parts.offset / 60) as i16,
                    }
                }))
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP | ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_TZ => {
                timestamps(1)
            }
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_MS => timestamps(1_000),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_TIMESTAMP_S => timestamps(1_000_000),
            ffi::DUCKDB_TYPE_DUCKDB_TYPE_INTERVAL => Storage::Intervals {
                in_months: cells
                    .map(|interval: &ffi::duckdb_interval| interval.months != 0)
                    .contains(&true),
                amounts: cells.map(|interval: &ffi::duckdb_interval| match interval.months {
                    0 => i64::from(interval.days)
                        .saturating_mul(MICROSECONDS_A_DAY)
                        .saturating_add(interval.micros),
                    months => i64::from(months),
                }),
            },
            other => {
                return Err(format!(
                    "DuckDB's type number {other} was not cast to one that Pintail reads"
                ));
            }
        })
    }
}

struct Cells<'a> {
    data: *mut c_void,
    nulls: &'a [bool],
    has_nulls: bool,
}

impl<'a> Cells<'a> {
    /// The cell of a NULL may hold anything, so it is not read.
    unsafe fn map<Cell: 'a, T: Default>(&self, convert: impl Fn(&'a Cell) -> T) -> Vec<T> {
        if !self.nulls.is_empty() && !self.has_nulls {
            // SAFETY: as below. The compiler makes vector instructions of this loop.
            let cells = unsafe { slice::from_raw_parts(self.data.cast(), self.nulls.len()) };
            return cells.iter().map(convert).collect();
        }
        let cell = |(row, null): (usize, &bool)| {
            // SAFETY: the vector holds one `Cell` for each entry of `nulls`.
            if *null {
                T::default()
            } else {
                convert(unsafe { &*self.data.cast::<Cell>().add(row) })
            }
        };
        self.nulls.iter().enumerate().map(cell).collect()
    }
}

unsafe fn string_bytes(string: &ffi::duckdb_string_t) -> &[u8] {
    // SAFETY: the length, which both forms begin with, tells which form this is.
    unsafe {
        let length = string.value.inlined.length as usize;
        let start = if length <= INLINE_LENGTH {
            string.value.inlined.inlined.as_ptr()
        } else {
            string.value.pointer.ptr
        };
        slice::from_raw_parts(start.cast(), length)
    }
}
