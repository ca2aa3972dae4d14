//! Conversion of a whole column: the inner loop of a load.
//!
//! Each fast path reads the one spelling that clean files use, straight from the bytes. It leaves
//! every other text to `Conversion::apply`, so it changes the speed and never the result.

use std::borrow::Cow;

use super::Conversion;
use super::apply::EXACT_IN_FLOAT;
use super::step::{NumberSource, Step};
use super::to_text::{Spelling, TextTarget};
use crate::value::decimal::{Digits, POWERS, limit};
use crate::value::numeral::NumberTarget;
use crate::value::plain::{iso_date, iso_time, iso_timestamp, iso_zoned, plain_number};
use crate::value::{Alteration, Column, DataType, Decimal, Fault, Storage, Texts, Value};

/// A converted column, with what happened to its values, in row order.
#[derive(Clone, Debug)]
pub struct Converted {
    /// NULL at each fault.
    pub column: Column,
    pub faults: Vec<(u32, Fault)>,
    pub alterations: Vec<(u32, Alteration)>,
}

impl Conversion {
    pub fn apply_column(&self, column: &Column) -> Converted {
        let mut pass = Pass {
            conversion: self,
            input: column,
            nulls: column.nulls().to_vec(),
            faults: Vec::new(),
            alterations: Vec::new(),
        };
        let storage = match column.storage() {
            storage if self.is_identity() => Some(storage.clone()),
            Storage::Texts(texts) => pass.read_texts(texts),
            _ => pass.floats().or_else(|| pass.spell()),
        };
        let column = match storage.filter(|_| !self.is_exact || pass.alterations.is_empty()) {
            Some(storage) => Column::from_parts(storage, pass.nulls),
            None => {
                (pass.faults, pass.alterations) = Default::default();
                let mut converted = Column::new(&self.result_type.data);
                (0..column.len()).for_each(|row| converted.push(&pass.convert(row)));
                converted
            }
        };
        Converted { column, faults: pass.faults, alterations: pass.alterations }
    }
}

struct Pass<'a> {
    conversion: &'a Conversion,
    input: &'a Column,
    nulls: Vec<bool>,
    faults: Vec<(u32, Fault)>,
    alterations: Vec<(u32, Alteration)>,
}

impl<'a> Pass<'a> {
    /// The general way.
    #[inline(never)]
    fn convert(&mut self, row: usize) -> Value<'a> {
        match self.conversion.apply(self.input.get(row)) {
            Ok((value, alteration)) => {
                self.alterations.extend(alteration.map(|alteration| (row as u32, alteration)));
                value
            }
            Err(fault) => {
                self.faults.push((row as u32, fault));
                self.nulls[row] = true;
                Value::Null
            }
        }
    }

    /// Reads each text with `fast`, or else converts it and takes the result out with `unwrap`.
    #[inline]
    fn read<T: Default>(
        &mut self,
        texts: &Texts,
        fast: impl Fn(&[u8]) -> Option<T>,
        unwrap: impl Fn(Value<'_>) -> Option<T>,
    ) -> Vec<T> {
        let rows = texts.bytes().zip(self.input.nulls()).enumerate();
        rows.map(|(row, (text, null))| match null {
            true => T::default(),
            false => fast(text).or_else(|| unwrap(self.convert(row))).unwrap_or_default(),
        })
        .collect()
    }

    /// `None` if the conversion has no fast path.
    fn read_texts(&mut self, texts: &Texts) -> Option<Storage> {
        match &self.conversion.step {
            Step::Text(None, target) => Some(Storage::Texts(self.fit_texts(texts, target))),
            Step::Number(NumberSource::Text(style), target) if style.implied_scale == 0 => {
                Some(self.read_numbers(texts, target))
            }
            Step::WholeNumber(NumberSource::Text(style), target) if style.implied_scale == 0 => {
                let fast = |text: &[u8]| {
                    let number = plain_number(text)?;
                    let fits = match target {
                        NumberTarget::Integer(range) => range.contains(&number.0),
                        target => target.fit(decimal(number).into()).is_ok(),
                    };
                    fits.then(|| decimal(number).normalized())
                };
                Some(Storage::Numbers(self.read(texts, fast, |value| value.as_decimal())))
            }
            Step::ReadMoment(reader) if reader.takes_iso => self.read_moments(texts, &reader.data),
            _ => None,
        }
    }

    /// `None` unless the conversion is from exact numbers into FLOAT.
    fn floats(&mut self) -> Option<Storage> {
        let Step::Number(NumberSource::Plain, NumberTarget::Float) = self.conversion.step else {
            return None;
        };
        let is_exact = |unscaled: i128| unscaled.unsigned_abs() < EXACT_IN_FLOAT.into();
        let input = self.input;
        let mut float = |row: usize, number: Decimal| match is_exact(number.unscaled) {
            true => number.to_float(),
            false => self.convert(row).as_float().unwrap_or_default(),
        };
        Some(Storage::Floats(match *input.storage() {
            Storage::Integers(ref all) => {
                all.iter().enumerate().map(|(row, it)| float(row, (*it).into())).collect()
            }
            Storage::Decimals { ref unscaled, scale } => (unscaled.iter().enumerate())
                .map(|(row, &unscaled)| float(row, Decimal { unscaled, scale }))
                .collect(),
            _ => return None,
        }))
    }

    /// `None` unless the conversion is into text.
    fn spell(&mut self) -> Option<Storage> {
        let Step::Text(Some(speller), target) = &self.conversion.step else { return None };
        let (mut texts, mut spelling) = (Texts::default(), Spelling::default());
        for row in 0..self.input.len() {
            match speller.spell_quickly(&self.input.get(row), &mut spelling) {
                Some(()) if target.passes(spelling.text.as_bytes()) => texts.push(&spelling.text),
                _ => texts.push(self.convert(row).as_text().unwrap_or_default()),
            }
        }
        Some(Storage::Texts(texts))
    }

    fn fit_texts(&mut self, texts: &Texts, target: &TextTarget) -> Texts {
        let mut fitted = texts.clone();
        for (row, (text, null)) in texts.bytes().zip(self.input.nulls()).enumerate() {
            if !null && !target.passes(text) {
                let text =
                    if let Value::Text(text) = self.convert(row) { text } else { Cow::from("") };
                fitted.set(row, &text);
            }
        }
        fitted
    }

    fn read_numbers(&mut self, texts: &Texts, target: &NumberTarget) -> Storage {
        match *target {
            NumberTarget::Integer(ref range) => {
                let fast = |text: &[u8]| match plain_number(text)? {
                    (integer, 0) if range.contains(&integer) => Some(integer),
                    _ => None,
                };
                Storage::Integers(self.read(texts, fast, |value| value.as_integer()))
            }
            NumberTarget::Fixed { precision, scale, .. } => {
                let limit = limit(precision);
                let fast = |text: &[u8]| {
                    let (digits, places) = plain_number(text)?;
                    let power = *POWERS[..=18].get(usize::from(scale.checked_sub(places)?))?;
                    let unscaled = i128::from(digits) * i128::from(power as i64);
                    (unscaled.unsigned_abs() < limit).then_some(unscaled)
                };
                let unwrap = |value: Value<'_>| Some(value.as_decimal()?.unscaled);
                Storage::Decimals { unscaled: self.read(texts, fast, unwrap), scale }
            }
            NumberTarget::Floating | NumberTarget::StoredFloating => {
                let fast = |text: &[u8]| {
                    let number = decimal(plain_number(text)?);
                    (number.scale <= DataType::STORED_NUMBER_SCALE).then(|| number.normalized())
                };
                Storage::Numbers(self.read(texts, fast, |value| value.as_decimal()))
            }
            NumberTarget::Float => {
                let fast = |text: &[u8]| {
                    let number = plain_number(text).filter(|(digits, scale)| {
                        *scale > 0 && text.last() != Some(&b'0')
                            || digits.unsigned_abs() < EXACT_IN_FLOAT
                    })?;
                    Some(Digits::from(decimal(number)).to_float())
                };
                Storage::Floats(self.read(texts, fast, |value| value.as_float()))
            }
        }
    }

    fn read_moments(&mut self, texts: &Texts, data: &DataType) -> Option<Storage> {
        let microseconds = |value: Value<'_>| match value {
            Value::Time(microseconds) | Value::Timestamp(microseconds) => Some(microseconds),
            _ => None,
        };
        Some(match *data {
            DataType::Date => {
                let days = |value: Value<'_>| {
                    if let Value::Date(days) = value { Some(days) } else { None }
                };
                Storage::Dates(self.read(texts, |text| iso_date(text.try_into().ok()?), days))
            }
            DataType::Time { precision, zoned: false } => {
                Storage::Times(self.read(texts, |text| iso_time(text, precision), microseconds))
            }
            DataType::Timestamp { precision, zoned: false } => Storage::Timestamps(self.read(
                texts,
                |text| iso_timestamp(text, precision),
                microseconds,
            )),
            DataType::Timestamp { precision, zoned: true } => {
                let zoned = |value: Value<'_>| {
                    if let Value::ZonedTimestamp(zoned) = value { Some(zoned) } else { None }
                };
                Storage::ZonedTimestamps(self.read(texts, |text| iso_zoned(text, precision), zoned))
            }
            _ => return None,
        })
    }
}

#[inline]
fn decimal((digits, scale): (i64, u8)) -> Decimal {
    Decimal { unscaled: digits.into(), scale }
}
