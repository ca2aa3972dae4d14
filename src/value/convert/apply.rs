//! Conversion of one value.

use std::borrow::Cow;

use super::from_text::{self, parse_hexadecimal};
use super::step::{NumberSource, Step};
use super::{Conversion, Purpose};
use crate::value::decimal::{Digits, Rounding};
use crate::value::fault::ValueResult;
use crate::value::moment::Moment;
use crate::value::numeral::{self, NumberTarget, digits_of};
use crate::value::{
    Alteration, Decimal, Fault, IntervalType, Value, date_from_integer, date_to_integer, period,
};

/// A FLOAT holds every whole number below this.
pub(super) const EXACT_IN_FLOAT: u64 = 1 << 53;

impl Conversion {
    #[inline]
    pub fn apply<'a>(&self, value: Value<'a>) -> Result<(Value<'a>, Option<Alteration>), Fault> {
        match self.convert(value)? {
            (_, Some(_)) if self.is_exact => Err(Fault::Inexact),
            converted => Ok(converted),
        }
    }

    fn convert<'a>(&self, value: Value<'a>) -> ValueResult<Value<'a>> {
        if value.is_null() {
            return Ok((value, None));
        }
        let data = &self.result_type.data;
        match &self.step {
            Step::Identity => Ok((value, None)),
            Step::Number(source, target) => {
                let (digits, read) = source.digits(&value)?;
                let (number, fitted) = target.fit(digits)?;
                let stored = self.purpose == Purpose::Store;
                let changed = || {
                    (stored && changes_whole(digits, &number))
                        .then_some(Alteration::FractionRounded)
                };
                let alteration = read.or(fitted).or_else(changed);
                Ok((number, alteration))
            }
            Step::WholeNumber(source, target) => {
                let (digits, read) = source.digits(&value)?;
                target.fit(digits)?;
                match NumberTarget::Floating.fit(digits)? {
                    (number, None) => Ok((number, read)),
                    _ => Err(Fault::Overflow),
                }
            }
            Step::Text(speller, target) => {
                let (text, spelled) = match (speller, value) {
                    (Some(speller), value) => speller.spell(&value).map(|(t, a)| (t.into(), a))?,
                    (None, Value::Text(text)) => (text, None),
                    (None, _) => return Err(Fault::BadArgument),
                };
                let (text, fitted) = target.fit(text)?;
                Ok((Value::Text(text), spelled.or(fitted)))
            }
            Step::ReadMoment(reader) => reader.read(value.as_text().unwrap_or_default()),
            Step::Moment(change) => {
                let (moment, alteration) = change.apply(&value, data)?;
                let unasked = matches!(self.purpose, Purpose::Store | Purpose::Compare);
                Ok((moment, alteration.filter(|_| unasked)))
            }
            Step::NumberToDate => {
                let whole = digits_of(&value)?.round(0, Rounding::TowardZero);
                let (whole, inexact) = whole.ok_or(Fault::BadDate)?;
                let days =
                    whole.try_into().ok().and_then(date_from_integer).ok_or(Fault::BadDate)?;
                Ok((Value::Date(days), inexact.then_some(Alteration::FractionDropped)))
            }
            Step::Interval(interval) => {
                let (amount, alteration) = to_interval(&value, *interval)?;
                Ok((Value::Interval(amount), alteration))
            }
            Step::Period { read_as, element, change } => {
                let text = value.as_text().unwrap_or_default();
                let [begin, end] = period::read(text, read_as, &change.zone)?;
                let (begin, first) = change.apply(&begin, element)?;
                let (end, second) = change.apply(&end, element)?;
                let loses_offset =
                    |bound| Moment::of(bound).is_some_and(|it| it.offset.is_some_and(|it| it != 0));
                let moved = [&begin, &end]
                    .into_iter()
                    .any(loses_offset)
                    .then_some(Alteration::MovedToOtherZone);
                Ok((period::join(&begin, &end, element)?.into(), first.or(second).or(moved)))
            }
            Step::Bytes { length, padded } => to_bytes(value, *length, *padded),
            Step::Boolean => Ok((Value::Boolean(from_text::boolean(&value)?), None)),
        }
    }
}

impl NumberSource {
    fn digits(self, value: &Value<'_>) -> ValueResult<Digits> {
        let whole = |integer: i64| Digits::from(Decimal::from(integer));
        let digits = match (self, value) {
            (NumberSource::Text(style), Value::Text(text)) => return numeral::read(text, style),
            (NumberSource::Interval(size), Value::Interval(amount)) => {
                Decimal::from(*amount).quotient(size.into(), 6).ok_or(Fault::DivisionByZero)?
            }
            (_, Value::Boolean(boolean)) => whole(i64::from(*boolean)),
            (_, Value::Date(days)) => whole(date_to_integer(*days)),
            (_, number) => digits_of(number)?,
        };
        Ok((digits, None))
    }
}

/// Whether `result` is a FLOAT that reads back as another whole number than `given`.
fn changes_whole(given: Digits, result: &Value<'_>) -> bool {
    let whole =
        |digits: Digits| digits.round(0, Rounding::TowardZero).filter(|(_, inexact)| !inexact);
    match result {
        Value::Float(float) if float.abs() >= EXACT_IN_FLOAT as f64 => whole(given)
            .is_some_and(|given| Digits::from_float(*float).and_then(whole) != Some(given)),
        _ => false,
    }
}

fn to_interval(value: &Value<'_>, interval: IntervalType) -> ValueResult<i64> {
    match value {
        Value::Text(text) => interval.read(text),
        Value::Interval(amount) => interval.fit(*amount),
        number => {
            let (count, rounded) = digits_of(number)?.floating(6).ok_or(Fault::IntervalOverflow)?;
            let amount =
                count.product(interval.leading.size().into()).round(0, Rounding::TowardZero);
            let (amount, cut) = amount.ok_or(Fault::IntervalOverflow)?;
            let (amount, fitted) =
                interval.fit(amount.try_into().map_err(|_| Fault::IntervalOverflow)?)?;
            Ok((amount, fitted.or((rounded || cut).then_some(Alteration::FractionDropped))))
        }
    }
}

fn to_bytes(value: Value<'_>, length: Option<u32>, padded: bool) -> ValueResult<Value<'_>> {
    let mut bytes = match value {
        Value::Bytes(bytes) => bytes,
        text => Cow::Owned(text.as_text().and_then(parse_hexadecimal).ok_or(Fault::BadBytes)?),
    };
    let length = length.map_or(bytes.len(), |length| length as usize);
    let cut = bytes.len() > length;
    if cut || (padded && bytes.len() < length) {
        bytes.to_mut().resize(length, 0);
    }
    Ok((Value::Bytes(bytes), cut.then_some(Alteration::TextCut)))
}
