//! The columns of each kind of error table.

use crate::plan::Protocol;
use crate::sql::catalog::{Column, Table, TableName};
use crate::value::{DataType, Type};

pub(super) const FIELD_NAME_LENGTH: u32 = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorTableKind {
    /// ErrorTable1.
    Acquisition,
    /// ErrorTable2.
    Application,
    Stream,
}

/// What a column of an error table holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Content {
    Branch,
    Group,
    Apply,
    Statement,
    Sequence,
    Uniqueness,
    Code,
    Reason,
    Column,
    Record,
    Started,
    Written,
    /// This column of the refused row.
    Copy(usize),
}

type Columns = &'static [(&'static str, Content)];

const LOAD: Columns = &[
    ("ErrorCode", Content::Code),
    ("ErrorFieldName", Content::Column),
    ("DataParcel", Content::Record),
];

const UPDATE_SEQUENCES: Columns = &[
    ("ImportSeq", Content::Branch),
    ("DMLSeq", Content::Group),
    ("SMTSeq", Content::Statement),
    ("ApplySeq", Content::Apply),
    ("SourceSeq", Content::Sequence),
];

const UPDATE_ACQUISITION: Columns =
    &[("ErrorCode", Content::Code), ("ErrorField", Content::Column), ("HostData", Content::Record)];

const UPDATE_APPLICATION: Columns = &[
    ("Uniqueness", Content::Uniqueness),
    ("DBCErrorCode", Content::Code),
    ("DBCErrorField", Content::Column),
];

const STREAM: Columns = &[
    ("LoadStartTime", Content::Started),
    ("RowInsertTime", Content::Written),
    ("DMLSeq", Content::Group),
    ("SMTSeq", Content::Statement),
    ("SourceSeq", Content::Sequence),
    ("DataSeq", Content::Branch),
    ("ErrorCode", Content::Code),
    ("ErrorMsg", Content::Reason),
    ("ErrorField", Content::Column),
    ("HostData", Content::Record),
];

#[derive(Clone, Debug)]
pub struct Layout {
    pub kind: ErrorTableKind,
    pub table: Table,
    pub(super) contents: Vec<Content>,
}

impl Layout {
    pub fn new(name: &TableName, kind: ErrorTableKind, protocol: Protocol, target: &Table) -> Self {
        let fixed = match (kind, protocol) {
            (ErrorTableKind::Stream, _) => STREAM.to_vec(),
            (ErrorTableKind::Acquisition, Protocol::Load) => LOAD.to_vec(),
            (ErrorTableKind::Application, Protocol::Load) => Vec::new(),
            (ErrorTableKind::Acquisition, _) => [UPDATE_SEQUENCES, UPDATE_ACQUISITION].concat(),
            (ErrorTableKind::Application, _) => [UPDATE_SEQUENCES, UPDATE_APPLICATION].concat(),
        };
        let copied =
            if kind == ErrorTableKind::Application { target.columns.as_slice() } else { &[] };
        let copies = copied
            .iter()
            .enumerate()
            .map(|(index, column)| (column.name.as_str(), Content::Copy(index)));
        let (columns, contents) = fixed
            .into_iter()
            .chain(copies)
            .map(|(name, content)| (Column::plain(name, content.value_type(target)), content))
            .unzip();
        Self { kind, table: Table::plain(name.clone(), columns), contents }
    }
}

impl Content {
    fn value_type(self, target: &Table) -> Type {
        Type::from(match self {
            Self::Branch | Self::Group | Self::Apply | Self::Statement | Self::Code => {
                DataType::Integer
            }
            Self::Sequence | Self::Uniqueness => DataType::BigInt,
            Self::Reason => DataType::VarChar { length: Some(255) },
            Self::Column => DataType::VarChar { length: Some(FIELD_NAME_LENGTH) },
            Self::Record => DataType::Blob { length: None },
            Self::Started | Self::Written => DataType::TIMESTAMP,
            Self::Copy(column) => return target.columns[column].value_type.clone(),
        })
    }
}

/// A column of `target` that Update's application error table could not hold a copy of.
pub fn clashing_column(target: &Table) -> Option<&str> {
    let mut reserved = UPDATE_SEQUENCES.iter().chain(UPDATE_APPLICATION);
    reserved
        .find_map(|(name, _)| target.column_named(name))
        .map(|column| target.columns[column].name.as_str())
}
