//! What can happen to one value on its way: it fails, or it is altered.

use serde::{Deserialize, Serialize};

use super::codes::BAD_VALUE;
use crate::diagnostic::{Diagnostic, number};

/// Why a value could not be converted or computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    BadNumber,
    Overflow,
    /// A NUMBER would lose digits after the point.
    TooPrecise,
    BadDate,
    BadTime,
    BadTimestamp,
    BadZone,
    BadInterval,
    IntervalOverflow,
    BadPeriod,
    BadBytes,
    BadBoolean,
    BadJson,
    Untranslatable,
    DivisionByZero,
    BadArgument,
    BadFormat,
    BadPattern,
    BadEscape,
    TooLong,
    /// In ANSI mode, text would lose more than blanks to its column.
    TextCut,
    /// A column that takes only exact values would not keep this one as it is.
    Inexact,
    /// Text holds a word that a lake keeps for itself.
    Reserved,
}

impl Fault {
    pub const ALL: [Fault; 23] = [
        Fault::BadNumber,
        Fault::Overflow,
        Fault::BadDate,
        Fault::BadTime,
        Fault::BadTimestamp,
        Fault::BadInterval,
        Fault::IntervalOverflow,
        Fault::BadPeriod,
        Fault::BadBytes,
        Fault::BadBoolean,
        Fault::BadJson,
        Fault::Untranslatable,
        Fault::DivisionByZero,
        Fault::BadArgument,
        Fault::BadFormat,
        Fault::BadPattern,
        Fault::BadEscape,
        Fault::TooLong,
        Fault::TextCut,
        Fault::TooPrecise,
        Fault::BadZone,
        Fault::Inexact,
        Fault::Reserved,
    ];

    /// Teradata's number for this failure in SQL.
    pub fn code(self) -> u16 {
        match self {
            Fault::BadNumber | Fault::BadBytes | Fault::BadBoolean => number::BAD_CHARACTER,
            Fault::Overflow | Fault::TooPrecise => number::NUMERIC_OVERFLOW,
            Fault::BadDate => number::INVALID_DATE,
            Fault::BadTime => number::INVALID_TIME,
            Fault::BadTimestamp => number::INVALID_TIMESTAMP,
            Fault::BadZone => number::INVALID_TIME_ZONE,
            Fault::BadInterval => number::INVALID_INTERVAL,
            Fault::IntervalOverflow => number::INTERVAL_OVERFLOW,
            Fault::BadPeriod => number::INVALID_PERIOD,
            Fault::BadJson => number::INVALID_JSON,
            Fault::Untranslatable | Fault::Reserved => number::UNTRANSLATABLE_CHARACTER,
            Fault::DivisionByZero => number::DIVISION_BY_ZERO,
            Fault::BadArgument | Fault::BadFormat | Fault::BadPattern | Fault::TooLong => {
                number::FUNCTION_FAILED
            }
            Fault::TextCut => number::TEXT_CUT,
            Fault::Inexact => number::BAD_CHARACTER,
            Fault::BadEscape => number::INVALID_ESCAPE,
        }
    }

    /// Its number in the acquisition error table of Load and Update.
    pub fn acquisition_code(self) -> u16 {
        match self {
            Fault::BadNumber | Fault::BadBytes | Fault::BadBoolean => {
                number::ACQUIRED_BAD_CHARACTER
            }
            Fault::Overflow | Fault::TooPrecise => number::ACQUIRED_OVERFLOW,
            other => other.code(),
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Fault::BadNumber => "not a valid number",
            Fault::Overflow => "numeric overflow",
            Fault::TooPrecise => "more digits after the point than a NUMBER holds",
            Fault::BadZone => "neither a known time zone nor an offset from -12:59 to +14:00",
            Fault::BadDate => "not a valid date",
            Fault::BadTime => "not a valid time",
            Fault::BadTimestamp => "not a valid timestamp",
            Fault::BadInterval => "not a valid interval",
            Fault::IntervalOverflow => "interval field overflow",
            Fault::BadPeriod => "not a valid period",
            Fault::BadBytes => "not pairs of hexadecimal digits",
            Fault::BadBoolean => "neither true nor false",
            Fault::BadJson => "not valid JSON",
            Fault::Untranslatable => "has a character that CHARACTER SET LATIN lacks",
            Fault::DivisionByZero => "division by zero",
            Fault::BadArgument => "an argument is outside the function's range",
            Fault::BadFormat => "the function's format is not valid",
            Fault::BadPattern => "the regular expression is not valid, or backtracks without end",
            Fault::BadEscape => "ESCAPE must be one character, followed by %, _ or itself",
            Fault::TextCut => "the text is too long for its column",
            Fault::Inexact => "would be altered to fit another client's table, which needs a CAST",
            Fault::Reserved => "holds a word in braces that DuckLake would replace",
            Fault::TooLong => "the function's result is too long",
        }
    }

    /// The failure of a statement that met this fault.
    pub fn diagnostic(self) -> Diagnostic {
        Diagnostic::error(&BAD_VALUE, self.reason()).database_code(self.code())
    }
}

/// A change that Teradata makes to a value without a word. Pintail makes it too, and counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alteration {
    TextCut,
    FractionDropped,
    FractionRounded,
    BlankAsZero,
    SeparatorDropped,
    CommaDropped,
    TwoDigitYear,
    TimeDropped,
    /// Reports and stored rejects name it as they did when every session was in UTC.
    #[serde(rename = "moved_to_utc")]
    MovedToOtherZone,
    LeapSecond,
    Asterisks,
}

impl Alteration {
    /// Reads after a count of values: "3 values cut to the column's length".
    pub fn describe(self) -> &'static str {
        match self {
            Alteration::TextCut => "cut to the column's length",
            Alteration::FractionDropped => "stripped of a fraction",
            Alteration::FractionRounded => "rounded to the column's scale",
            Alteration::BlankAsZero => "blank or without digits, read as 0",
            Alteration::SeparatorDropped => "read without a dash, slash, colon or percent sign",
            Alteration::CommaDropped => "read without a comma that may be a decimal mark",
            Alteration::TwoDigitYear => "with a two-digit year, given a century by --century-break",
            Alteration::TimeDropped => "stripped of a time of day",
            Alteration::MovedToOtherZone => "moved to another time zone",
            Alteration::LeapSecond => "with second 60 or 61, read as 59",
            Alteration::Asterisks => "too wide for the FORMAT, written as asterisks",
        }
    }
}

/// A result, and how it was altered on the way.
pub(super) type ValueResult<T> = Result<(T, Option<Alteration>), Fault>;
