//! Conversion from one type to another.

mod advice;
mod column;
mod from_text;
mod moments;
mod to_text;

pub use advice::{NULL_MARKS, advice};

use std::borrow::Cow;

use self::from_text::{MomentReader, parse_hexadecimal};
use self::moments::MomentChange;
use self::to_text::{Speller, TextTarget};
use super::decimal::{Digits, Rounding};
use super::fault::ValueResult;
use super::moment::Moment;
use super::numeral::{self, NumberTarget, Style, digits_of};
use super::unify::mismatch;
use super::{
    Alteration, DataType, Decimal, Fault, IntervalType, Settings, Type, Value, check_format,
    date_from_integer, date_to_integer, period,
};
use crate::diagnostic::{Result, number};

/// A FLOAT holds every whole number below this.
const EXACT_IN_FLOAT: u64 = 1 << 53;

/// Why a value is converted, which decides some details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Into a column.
    Store,
    /// `CAST(x AS t)`, which alone trims the blanks before a number.
    Cast,
    /// `x (t)`.
    Postfix,
    /// An operand into the type that its operator works in.
    Implicit,
    /// A field for comparison with a column. It fails as `Store` would, but is never cut or
    /// rounded, so its type is wider than the column's where need be.
    Compare,
}

impl Purpose {
    fn is_explicit(self) -> bool {
        matches!(self, Purpose::Cast | Purpose::Postfix)
    }
}

/// How values of one type become values of another, with every choice made beforehand.
#[derive(Clone, Debug, PartialEq)]
pub struct Conversion {
    source_type: Box<Type>,
    result_type: Type,
    step: Step,
    purpose: Purpose,
    /// Whether it fails where it would alter a value.
    is_exact: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Step {
    Identity,
    Number(NumberSource, NumberTarget),
    /// Checks that the number fits the target, and keeps all of it.
    WholeNumber(NumberSource, NumberTarget),
    Text(Option<Speller>, TextTarget),
    ReadMoment(MomentReader),
    Moment(MomentChange),
    NumberToDate,
    Interval(IntervalType),
    Period {
        read_as: DataType,
        element: DataType,
        change: MomentChange,
    },
    Bytes {
        length: Option<u32>,
        padded: bool,
    },
    Boolean,
}

/// How a value gives a number.
#[derive(Clone, Copy, Debug, PartialEq)]
enum NumberSource {
    Text(Style),
    /// A number, a boolean or a date.
    Plain,
    /// An interval, in units of this size.
    Interval(i64),
}

impl Conversion {
    /// Fails, with a diagnostic that has no label, if the types or the FORMAT do not allow it.
    pub fn new(from: &Type, to: &Type, purpose: Purpose, settings: &Settings) -> Result<Self> {
        if let Some(format) = to.format.as_ref().filter(|_| purpose.is_explicit()) {
            check_format(format, &to.data)?;
        }
        let comparing = purpose == Purpose::Compare;
        let mut result_type = to.clone();
        if comparing {
            result_type.data = widened(&from.data, &to.data);
        }
        let step = match Step::choose(from, &result_type, purpose, settings)? {
            _ if comparing && to.data.is_exact() && !holds(&to.data, &from.data) => {
                number_step(from, to, purpose, settings).map(|step| match step {
                    Step::Number(source, target) if result_type.data != to.data => {
                        Step::WholeNumber(source, target)
                    }
                    step => step,
                })
            }
            step => step,
        };
        let step = step.map(|step| match step {
            Step::Text(speller, target) if settings.ansi && purpose == Purpose::Store => {
                Step::Text(speller, target.uncut())
            }
            step => step,
        });
        let step = step.ok_or_else(|| {
            let bytes = from.data.is_bytes() || to.data.is_bytes();
            let message = format!("{} cannot be converted to {}", from.data, to.data);
            mismatch(
                message,
                if bytes { number::BYTE_CONVERSION } else { number::INVALID_OPERATION },
            )
        })?;
        Ok(Self {
            source_type: Box::new(from.clone()),
            result_type,
            step,
            purpose,
            is_exact: false,
        })
    }

    pub fn source_type(&self) -> &Type {
        &self.source_type
    }

    pub fn result_type(&self) -> &Type {
        &self.result_type
    }

    /// Whether it reads text as a date or a time though nobody asked for that.
    pub fn reads_moment_implicitly(&self) -> bool {
        self.is_implicit() && matches!(self.step, Step::ReadMoment(_))
    }

    /// The most characters that it makes of a value that is not text, where there is a limit.
    pub fn spelt_width(&self) -> Option<u32> {
        if let Step::Text(Some(speller), _) = &self.step { speller.width() } else { None }
    }

    /// Whether every value comes out as it went in.
    pub fn is_identity(&self) -> bool {
        self.step == Step::Identity
    }

    /// Whether the script spells it out.
    pub fn is_explicit(&self) -> bool {
        self.purpose.is_explicit()
    }

    /// The same steps, for a conversion that works like a cast although nobody wrote one.
    pub fn unwritten(self) -> Self {
        Self { purpose: Purpose::Store, ..self }
    }

    /// If it puts values into a column, makes it fail where it would alter one.
    pub fn store_exactly(&mut self) {
        self.is_exact = self.purpose == Purpose::Store;
    }

    pub fn is_implicit(&self) -> bool {
        self.purpose == Purpose::Implicit
    }

    /// It may say no when in doubt.
    pub fn never_fails(&self) -> bool {
        match &self.step {
            Step::Identity => true,
            _ if self.is_exact => false,
            Step::Text(speller, target) => {
                speller.as_ref().is_none_or(Speller::never_fails) && target.never_fails()
            }
            Step::Number(NumberSource::Plain, _) => self.result_type.data == DataType::Float,
            Step::Moment(_) => self.result_type.data == DataType::Date,
            _ => false,
        }
    }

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

/// The text type that holds every value of `from` in full, as an operand of `||` needs.
pub(super) fn text_type(from: &Type, settings: &Settings) -> Result<Type> {
    let speller = Speller::new(from, &DataType::TEXT.into(), Purpose::Implicit, settings)?;
    Ok(match speller {
        Some(speller) => DataType::VarChar { length: speller.width() }.into(),
        None => Type {
            rule: from.rule,
            latin: from.latin,
            ..DataType::VarChar { length: from.data.length() }.into()
        },
    })
}

/// The type that holds any value of `from` that a column of type `to` accepts, unaltered.
fn widened(from: &DataType, to: &DataType) -> DataType {
    match (from, to) {
        (_, DataType::Char { .. } | DataType::VarChar { .. } | DataType::Clob { .. }) => {
            DataType::TEXT
        }
        (_, DataType::VarByte { .. } | DataType::Blob { .. }) => DataType::VarByte { length: None },
        _ if to.is_exact() => match (from.digits(), to.digits()) {
            (Some((_, from_scale)), Some((_, scale))) if from_scale <= scale => to.clone(),
            _ => DataType::NUMBER,
        },
        (DataType::Time { .. }, &DataType::Time { zoned, .. }) => {
            DataType::Time { precision: 6, zoned }
        }
        (DataType::Timestamp { .. }, DataType::Timestamp { .. } | DataType::Date) => {
            DataType::Timestamp { precision: 6, zoned: to.is_zoned() }
        }
        (DataType::Interval(from), &DataType::Interval(to))
            if from.in_months() == to.in_months() =>
        {
            let (trailing, fraction) =
                (from.trailing.max(to.trailing), from.fraction.max(to.fraction));
            DataType::Interval(IntervalType { trailing, fraction, ..to })
        }
        _ => to.clone(),
    }
}

/// Whether each number of type `from` is, as it is stored, one of type `to`.
fn holds(to: &DataType, from: &DataType) -> bool {
    match (from.digits(), to.digits()) {
        (Some((from_precision, from_scale)), Some((precision, scale))) => {
            from.is_integer() == to.is_integer()
                && from_scale == scale
                && from_precision <= precision
        }
        _ => false,
    }
}

impl Step {
    fn choose(
        from: &Type,
        to: &Type,
        purpose: Purpose,
        settings: &Settings,
    ) -> Result<Option<Self>> {
        use DataType::{Boolean, Date, Interval, Period, Time, Timestamp};
        let (source, target) = (&from.data, &to.data);
        let change = || MomentChange::new(source, settings);
        Ok(Some(match (source, target) {
            _ if target.is_text() => {
                let speller = Speller::new(from, to, purpose, settings)?;
                let target = TextTarget::new(from, to, purpose);
                if speller.is_none() && target.keeps_all() {
                    Step::Identity
                } else {
                    Step::Text(speller, target)
                }
            }
            _ if source == target && !(purpose == Purpose::Store && target.is_floating()) => {
                Step::Identity
            }
            _ if holds(target, source) => Step::Identity,
            _ if target.is_numeric() => return Ok(number_step(from, to, purpose, settings)),
            _ if source.is_text() && target.is_moment() => {
                Step::ReadMoment(MomentReader::new(from, to, purpose, settings)?)
            }
            (Time { .. }, Time { .. }) | (Timestamp { .. }, Timestamp { .. })
                if source.fraction_digits() <= target.fraction_digits()
                    && source.is_zoned() == target.is_zoned() =>
            {
                Step::Identity
            }
            (Date, Time { .. }) | (Time { .. }, Date) => return Ok(None),
            _ if source.is_moment() && target.is_moment() => Step::Moment(change()),
            (number, Date) if number.is_numeric() => Step::NumberToDate,
            (Interval(from), Interval(to)) if from.in_months() == to.in_months() => {
                Step::Interval(*to)
            }
            (_, Interval(to))
                if source.is_text() || (source.is_numeric() && to.leading == to.trailing) =>
            {
                Step::Interval(*to)
            }
            (Period(from), Period(to)) if (**from == Date) == (**to == Date) => Step::Period {
                read_as: (**from).clone(),
                element: (**to).clone(),
                change: change(),
            },
            (text, Period(to)) if text.is_text() => {
                let change = MomentChange::new(to, settings);
                Step::Period { read_as: (**to).clone(), element: (**to).clone(), change }
            }
            _ if target.is_bytes() && (source.is_bytes() || source.is_text()) => Step::Bytes {
                length: target.length(),
                padded: matches!(target, DataType::Byte { .. }),
            },
            (_, Boolean) if source.is_text() || source.is_numeric() => Step::Boolean,
            _ => return Ok(None),
        }))
    }
}

fn number_step(from: &Type, to: &Type, purpose: Purpose, settings: &Settings) -> Option<Step> {
    let source = match &from.data {
        text if text.is_text() => NumberSource::Text(Style {
            any_commas: settings.as_teradata,
            ..from_text::number_style(from, to, purpose)
        }),
        DataType::Interval(interval) if interval.leading == interval.trailing => {
            NumberSource::Interval(interval.leading.size())
        }
        DataType::Boolean | DataType::Date => NumberSource::Plain,
        number if number.is_numeric() => NumberSource::Plain,
        _ => return None,
    };
    let target = match NumberTarget::of(&to.data)? {
        NumberTarget::Floating if purpose == Purpose::Store => NumberTarget::StoredFloating,
        target => target,
    };
    Some(Step::Number(source, target))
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
