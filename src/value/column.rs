//! Many values of one type, side by side.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{DataType, Decimal, Value, Zoned};

/// Values of one type. A NULL keeps its place in the storage.
#[derive(Clone, Debug)]
pub struct Column {
    storage: Storage,
    /// One per value.
    nulls: Vec<bool>,
}

#[derive(Clone, Debug)]
pub enum Storage {
    Booleans(Vec<bool>),
    Integers(Vec<i64>),
    Decimals {
        unscaled: Vec<i128>,
        scale: u8,
    },
    /// Each with its own scale.
    Numbers(Vec<Decimal>),
    Floats(Vec<f64>),
    Texts(Texts),
    Bytes {
        data: Vec<u8>,
        ends: Vec<usize>,
    },
    Dates(Vec<i32>),
    Times(Vec<i64>),
    Timestamps(Vec<i64>),
    ZonedTimes(Vec<Zoned>),
    ZonedTimestamps(Vec<Zoned>),
    Intervals {
        amounts: Vec<i64>,
        in_months: bool,
    },
}

/// Strings that mostly lie in one shared block of a file, so that reading copies none of them.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    shared: Arc<String>,
    /// Addressed as if it followed `shared`.
    own: String,
    /// Start and length. A column is one block or batch, far below 4 GiB.
    places: Vec<(u32, u32)>,
}

impl Texts {
    pub fn sharing(shared: Arc<String>, capacity: usize) -> Self {
        Self { shared, own: String::new(), places: Vec::with_capacity(capacity) }
    }

    /// Appends a part of the shared block.
    #[inline]
    pub fn push_shared(&mut self, range: Range<usize>) {
        self.places.push((range.start as u32, range.len() as u32));
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.places.push(((self.shared.len() + self.own.len()) as u32, text.len() as u32));
        self.own.push_str(text);
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let (start, length) = self.places[index];
        let (start, length) = (start as usize, length as usize);
        match start.checked_sub(self.shared.len()) {
            None => &self.shared[start..start + length],
            Some(start) => &self.own[start..start + length],
        }
    }

    /// The bytes of a string, which spares the checks for character boundaries.
    #[inline]
    pub fn bytes_at(&self, index: usize) -> &[u8] {
        self.bytes_in(self.places[index])
    }

    #[inline]
    pub fn bytes(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.places.iter().map(|place| self.bytes_in(*place))
    }

    #[inline(always)]
    fn bytes_in(&self, (start, length): (u32, u32)) -> &[u8] {
        let (start, length) = (start as usize, length as usize);
        match start.checked_sub(self.shared.len()) {
            None => &self.shared.as_bytes()[start..start + length],
            Some(start) => &self.own.as_bytes()[start..start + length],
        }
    }

    /// Replaces a string, without a copy if `text` is how it begins.
    pub(super) fn set(&mut self, index: usize, text: &str) {
        if self.get(index).starts_with(text) {
            self.places[index].1 = text.len() as u32;
        } else {
            self.push(text);
            self.places.swap_remove(index);
        }
    }

    fn take(&self, rows: &[u32]) -> Self {
        let mut taken = Self::sharing(Arc::clone(&self.shared), rows.len());
        for &row in rows {
            match self.places[row as usize] {
                place if (place.0 as usize) < self.shared.len() => taken.places.push(place),
                _ => taken.push(self.get(row as usize)),
            }
        }
        taken
    }
}

impl Column {
    pub fn new(data_type: &DataType) -> Self {
        let storage = match data_type {
            DataType::Boolean => Storage::Booleans(Vec::new()),
            DataType::ByteInt | DataType::SmallInt | DataType::Integer | DataType::BigInt => {
                Storage::Integers(Vec::new())
            }
            DataType::Float => Storage::Floats(Vec::new()),
            DataType::Decimal { scale, .. } | DataType::Number { scale: Some(scale), .. } => {
                Storage::Decimals { unscaled: Vec::new(), scale: *scale }
            }
            DataType::Number { scale: None, .. } => Storage::Numbers(Vec::new()),
            DataType::Char { .. }
            | DataType::VarChar { .. }
            | DataType::Clob { .. }
            | DataType::Json
            | DataType::Xml
            | DataType::Period(_) => Storage::Texts(Texts::default()),
            DataType::Byte { .. } | DataType::VarByte { .. } | DataType::Blob { .. } => {
                Storage::Bytes { data: Vec::new(), ends: Vec::new() }
            }
            DataType::Date => Storage::Dates(Vec::new()),
            DataType::Time { zoned: true, .. } => Storage::ZonedTimes(Vec::new()),
            DataType::Timestamp { zoned: true, .. } => Storage::ZonedTimestamps(Vec::new()),
            DataType::Time { .. } => Storage::Times(Vec::new()),
            DataType::Timestamp { .. } => Storage::Timestamps(Vec::new()),
            DataType::Interval(interval) => {
                Storage::Intervals { amounts: Vec::new(), in_months: interval.in_months() }
            }
        };
        Self { storage, nulls: Vec::new() }
    }

    /// `nulls` has one entry for each value in `storage`.
    pub fn from_parts(storage: Storage, nulls: Vec<bool>) -> Self {
        Self { storage, nulls }
    }

    /// For two types, what DuckDB hands over does not tell how Pintail holds them.
    pub fn into_type(self, data: &DataType) -> Self {
        if !matches!(data, DataType::Number { scale: None, .. } | DataType::Interval(_)) {
            return self;
        }
        let mut declared = Self::new(data);
        (0..self.len()).for_each(|row| declared.push(&self.get(row)));
        declared
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    pub fn nulls(&self) -> &[bool] {
        &self.nulls
    }

    pub fn len(&self) -> usize {
        self.nulls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.nulls.is_empty()
    }

    /// The values at `rows`, in that order. Text stays shared.
    pub fn take(&self, rows: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize]).collect()
        }
        let storage = match &self.storage {
            Storage::Booleans(values) => Storage::Booleans(pick(values, rows)),
            Storage::Integers(values) => Storage::Integers(pick(values, rows)),
            Storage::Decimals { unscaled, scale } => {
                Storage::Decimals { unscaled: pick(unscaled, rows), scale: *scale }
            }
            Storage::Numbers(values) => Storage::Numbers(pick(values, rows)),
            Storage::Floats(values) => Storage::Floats(pick(values, rows)),
            Storage::Texts(texts) => Storage::Texts(texts.take(rows)),
            Storage::Bytes { .. } => {
                let mut taken = Self::new(&DataType::Blob { length: None });
                rows.iter().for_each(|&row| taken.push(&self.get(row as usize)));
                return taken;
            }
            Storage::Dates(values) => Storage::Dates(pick(values, rows)),
            Storage::Times(values) => Storage::Times(pick(values, rows)),
            Storage::Timestamps(values) => Storage::Timestamps(pick(values, rows)),
            Storage::ZonedTimes(values) => Storage::ZonedTimes(pick(values, rows)),
            Storage::ZonedTimestamps(values) => Storage::ZonedTimestamps(pick(values, rows)),
            Storage::Intervals { amounts, in_months } => {
                Storage::Intervals { amounts: pick(amounts, rows), in_months: *in_months }
            }
        };
        Self { storage, nulls: pick(&self.nulls, rows) }
    }

    /// About how many bytes the values take. Of a shared block, only their own part counts.
    pub fn memory(&self) -> usize {
        let values = match &self.storage {
            Storage::Booleans(values) => size_of_val(&values[..]),
            Storage::Integers(values)
            | Storage::Times(values)
            | Storage::Timestamps(values)
            | Storage::Intervals { amounts: values, .. } => size_of_val(&values[..]),
            Storage::Decimals { unscaled, .. } => size_of_val(&unscaled[..]),
            Storage::Numbers(values) => size_of_val(&values[..]),
            Storage::Floats(values) => size_of_val(&values[..]),
            Storage::Texts(Texts { places, .. }) => {
                size_of_val(&places[..])
                    + places.iter().map(|place| place.1 as usize).sum::<usize>()
            }
            Storage::Bytes { data, ends } => data.len() + size_of_val(&ends[..]),
            Storage::ZonedTimes(values) | Storage::ZonedTimestamps(values) => {
                size_of_val(&values[..])
            }
            Storage::Dates(values) => size_of_val(&values[..]),
        };
        values + self.nulls.len()
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Value<'_> {
        if self.nulls[index] {
            return Value::Null;
        }
        match &self.storage {
            Storage::Booleans(values) => Value::Boolean(values[index]),
            Storage::Integers(values) => Value::Integer(values[index]),
            Storage::Decimals { unscaled, scale } => {
                Value::Decimal(Decimal { unscaled: unscaled[index], scale: *scale })
            }
            Storage::Numbers(values) => Value::Decimal(values[index]),
            Storage::Floats(values) => Value::Float(values[index]),
            Storage::Texts(texts) => Value::Text(Cow::Borrowed(texts.get(index))),
            Storage::Bytes { data, ends } => {
                let start = index.checked_sub(1).map_or(0, |before| ends[before]);
                Value::Bytes(Cow::Borrowed(&data[start..ends[index]]))
            }
            Storage::Dates(values) => Value::Date(values[index]),
            Storage::Times(values) => Value::Time(values[index]),
            Storage::Timestamps(values) => Value::Timestamp(values[index]),
            Storage::ZonedTimes(values) => Value::ZonedTime(values[index]),
            Storage::ZonedTimestamps(values) => Value::ZonedTimestamp(values[index]),
            Storage::Intervals { amounts, .. } => Value::Interval(amounts[index]),
        }
    }

    /// Appends NULL or a value of this column's type, at its scale.
    ///
    /// Any other value is a fault in the binder. It panics, since storing it would be a wrong row.
    #[inline]
    pub fn push(&mut self, value: &Value<'_>) {
        self.nulls.push(value.is_null());
        match (&mut self.storage, value) {
            (storage, Value::Null) => storage.push_filler(),
            (Storage::Booleans(values), Value::Boolean(value)) => values.push(*value),
            (Storage::Integers(values), Value::Integer(value))
            | (Storage::Times(values), Value::Time(value))
            | (Storage::Timestamps(values), Value::Timestamp(value))
            | (Storage::Intervals { amounts: values, .. }, Value::Interval(value)) => {
                values.push(*value)
            }
            (Storage::Decimals { unscaled, scale }, Value::Decimal(value))
                if value.scale == *scale =>
            {
                unscaled.push(value.unscaled)
            }
            (Storage::Numbers(values), Value::Decimal(value)) => values.push(*value),
            (Storage::Floats(values), Value::Float(value)) => values.push(*value),
            (Storage::Texts(texts), Value::Text(text)) => texts.push(text),
            (Storage::Bytes { data, ends }, Value::Bytes(bytes)) => {
                data.extend_from_slice(bytes);
                ends.push(data.len());
            }
            (Storage::Dates(values), Value::Date(value)) => values.push(*value),
            (Storage::ZonedTimes(values), Value::ZonedTime(value))
            | (Storage::ZonedTimestamps(values), Value::ZonedTimestamp(value)) => {
                values.push(*value)
            }
            (_, value) => unreachable!("{value:?} was not converted to its column's type"),
        }
    }
}

impl Storage {
    fn push_filler(&mut self) {
        match self {
            Storage::Booleans(values) => values.push(false),
            Storage::Integers(values)
            | Storage::Times(values)
            | Storage::Timestamps(values)
            | Storage::Intervals { amounts: values, .. } => values.push(0),
            Storage::Decimals { unscaled, .. } => unscaled.push(0),
            Storage::Numbers(values) => values.push(Decimal::default()),
            Storage::Floats(values) => values.push(0.0),
            Storage::Texts(texts) => texts.push(""),
            Storage::Bytes { data, ends } => ends.push(data.len()),
            Storage::Dates(values) => values.push(0),
            Storage::ZonedTimes(values) | Storage::ZonedTimestamps(values) => {
                values.push(Zoned::default())
            }
        }
    }
}
