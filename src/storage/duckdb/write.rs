//! Columns and values as DuckDB's vectors.

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::{mem, ptr};

use libduckdb_sys as ffi;

use super::logical::{Layout, MICROSECONDS_A_DAY, decimal_bytes};
use crate::value::{Column, Decimal, Storage, Value};

/// DuckDB keeps a string up to this long in the vector itself.
pub(super) const INLINE_LENGTH: usize = 12;

/// Row numbers of a column.
pub trait Places: ExactSizeIterator<Item = usize> {}

impl<T: ExactSizeIterator<Item = usize>> Places for T {}

/// Fills one vector from its start. `'source` outlives the statement that reads the vector.
pub struct VectorWriter<'source> {
    vector: ffi::duckdb_vector,
    data: *mut c_void,
    validity: *mut u64,
    layout: Layout,
    length: usize,
    capacity: usize,
    refused: Option<String>,
    /// The instant and the offset of a timestamp WITH TIME ZONE.
    members: Vec<VectorWriter<'source>>,
    source: PhantomData<fn(&'source ()) -> &'source ()>,
}

impl<'source> VectorWriter<'source> {
    /// # Safety
    /// `vector` is flat, of this layout, and has room for `capacity` values.
    pub(super) unsafe fn new(vector: ffi::duckdb_vector, layout: Layout, capacity: usize) -> Self {
        // SAFETY: the caller's promise.
        let data = unsafe { ffi::duckdb_vector_get_data(vector) };
        let members = match layout {
            Layout::Timestamp { zoned: true } => {
                let layouts =
                    (0..).zip([Layout::Timestamp { zoned: false }, Layout::Integer { bytes: 2 }]);
                // SAFETY: the members of a flat struct are flat, and as long as it is.
                let member = |(index, layout)| unsafe {
                    Self::new(ffi::duckdb_struct_vector_get_child(vector, index), layout, capacity)
                };
                layouts.map(member).collect()
            }
            _ => Vec::new(),
        };
        Self {
            members,
            vector,
            data,
            validity: ptr::null_mut(),
            layout,
            length: 0,
            capacity,
            refused: None,
            source: PhantomData,
        }
    }

    pub(super) fn finish(self) -> Result<(), String> {
        match self.refused {
            Some(cause) => Err(cause),
            None if self.length < self.capacity => Err("a vector was left unfilled".to_owned()),
            None => Ok(()),
        }
    }

    /// Appends a value, copying its text.
    #[inline]
    pub fn push(&mut self, value: &Value<'_>) {
        match (self.layout, value) {
            (_, Value::Null) => self.put_null(),
            (Layout::Boolean, Value::Boolean(value)) => self.put(*value),
            (Layout::Integer { bytes }, Value::Integer(value)) => {
                self.put_integer(bytes, i128::from(*value))
            }
            (Layout::Decimal { precision, scale }, Value::Decimal(value)) => {
                match rescaled(*value, scale) {
                    Some(unscaled) => self.put_integer(decimal_bytes(precision), unscaled),
                    None => self.refuse(&Value::Decimal(*value)),
                }
            }
            (Layout::Float, Value::Float(value)) => self.put(*value),
            (Layout::Text, Value::Text(text)) => self.put_copy(text.as_bytes()),
            (Layout::Bytes, Value::Bytes(bytes)) => self.put_copy(bytes),
            (Layout::Date, Value::Date(days)) => self.put(*days),
            (Layout::Time { zoned: true }, Value::ZonedTime(time)) => {
                let local = time.local().rem_euclid(MICROSECONDS_A_DAY);
                // SAFETY: plain arithmetic.
                self.put(unsafe { ffi::duckdb_create_time_tz(local, i32::from(time.offset) * 60) });
            }
            (Layout::Timestamp { zoned: true }, Value::ZonedTimestamp(timestamp)) => {
                self.claim(1);
                self.members[0].put(timestamp.utc);
                self.members[1].put(timestamp.offset);
            }
            (Layout::Time { zoned: false }, Value::Time(microseconds))
            | (Layout::Timestamp { zoned: false }, Value::Timestamp(microseconds)) => {
                self.put(*microseconds)
            }
            (Layout::Interval { in_months: true }, Value::Interval(months)) => {
                self.put(ffi::duckdb_interval { months: *months as i32, days: 0, micros: 0 });
            }
            (Layout::Interval { .. }, Value::Interval(microseconds)) => {
                self.put(ffi::duckdb_interval {
                    months: 0,
                    days: (microseconds / MICROSECONDS_A_DAY) as i32,
                    micros: microseconds % MICROSECONDS_A_DAY,
                })
            }
            (_, value) => self.refuse(value),
        }
    }

    /// Appends some values of a column, without copying text or bytes.
    #[inline]
    pub fn extend(&mut self, column: &'source Column, rows: impl Places) {
        match (self.layout, column.storage()) {
            (Layout::Text, Storage::Texts(texts)) => {
                self.put_all(column, rows, |row| borrowed(texts.bytes_at(row)));
            }
            (Layout::Bytes, Storage::Bytes { .. }) => {
                self.put_all(column, rows, |row| match column.get(row) {
                    Value::Bytes(Cow::Borrowed(bytes)) => borrowed(bytes),
                    _ => borrowed(&[]),
                });
            }
            _ => self.extend_copying(column, rows),
        }
    }

    pub(super) fn extend_copying(&mut self, column: &Column, rows: impl Places) {
        match (self.layout, column.storage()) {
            (Layout::Boolean, Storage::Booleans(values)) => {
                self.put_all(column, rows, |row| values[row]);
            }
            (Layout::Integer { bytes: 2 }, Storage::Integers(values)) => {
                self.put_all(column, rows, |row| values[row] as i16);
            }
            (Layout::Integer { bytes: 4 }, Storage::Integers(values)) => {
                self.put_all(column, rows, |row| values[row] as i32);
            }
            (Layout::Integer { bytes: 8 }, Storage::Integers(values))
            | (Layout::Timestamp { zoned: false }, Storage::Timestamps(values)) => {
                self.put_all(column, rows, |row| values[row]);
            }
            (
                Layout::Decimal { precision: 10..=18, scale },
                Storage::Decimals { unscaled, scale: own },
            ) if scale == *own => self.put_all(column, rows, |row| unscaled[row] as i64),
            (Layout::Float, Storage::Floats(values)) => {
                self.put_all(column, rows, |row| values[row]);
            }
            (Layout::Date, Storage::Dates(values)) => self.put_all(column, rows, |row| values[row]),
            _ => rows.for_each(|row| self.push(&column.get(row))),
        }
    }

    #[inline]
    fn claim(&mut self, count: usize) -> usize {
        assert!(self.length + count <= self.capacity, "a vector was overfilled");
        self.length += count;
        self.length - count
    }

    /// `Cell` must be the C type of the layout.
    #[inline]
    fn put<Cell>(&mut self, cell: Cell) {
        let row = self.claim(1);
        // SAFETY: `row` is within the capacity.
        unsafe { self.data.cast::<Cell>().add(row).write(cell) };
    }

    #[inline]
    fn put_all<Cell>(&mut self, column: &Column, rows: impl Places, cell: impl Fn(usize) -> Cell) {
        let (count, nulls) = (rows.len(), column.nulls());
        let first = self.claim(count);
        for (place, row) in (first..first + count).zip(rows) {
            // SAFETY: the claimed places are within the capacity.
            unsafe { self.data.cast::<Cell>().add(place).write(cell(row)) };
            if nulls[row] {
                self.invalidate(place);
            }
        }
    }

    #[inline]
    fn put_integer(&mut self, bytes: u8, value: i128) {
        match bytes {
            1 => self.put(value as i8),
            2 => self.put(value as i16),
            4 => self.put(value as i32),
            8 => self.put(value as i64),
            _ => self.put(ffi::duckdb_hugeint { lower: value as u64, upper: (value >> 64) as i64 }),
        }
    }

    fn put_copy(&mut self, bytes: &[u8]) {
        let row = self.claim(1) as u64;
        // SAFETY: `row` is within the capacity, and a VARCHAR is only ever given a `str`.
        unsafe {
            ffi::duckdb_unsafe_vector_assign_string_element_len(
                self.vector,
                row,
                bytes.as_ptr().cast(),
                bytes.len() as u64,
            )
        };
    }

    fn put_null(&mut self) {
        let row = self.claim(1);
        self.invalidate(row);
        self.members.iter_mut().for_each(Self::put_null);
    }

    #[inline(never)]
    fn invalidate(&mut self, row: usize) {
        // SAFETY: the mask has a bit for each row within the capacity.
        unsafe {
            if self.validity.is_null() {
                ffi::duckdb_vector_ensure_validity_writable(self.vector);
                self.validity = ffi::duckdb_vector_get_validity(self.vector);
            }
            *self.validity.add(row / 64) &= !(1 << (row % 64));
        }
    }

    #[cold]
    fn refuse(&mut self, value: &Value<'_>) {
        self.refused.get_or_insert_with(|| format!("{value:?} does not fit {:?}", self.layout));
        self.put_null();
    }
}

/// A long string only points at `bytes`, which must outlive its use.
#[inline]
fn borrowed(bytes: &[u8]) -> ffi::duckdb_string_t {
    // SAFETY: all zeros is the empty string, and no more is read than `bytes` has.
    unsafe {
        let mut string: ffi::duckdb_string_t = mem::zeroed();
        string.value.inlined.length = bytes.len() as u32;
        if bytes.len() <= INLINE_LENGTH {
            let inlined = string.value.inlined.inlined.as_mut_ptr();
            ptr::copy_nonoverlapping(bytes.as_ptr().cast(), inlined, bytes.len());
        } else {
            string.value.pointer.prefix =
                bytes.as_ptr().cast::<[std::ffi::c_char; 4]>().read_unaligned();
            string.value.pointer.ptr = bytes.as_ptr().cast_mut().cast();
        }
        string
    }
}

/// A NUMBER with its own scale is rounded, half away from zero, to the scale that DuckDB holds.
#[inline]
fn rescaled(value: Decimal, scale: u8) -> Option<i128> {
    if value.scale == scale {
        return Some(value.unscaled);
    }
    let factor = 10_i128.checked_pow(u32::from(value.scale.abs_diff(scale)))?;
    if value.scale < scale {
        value.unscaled.checked_mul(factor).filter(|wide| wide.unsigned_abs() < 10_u128.pow(38))
    } else {
        Some(value.unscaled.checked_add(value.unscaled.signum() * (factor / 2))? / factor)
    }
}
