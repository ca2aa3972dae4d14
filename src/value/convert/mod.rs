//! Conversion from one type to another.

mod advice;
mod apply;
mod column;
mod from_text;
mod moments;
mod step;
mod to_text;

pub use advice::{NULL_MARKS, advice};

use self::step::{NumberSource, Step, holds, number_step};
use self::to_text::Speller;
use super::unify::mismatch;
use super::{DataType, IntervalType, Settings, Type, check_format};
use crate::diagnostic::{Result, number};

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

    /// Whether every text without a brace comes out as it went in, and no other is changed.
    pub fn only_refuses_reserved_words(&self) -> bool {
        matches!(&self.step, Step::Text(None, target) if target.only_refuses_reserved_words())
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
