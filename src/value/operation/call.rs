//! The arguments of one evaluation, as the function that evaluates it sees them.

use super::Operation;
use crate::value::decimal::Digits;
use crate::value::moment::Moment;
use crate::value::numeral::NumberTarget;
use crate::value::{DataType, Decimal, Fault, TextRule, Value};

/// The longest text that a function builds from a count or by replacing, in bytes.
const MAX_TEXT: usize = 16 << 20;

pub(super) type Evaluated = Result<Value<'static>, Fault>;

/// An argument that is NULL or left out reads as `None`, or else as zero or empty.
pub(super) struct Call<'a> {
    pub operation: &'a Operation,
    pub arguments: &'a [Value<'a>],
}

impl Call<'_> {
    pub fn value(&self, index: usize) -> &Value<'_> {
        self.arguments.get(index).unwrap_or(&Value::Null)
    }

    pub fn data_type(&self, index: usize) -> &DataType {
        self.operation.argument_types().get(index).map_or(&DataType::TEXT, |known| &known.data)
    }

    pub fn optional_text(&self, index: usize) -> Option<&str> {
        self.value(index).as_text()
    }

    pub fn text(&self, index: usize) -> &str {
        self.optional_text(index).unwrap_or_default()
    }

    pub fn optional_integer(&self, index: usize) -> Option<i64> {
        self.value(index).as_integer()
    }

    pub fn integer(&self, index: usize) -> i64 {
        self.optional_integer(index).unwrap_or_default()
    }

    /// A position or an occurrence, which counts from 1 and is 1 if left out.
    pub fn ordinal(&self, index: usize) -> Result<usize, Fault> {
        let ordinal = usize::try_from(self.optional_integer(index).unwrap_or(1));
        ordinal.ok().filter(|ordinal| *ordinal > 0).ok_or(Fault::BadArgument)
    }

    /// An integer that must not be negative.
    pub fn count(&self, index: usize) -> Result<usize, Fault> {
        usize::try_from(self.integer(index)).map_err(|_| Fault::BadArgument)
    }

    pub fn decimal(&self, index: usize) -> Decimal {
        self.value(index).as_decimal().unwrap_or_default()
    }

    pub fn float(&self, index: usize) -> f64 {
        self.value(index).as_float().unwrap_or_default()
    }

    pub fn moment(&self, index: usize) -> Moment {
        Moment::of(self.value(index)).unwrap_or_default()
    }

    pub fn interval(&self, index: usize) -> i64 {
        if let Value::Interval(amount) = self.value(index) { *amount } else { 0 }
    }

    /// The rule by which the arguments compare.
    pub fn rule(&self) -> TextRule {
        self.operation.argument_types().iter().map(|known| known.rule).max().unwrap_or_default()
    }

    /// A number as a value of the result type.
    #[inline]
    pub fn number(&self, digits: Digits) -> Evaluated {
        let target = NumberTarget::of(self.operation.result()).ok_or(Fault::BadNumber)?;
        target.fit(digits).map(|(value, _)| value)
    }
}

/// A result that must be a finite number.
pub(super) fn finite(float: f64) -> Evaluated {
    match float {
        _ if float.is_nan() => Err(Fault::BadArgument),
        _ if float.is_infinite() => Err(Fault::Overflow),
        // Adding zero turns -0 into 0.
        _ => Ok(Value::Float(float + 0.0)),
    }
}

/// Refuses to build a text of so many bytes.
pub(super) fn check_size(bytes: usize) -> Result<(), Fault> {
    if bytes > MAX_TEXT { Err(Fault::TooLong) } else { Ok(()) }
}
