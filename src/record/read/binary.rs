//! Turns a chunk of binary records into values.

use std::borrow::Cow;
use std::sync::Arc;

use super::block::{Block, Content, Place};
use super::cut::Chunk;
use super::draft::Draft;
use super::flaw::Flaw;
use super::reading::Reading;
use crate::record::layout::{Layout, indicator_bit, indicator_width};
use crate::record::{Tolerance, period};
use crate::value::{Column, DataType, Decimal, Value, date_from_integer};

pub(super) fn parse(reading: &Arc<Reading>, mut chunk: Chunk) -> Block {
    let bytes = std::mem::take(&mut chunk.bytes);
    let mut columns: Vec<_> = reading.slots.iter().map(|slot| Column::new(&slot.read_as)).collect();
    let mut draft = Draft::with_capacity(chunk.records.len());
    let mut values = Vec::new();
    for (number, body) in chunk.records.iter().enumerate() {
        let place = Place::new(body.clone(), number as u32);
        if number < chunk.skip {
            draft.skip(place, 1);
        } else if let Err(flaw) = decode(&bytes[body.clone()], reading, &mut values) {
            draft.refuse(place, flaw);
        } else {
            columns.iter_mut().zip(&values).for_each(|(column, value)| column.push(value));
            draft.places.push(place);
        }
    }
    draft.finish(reading, &chunk, Content::Binary(bytes), columns, chunk.records.len() as u32)
}

/// Whether the schema's fields fill `body` exactly.
pub(super) fn fits(body: &[u8], reading: &Reading, indicators: bool) -> bool {
    reading.extent(body, indicators) == Some(body.len())
}

fn decode<'a>(body: &'a [u8], reading: &Reading, values: &mut Vec<Value<'a>>) -> Result<(), Flaw> {
    let indicators = reading.options.indicators;
    let may_go_on =
        !reading.options.starts.is_empty() && reading.options.excess_fields == Tolerance::Mend;
    let is_whole = |extent| extent == body.len() || may_go_on && extent < body.len();
    if !reading.extent(body, indicators).is_some_and(is_whole) {
        return Err(Flaw::BodyLength { found: body.len() });
    }
    values.clear();
    let mut end = 0;
    let (null_bits, fields) = body.split_at(indicator_width(indicators, reading.layouts.len()));
    for (slot, layout) in reading.layouts.iter().enumerate() {
        let start = reading.start(slot, end);
        end = start + layout.size(&fields[start..]).unwrap_or_default();
        let bytes = &fields[start..end];
        let (byte, bit) = indicator_bit(slot);
        values.push(match null_bits.get(byte) {
            Some(bits) if bits & bit != 0 => Value::Null,
            _ => value(bytes, slot, reading)?,
        });
    }
    Ok(())
}

/// Without indicators, a NULL was written as zeros or blanks. Where those are no value, it is NULL.
fn value<'a>(bytes: &'a [u8], slot: usize, reading: &Reading) -> Result<Value<'a>, Flaw> {
    let data = &reading.field(slot).value_type.data;
    let invalid = || Flaw::Content { slot, problem: format!("is not a valid {data}") };
    let is_filler = || !reading.options.indicators && bytes.iter().all(|&byte| byte == 0);
    let period = |bytes| match data {
        DataType::Period(element) => {
            period::read(bytes, element).map(Value::from).ok_or_else(invalid)
        }
        _ => Err(invalid()),
    };
    Ok(match reading.layouts[slot] {
        Layout::Integer(_) => match *data {
            DataType::Boolean => Value::Boolean(signed(bytes) != 0),
            DataType::Decimal { precision, scale } => {
                Value::Decimal(decimal(signed(bytes), precision, scale).ok_or_else(invalid)?)
            }
            _ => Value::Integer(signed(bytes) as i64),
        },
        Layout::Float => match f64::from_bits(signed(bytes) as u64) {
            float if float.is_finite() => Value::Float(float),
            _ => return Err(invalid()),
        },
        Layout::Number => Value::Decimal(number(&bytes[1..]).ok_or_else(invalid)?),
        Layout::IntegerDate | Layout::FixedPeriod(_) | Layout::CountedPeriod if is_filler() => {
            Value::Null
        }
        Layout::IntegerDate => {
            Value::Date(date_from_integer(signed(bytes) as i64).ok_or_else(invalid)?)
        }
        Layout::FixedPeriod(_) => period(bytes)?,
        Layout::CountedPeriod => period(&bytes[2..])?,
        Layout::FixedText(_) => match text(bytes, slot, reading, true)? {
            blank if blank.is_empty() && !data.is_text() => Value::Null,
            text => Value::Text(text),
        },
        Layout::CountedText(count) => Value::Text(text(&bytes[count..], slot, reading, false)?),
        Layout::FixedBytes(_) => Value::Bytes(bytes.into()),
        Layout::CountedBytes(count) => match bytes.len() - count {
            found if data.length().is_some_and(|limit| found > limit as usize) => {
                return Err(Flaw::TooLong { slot, found });
            }
            _ => Value::Bytes(bytes[count..].into()),
        },
    })
}

fn text<'a>(
    bytes: &'a [u8],
    slot: usize,
    reading: &Reading,
    padded: bool,
) -> Result<Cow<'a, str>, Flaw> {
    let field = reading.field(slot);
    let text = match field.encoding(reading.options.encoding).decode(bytes) {
        None => return Err(Flaw::Undecodable),
        Some(Cow::Borrowed(text)) if padded => text.trim_end_matches(' ').into(),
        Some(Cow::Owned(text)) if padded => text.trim_end_matches(' ').to_owned().into(),
        Some(text) => text,
    };
    let limit = reading.slots[slot].limit;
    if text.len() > limit && text.chars().count() > limit {
        return Err(Flaw::TooLong { slot, found: text.chars().count() });
    }
    Ok(text)
}

/// A little-endian number of at most sixteen bytes.
#[inline]
fn signed(bytes: &[u8]) -> i128 {
    let is_negative = bytes.last().is_some_and(|byte| byte & 0x80 != 0);
    let mut wide = [if is_negative { 0xFF } else { 0 }; 16];
    wide[..bytes.len()].copy_from_slice(bytes);
    i128::from_le_bytes(wide)
}

fn decimal(unscaled: i128, precision: u8, scale: u8) -> Option<Decimal> {
    let fits = unscaled.unsigned_abs() < 10_u128.checked_pow(precision.into())?;
    fits.then_some(Decimal { unscaled, scale })
}

/// A NUMBER without its length byte. A negative scale stands for trailing zeros.
fn number(bytes: &[u8]) -> Option<Decimal> {
    if bytes.is_empty() {
        return Some(Decimal::default());
    }
    let (scale, unscaled) = bytes.split_at_checked(2).filter(|(_, rest)| rest.len() <= 16)?;
    let (scale, unscaled) = (signed(scale), signed(unscaled));
    let zeros = 10_i128.checked_pow((-scale).max(0) as u32)?;
    let scale = u8::try_from(scale.max(0)).ok().filter(|&scale| scale <= Decimal::MAX_DIGITS)?;
    decimal(unscaled.checked_mul(zeros)?, Decimal::MAX_DIGITS, scale)
}
