//! Chooses, from the two types alone, how a value is converted.

use super::Purpose;
use super::from_text::{self, MomentReader};
use super::moments::MomentChange;
use super::to_text::{Speller, TextTarget};
use crate::diagnostic::Result;
use crate::value::numeral::{NumberTarget, Style};
use crate::value::{DataType, IntervalType, Settings, Type};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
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
pub(super) enum NumberSource {
    Text(Style),
    /// A number, a boolean or a date.
    Plain,
    /// An interval, in units of this size.
    Interval(i64),
}

/// Whether each number of type `from` is, as it is stored, one of type `to`.
pub(super) fn holds(to: &DataType, from: &DataType) -> bool {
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
    pub(super) fn choose(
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

pub(super) fn number_step(
    from: &Type,
    to: &Type,
    purpose: Purpose,
    settings: &Settings,
) -> Option<Step> {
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
