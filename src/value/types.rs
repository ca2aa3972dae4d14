//! Data types, and the attributes that change what their values mean.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Decimal;

/// The serialized form is part of the table metadata in a database, so names never change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DataType {
    /// Conditions, and BOOLEAN columns of tables made by other DuckDB clients.
    Boolean,
    ByteInt,
    SmallInt,
    Integer,
    BigInt,
    Float,
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// Without a scale, each value has its own.
    Number {
        precision: u8,
        scale: Option<u8>,
    },
    /// Held without its padding.
    Char {
        length: u32,
    },
    /// Without a length there is no limit.
    VarChar {
        length: Option<u32>,
    },
    Clob {
        length: Option<u32>,
    },
    Json,
    Xml,
    Byte {
        length: u32,
    },
    VarByte {
        length: Option<u32>,
    },
    Blob {
        length: Option<u32>,
    },
    Date,
    Time {
        precision: u8,
        zoned: bool,
    },
    Timestamp {
        precision: u8,
        zoned: bool,
    },
    Interval(IntervalType),
    /// Held as text in one canonical form.
    Period(Box<DataType>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntervalType {
    pub leading: IntervalUnit,
    pub trailing: IntervalUnit,
    /// Digits of the leading unit.
    pub precision: u8,
    /// Digits after the seconds.
    pub fraction: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IntervalUnit {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
}

/// How text compares. Where two rules meet, the greater holds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum TextRule {
    /// Without case and without trailing blanks.
    #[default]
    CaseBlind,
    /// Without trailing blanks.
    CaseSpecific,
    /// Byte by byte, as in tables made by other DuckDB clients.
    Exact,
}

/// The type of a column, a field or an expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    pub data: DataType,
    /// The FORMAT phrase, as written.
    pub format: Option<String>,
    pub rule: TextRule,
    pub uppercase: bool,
    /// CHARACTER SET LATIN was written, so other characters are refused.
    pub latin: bool,
    /// The text is on its way into a lake, so that its reserved words are refused.
    #[serde(skip)]
    pub for_lake: bool,
}

impl From<DataType> for Type {
    fn from(data: DataType) -> Self {
        let rule = TextRule::default();
        Self { data, format: None, rule, uppercase: false, latin: false, for_lake: false }
    }
}

impl DataType {
    /// Text with no length limit.
    pub const TEXT: DataType = DataType::VarChar { length: None };
    /// The scale at which a NUMBER without one is stored in DuckDB.
    pub const STORED_NUMBER_SCALE: u8 = 15;
    /// NUMBER without a precision or a scale.
    pub const NUMBER: DataType = DataType::Number { precision: Decimal::MAX_DIGITS, scale: None };
    /// A timestamp that keeps every microsecond.
    pub const TIMESTAMP: DataType = DataType::Timestamp { precision: 6, zoned: false };

    pub fn is_text(&self) -> bool {
        use DataType::{Char, Clob, Json, VarChar, Xml};
        matches!(self, Char { .. } | VarChar { .. } | Clob { .. } | Json | Xml)
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self, DataType::Byte { .. } | DataType::VarByte { .. } | DataType::Blob { .. })
    }

    pub fn is_integer(&self) -> bool {
        self.integer_range().is_some()
    }

    /// An integer, DECIMAL or NUMBER.
    pub fn is_exact(&self) -> bool {
        self.is_integer() || matches!(self, DataType::Decimal { .. } | DataType::Number { .. })
    }

    pub fn is_numeric(&self) -> bool {
        self.is_exact() || *self == DataType::Float
    }

    /// A NUMBER without a scale.
    pub fn is_floating(&self) -> bool {
        matches!(self, DataType::Number { scale: None, .. })
    }

    /// DATE, TIME or TIMESTAMP.
    pub fn is_moment(&self) -> bool {
        matches!(self, DataType::Date | DataType::Time { .. } | DataType::Timestamp { .. })
    }

    /// The most characters or bytes that a value holds, where there is a limit.
    pub fn length(&self) -> Option<u32> {
        match self {
            DataType::Char { length } | DataType::Byte { length } => Some(*length),
            DataType::VarChar { length }
            | DataType::Clob { length }
            | DataType::VarByte { length }
            | DataType::Blob { length } => *length,
            _ => None,
        }
    }

    /// The precision and scale of an exact type whose values share one scale.
    pub fn digits(&self) -> Option<(u8, u8)> {
        match *self {
            DataType::ByteInt => Some((3, 0)),
            DataType::SmallInt => Some((5, 0)),
            DataType::Integer => Some((10, 0)),
            DataType::BigInt => Some((19, 0)),
            DataType::Decimal { precision, scale }
            | DataType::Number { precision, scale: Some(scale) } => Some((precision, scale)),
            _ => None,
        }
    }

    pub(super) fn integer_range(&self) -> Option<RangeInclusive<i64>> {
        match self {
            DataType::ByteInt => Some(i8::MIN.into()..=i8::MAX.into()),
            DataType::SmallInt => Some(i16::MIN.into()..=i16::MAX.into()),
            DataType::Integer => Some(i32::MIN.into()..=i32::MAX.into()),
            DataType::BigInt => Some(i64::MIN..=i64::MAX),
            _ => None,
        }
    }

    /// The digits after the seconds of a time or timestamp, else 0.
    pub(super) fn fraction_digits(&self) -> u8 {
        match self {
            DataType::Time { precision, .. } | DataType::Timestamp { precision, .. } => *precision,
            _ => 0,
        }
    }

    pub fn is_zoned(&self) -> bool {
        matches!(self, DataType::Time { zoned: true, .. } | DataType::Timestamp { zoned: true, .. })
    }

    /// A time or a timestamp WITH TIME ZONE. Any other type stays as it is.
    pub fn with_zone(&self) -> Self {
        match *self {
            DataType::Time { precision, .. } => DataType::Time { precision, zoned: true },
            DataType::Timestamp { precision, .. } => DataType::Timestamp { precision, zoned: true },
            ref other => other.clone(),
        }
    }

    /// The most characters that a value takes as text, FORMAT aside, where there is a limit.
    pub fn text_width(&self) -> Option<u32> {
        let fraction = |digits: u8| if digits == 0 { 0 } else { u32::from(digits) + 1 };
        let clock = 8 + fraction(self.fraction_digits()) + if self.is_zoned() { 6 } else { 0 };
        match self {
            DataType::Boolean => Some(5),
            DataType::Float => Some(22),
            DataType::Date => Some(10),
            DataType::Time { .. } => Some(clock),
            DataType::Timestamp { .. } => Some(11 + clock),
            DataType::Interval(interval) => {
                let later_fields = interval.units().count().saturating_sub(1) as u32;
                let seconds = interval.trailing == IntervalUnit::Second;
                let fraction = if seconds { fraction(interval.fraction) } else { 0 };
                Some(1 + u32::from(interval.precision) + 3 * later_fields + fraction)
            }
            DataType::Period(element) => element.text_width().map(|width| 2 * width + 8),
            DataType::Decimal { precision, .. } | DataType::Number { precision, .. } => {
                Some(u32::from(*precision) + 2)
            }
            integer if integer.is_integer() => integer.digits().map(|(all, _)| u32::from(all) + 1),
            bytes if bytes.is_bytes() => bytes.length().map(|length| length.saturating_mul(2)),
            text => text.length(),
        }
    }
}

/// The type as Teradata SQL spells it.
impl fmt::Display for DataType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self {
            DataType::Boolean => "BOOLEAN",
            DataType::ByteInt => "BYTEINT",
            DataType::SmallInt => "SMALLINT",
            DataType::Integer => "INTEGER",
            DataType::BigInt => "BIGINT",
            DataType::Float => "FLOAT",
            DataType::Decimal { precision, scale } => {
                return write!(out, "DECIMAL({precision},{scale})");
            }
            DataType::Number { precision, scale: Some(scale) } => {
                return write!(out, "NUMBER({precision},{scale})");
            }
            DataType::Number { scale: None, .. } => "NUMBER",
            DataType::Char { .. } => "CHAR",
            DataType::VarChar { .. } => "VARCHAR",
            DataType::Clob { .. } => "CLOB",
            DataType::Json => "JSON",
            DataType::Xml => "XML",
            DataType::Byte { .. } => "BYTE",
            DataType::VarByte { .. } => "VARBYTE",
            DataType::Blob { .. } => "BLOB",
            DataType::Date => "DATE",
            DataType::Time { precision, zoned } | DataType::Timestamp { precision, zoned } => {
                let name = if matches!(self, DataType::Time { .. }) { "TIME" } else { "TIMESTAMP" };
                let zone = if *zoned { " WITH TIME ZONE" } else { "" };
                return write!(out, "{name}({precision}){zone}");
            }
            DataType::Interval(interval) => return write!(out, "INTERVAL {interval}"),
            DataType::Period(element) => return write!(out, "PERIOD({element})"),
        };
        match self.length() {
            Some(length) => write!(out, "{name}({length})"),
            None => out.write_str(name),
        }
    }
}

/// The qualifier, such as `DAY(4) TO SECOND(0)`.
impl fmt::Display for IntervalType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { leading, trailing, precision, fraction } = *self;
        match (leading, trailing) {
            (IntervalUnit::Second, _) => write!(out, "SECOND({precision},{fraction})"),
            (_, IntervalUnit::Second) => {
                write!(out, "{leading}({precision}) TO SECOND({fraction})")
            }
            _ if leading == trailing => write!(out, "{leading}({precision})"),
            _ => write!(out, "{leading}({precision}) TO {trailing}"),
        }
    }
}

impl fmt::Display for IntervalUnit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            IntervalUnit::Year => "YEAR",
            IntervalUnit::Month => "MONTH",
            IntervalUnit::Day => "DAY",
            IntervalUnit::Hour => "HOUR",
            IntervalUnit::Minute => "MINUTE",
            IntervalUnit::Second => "SECOND",
        })
    }
}
