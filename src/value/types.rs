//! Data types, and the attributes that change what their values mean.

use serde::{Deserialize, Serialize};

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
}

impl From<DataType> for Type {
    fn from(data: DataType) -> Self {
        Self { data, format: None, rule: TextRule::default(), uppercase: false, latin: false }
    }
}

impl DataType {
    /// Text with no length limit.
    pub const TEXT: DataType = DataType::VarChar { length: None };
    /// The scale at which a NUMBER without one is stored in DuckDB.
    pub const STORED_NUMBER_SCALE: u8 = 15;
}
