//! Why a column is text although it looks like something else, and how its values are read.

use std::fmt;

use super::codes::shown;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Remark {
    NoValue,
    Codes,
    TooManyDigits,
    FractionInKey,
    /// Numbers or dates, but not all written as the others in the file are.
    MixedNotation,
    ShortYears,
    /// Most of a column is numbers or dates, but not this value.
    Misfit(String),
}

impl Remark {
    /// Whether the user probably wants another type.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::MixedNotation | Self::ShortYears | Self::Misfit(_))
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::NoValue => "no value was seen",
            Self::Codes => "its digits are written as codes are",
            Self::TooManyDigits => "no type of number holds its values exactly",
            Self::FractionInKey => "as numbers, 1.1 and 1.10 would be one key",
            Self::MixedNotation => "its values are not all written in the file's one way",
            Self::ShortYears => "its values may be dates, but do not prove it or their century",
            Self::Misfit(value) => return write!(out, "a few values are like {}", shown(value)),
        })
    }
}
