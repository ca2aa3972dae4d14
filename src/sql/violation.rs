//! Why the data keeps a statement from changing a table, whether the replay or DuckDB finds it.

use crate::diagnostic::number;
use crate::value::{Alteration, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Violation {
    Value(Fault),
    /// A DuckDB type that Teradata lacks, such as UUID or an ENUM, refused the text.
    ForeignType,
    /// The column would not keep the value as it is, and the load may not change it.
    Altered(Alteration),
    /// Digits that look like a code, on their way to a number.
    LeadingZero,
    Null,
    Check,
    /// The row falls into no partition.
    Partition,
    ForeignKey,
    DuplicateRow,
    DuplicateKey {
        primary: bool,
    },
    /// A record's UPDATE or DELETE matches no row.
    Missing,
    /// More than one row of the source matches a row of the target.
    SeveralSources,
    /// A subquery that stands for one value gives more.
    SeveralRows,
    EndlessRecursion,
    /// LOGGING ERRORS has met as many as it may.
    ErrorLimit,
}

impl Violation {
    /// One of each that has a reason of its own.
    pub fn all() -> impl Iterator<Item = Self> {
        let keys = [true, false].map(|primary| Self::DuplicateKey { primary });
        let others = [
            Self::ForeignType,
            Self::Altered(Alteration::TextCut),
            Self::LeadingZero,
            Self::Null,
            Self::Check,
            Self::Partition,
            Self::ForeignKey,
            Self::DuplicateRow,
            Self::Missing,
            Self::SeveralSources,
            Self::SeveralRows,
            Self::EndlessRecursion,
            Self::ErrorLimit,
        ];
        Fault::ALL.map(Self::Value).into_iter().chain(keys).chain(others)
    }

    pub fn is_duplicate(self) -> bool {
        matches!(self, Self::DuplicateRow | Self::DuplicateKey { .. })
    }

    /// Teradata's number for it in SQL. Some error tables have numbers of their own.
    pub fn number(self) -> u16 {
        match self {
            Self::Value(fault) => fault.code(),
            Self::ForeignType | Self::Altered(_) | Self::LeadingZero => number::BAD_CHARACTER,
            Self::Null => number::NULL_IN_NOT_NULL,
            Self::Check => number::CHECK_VIOLATED,
            Self::Partition => number::OUTSIDE_PARTITIONS,
            Self::ForeignKey => number::FOREIGN_KEY_VIOLATED,
            Self::DuplicateRow => number::DUPLICATE_ROW,
            Self::DuplicateKey { primary: true } => number::DUPLICATE_PRIMARY_KEY,
            Self::DuplicateKey { primary: false } => number::DUPLICATE_SECONDARY_KEY,
            Self::Missing => number::STREAMED_MISSING_ROW,
            Self::SeveralSources => number::SEVERAL_SOURCE_ROWS,
            Self::SeveralRows => number::SUBQUERY_GAVE_SEVERAL_ROWS,
            Self::EndlessRecursion => number::NO_MORE_SPOOL,
            Self::ErrorLimit => number::ERROR_LIMIT_REACHED,
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Value(fault) => fault.reason(),
            Self::ForeignType => "not a value of the column's type",
            Self::Altered(_) => "would be altered to fit, which needs AlteredValues = 'Accept'",
            Self::LeadingZero => "would lose a leading zero, which needs LeadingZeros = 'Accept'",
            Self::Null => "NULL in a NOT NULL column",
            Self::Check => "breaks a CHECK",
            Self::Partition => "lies outside every partition",
            Self::ForeignKey => "breaks a foreign key",
            Self::DuplicateRow => "duplicate row",
            Self::DuplicateKey { primary: true } => "duplicate key in the primary index",
            Self::DuplicateKey { primary: false } => "duplicate key in a unique index",
            Self::Missing => "matches no row",
            Self::SeveralSources => "several source rows match one row of the target",
            Self::SeveralRows => "a subquery that stands for one value gave several rows",
            Self::ErrorLimit => "the limit of LOGGING ERRORS was reached",
            Self::EndlessRecursion => "a recursive table never stops growing",
        }
    }
}
