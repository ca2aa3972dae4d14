//! What was assumed about a column, for the user to check.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Remark {
    NoValue,
    LeadingZeros,
    TooManyDigits,
    DecimalComma,
    AmbiguousComma,
    AmbiguousDate {
        month_first: bool,
    },
    ShortYear,
    /// Words that stand among numbers or dates.
    NullMarks(Vec<String>),
    /// Most of a column is numbers or dates, but not this value.
    Misfit(String),
}

impl Remark {
    /// Whether the job may misread the file, or make a column of the wrong type.
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::AmbiguousComma | Self::AmbiguousDate { .. } | Self::Misfit(_))
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoValue => out.write_str("Text, since no value was seen."),
            Self::LeadingZeros => out.write_str("Text, to keep its leading zeros."),
            Self::TooManyDigits => out.write_str("Text, since no number has this many digits."),
            Self::DecimalComma => out.write_str("Read with a decimal comma."),
            Self::AmbiguousComma => out.write_str(
                "Ambiguous, so kept as text: its marks may be for thousands or for decimals.",
            ),
            Self::AmbiguousDate { month_first } => write!(
                out,
                "Ambiguous: the {} is taken to come first. If not, swap DD and MM in each of its \
                 formats.",
                if *month_first { "month" } else { "day" }
            ),
            Self::ShortYear => out.write_str("Two-digit years are read as 1969 to 2068."),
            Self::NullMarks(marks) => {
                write!(out, "The text '{}' is read as NULL.", marks.join("' or '"))
            }
            Self::Misfit(value) => {
                write!(out, "Text only because of a few values, such as {value:.40?}.")
            }
        }
    }
}
