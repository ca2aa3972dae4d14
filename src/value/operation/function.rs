//! How a scalar function is declared, and how its arguments get their types.

use std::fmt;

use super::{Evaluate, Signature, library};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::value::codes::ARGUMENT_COUNT;
use crate::value::convert::text_type;
use crate::value::unify::mismatch;
use crate::value::{DataType, Settings, Type, common_type};

/// One scalar function. NULL in an argument gives NULL, unless it says otherwise.
pub struct Function {
    /// Separated by blanks, the usual one first.
    names: &'static str,
    parameters: &'static [Parameter],
    required: usize,
    /// The last parameter may be given any number of times.
    repeats: bool,
    /// How many arguments, from the first, make the result NULL by being so.
    strict: usize,
    volatile: bool,
    /// The result's type, from the converted arguments'.
    returns: fn(&[Type]) -> Type,
    evaluate: Evaluate,
}

/// What a parameter takes. Other types are converted where Teradata does so.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parameter {
    /// Text, in which a CHAR has its blanks.
    Text,
    /// Text, in which a CHAR has none.
    Unpadded,
    Bytes,
    Integer,
    /// An integer or bytes.
    Bits,
    /// Any number, in its own type.
    Number,
    /// A number or an interval.
    Amount,
    Float,
    /// A date or a timestamp.
    Dated,
    /// A number, a date or a timestamp.
    NumberOrDated,
    /// A date, a time or a timestamp.
    Moment,
    Period,
    /// A period, a date, a time or a timestamp.
    PeriodOrMoment,
    /// The type in which all such arguments compare.
    Common,
    Any,
}

impl Function {
    pub(super) const fn new(
        names: &'static str,
        parameters: &'static [Parameter],
        returns: fn(&[Type]) -> Type,
        evaluate: Evaluate,
    ) -> Self {
        let (required, strict) = (parameters.len(), usize::MAX);
        Self {
            names,
            parameters,
            required,
            repeats: false,
            strict,
            volatile: false,
            returns,
            evaluate,
        }
    }

    /// Only the first `required` arguments must be given.
    pub(super) const fn requiring(self, required: usize) -> Self {
        Self { required, ..self }
    }

    pub(super) const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// A NULL after the first `strict` arguments is passed to the function.
    pub(super) const fn taking_nulls_after(self, strict: usize) -> Self {
        Self { strict, ..self }
    }

    pub(super) const fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }

    pub(super) fn all() -> impl Iterator<Item = &'static Function> {
        library::SHELVES.into_iter().flatten()
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.names.split(' ')
    }

    pub(super) fn strict_arguments(&self) -> usize {
        self.strict
    }

    pub(super) fn is_volatile(&self) -> bool {
        self.volatile
    }

    pub(super) fn resolve(
        &self,
        name: &str,
        given: &[Type],
        settings: &Settings,
    ) -> Result<Signature> {
        let most = if self.repeats { usize::MAX } else { self.parameters.len() };
        if !(self.required..=most).contains(&given.len()) {
            return Err(wrong_count(name, self.required, most, given.len()));
        }
        let common = self.parameters.contains(&Parameter::Common).then(|| comparable_type(given));
        let common = common.transpose()?;
        let parameters = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        let mut arguments = Vec::with_capacity(given.len());
        for (argument, parameter) in given.iter().zip(parameters) {
            let converted = common.clone().or(parameter.convert(argument, settings)?);
            arguments.push(converted.ok_or_else(|| {
                let (position, data) = (arguments.len() + 1, &argument.data);
                let wanted = parameter.wanted();
                mismatch(
                    format!("argument {position} of {name} is {data}, not {wanted}"),
                    number::INVALID_ARGUMENTS,
                )
            })?);
        }
        Ok(Signature { result: (self.returns)(&arguments), arguments, evaluate: self.evaluate })
    }
}

/// Text beside a number counts as a number, as it does in a comparison.
fn comparable_type(given: &[Type]) -> Result<Type> {
    let has_number = given.iter().any(|it| it.data.is_numeric());
    let read = |it: &Type| {
        if has_number && it.data.is_text() { DataType::NUMBER.into() } else { it.clone() }
    };
    common_type(&given.iter().map(read).collect::<Vec<_>>())
}

pub(super) fn wrong_count(name: &str, least: usize, most: usize, given: usize) -> Diagnostic {
    let wanted = match (least, most) {
        (1, 1) => "1 argument".to_owned(),
        (_, usize::MAX) => format!("{least} or more arguments"),
        _ if least == most => format!("{least} arguments"),
        _ => format!("{least} to {most} arguments"),
    };
    Diagnostic::error(&ARGUMENT_COUNT, format!("{name} takes {wanted}, not {given}"))
        .database_code(number::INVALID_ARGUMENTS)
}

impl Parameter {
    /// The type to which an argument converts. `None` if it cannot be given here.
    fn convert(self, given: &Type, settings: &Settings) -> Result<Option<Type>> {
        let data = &given.data;
        let dated = matches!(data, DataType::Date | DataType::Timestamp { .. });
        let is_interval = matches!(data, DataType::Interval(_));
        let kept = match self {
            Self::Unpadded => data.is_text(),
            Self::Bytes => data.is_bytes(),
            Self::Integer => data.is_integer(),
            Self::Bits => data.is_integer() || data.is_bytes(),
            Self::Number => data.is_numeric(),
            Self::Amount => data.is_numeric() || is_interval,
            Self::Dated => dated,
            Self::NumberOrDated => data.is_numeric() || dated,
            Self::Moment => data.is_moment(),
            Self::Period => matches!(data, DataType::Period(_)),
            Self::PeriodOrMoment => matches!(data, DataType::Period(_)) || data.is_moment(),
            Self::Text | Self::Float => false,
            Self::Common | Self::Any => true,
        };
        let readable = data.is_text() || data.is_numeric();
        Ok(match self {
            _ if kept => Some(given.clone()),
            Self::Text | Self::Unpadded if !data.is_bytes() => Some(text_type(given, settings)?),
            Self::Integer | Self::Bits if readable => Some(DataType::BigInt.into()),
            Self::Float if readable => Some(DataType::Float.into()),
            Self::Moment if data.is_text() => Some(DataType::TIMESTAMP.with_zone().into()),
            Self::Dated if readable => Some(DataType::Date.into()),
            Self::Number | Self::Amount | Self::NumberOrDated if readable => {
                Some(DataType::NUMBER.into())
            }
            _ => None,
        })
    }

    fn wanted(self) -> &'static str {
        match self {
            Self::Text | Self::Unpadded => "text",
            Self::Bytes => "bytes",
            Self::Bits => "an integer or bytes",
            Self::Integer | Self::Number | Self::Amount | Self::Float => "a number",
            Self::Dated => "a date or a timestamp",
            Self::NumberOrDated => "a number or a date",
            Self::Moment => "a time or a timestamp",
            Self::Period | Self::PeriodOrMoment => "a period",
            Self::Common | Self::Any => "a value",
        }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.names)
    }
}

/// The result types that many functions share.
pub(super) mod returns {
    use crate::value::{DataType, Type};

    pub fn integer(_: &[Type]) -> Type {
        DataType::Integer.into()
    }

    pub fn condition(_: &[Type]) -> Type {
        DataType::Boolean.into()
    }

    pub fn float(_: &[Type]) -> Type {
        DataType::Float.into()
    }

    pub fn number(_: &[Type]) -> Type {
        DataType::NUMBER.into()
    }

    pub fn date(_: &[Type]) -> Type {
        DataType::Date.into()
    }

    pub fn bytes(_: &[Type]) -> Type {
        DataType::VarByte { length: None }.into()
    }

    /// The type of the first argument.
    pub fn first(arguments: &[Type]) -> Type {
        let first = arguments.first().cloned().unwrap_or(DataType::TEXT.into());
        Type { uppercase: false, ..first }
    }

    /// Text of any length, which compares as the first argument does.
    pub fn text(arguments: &[Type]) -> Type {
        Type { rule: first(arguments).rule, ..DataType::TEXT.into() }
    }

    /// Text that is no longer than the first argument.
    pub fn part(arguments: &[Type]) -> Type {
        let Type { data, rule, .. } = first(arguments);
        let length = data.length();
        let bytes = data.is_bytes();
        let data = if bytes { DataType::VarByte { length } } else { DataType::VarChar { length } };
        Type { rule, ..data.into() }
    }
}
