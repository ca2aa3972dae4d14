//! A table's definition. Columns are referred to by their position.

use std::sync::Arc;

use super::TableName;
use crate::sql::Violation;
use crate::value::{DataType, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: TableName,
    pub origin: Origin,
    pub kind: TableKind,
    pub columns: Vec<Column>,
    /// Empty for a table with no primary index.
    pub primary_index: Vec<usize>,
    /// The unique primary index first, if there is one.
    pub unique_keys: Vec<UniqueKey>,
    /// The DuckDB expressions of each unique index that is not on plain columns.
    pub unique_expressions: Vec<Vec<String>>,
    /// The columns, and the other expressions, of DuckDB indexes that are not unique.
    pub indexed_columns: Vec<usize>,
    pub indexed_expressions: Vec<String>,
    pub checks: Vec<Check>,
    /// The enforced foreign keys in which this table is the child, the parent or both.
    pub foreign_keys: Vec<ForeignKey>,
    /// DuckDB keeps an index, a foreign key or a trigger on it, or its rows would not survive being
    /// read and written back, so they are updated in place.
    pub updated_in_place: bool,
    /// The DuckDB query, in parentheses, that gives the rows of a system view.
    pub query: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Teradata,
    /// A table made by another DuckDB client.
    Foreign,
    /// A view made by another DuckDB client, which cannot be written.
    ForeignView,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    Set,
    Multiset,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    pub value_type: Type,
    /// The DuckDB type, where no Teradata type is the same: UUID, an ENUM, a list, UINTEGER.
    /// Values are held as `value_type`, cast when read, and must survive the cast when written.
    pub foreign_type: Option<String>,
    /// Another client's. Pintail compares exactly all the same, as DuckDB's own keys do.
    pub collation: Option<String>,
    pub title: Option<String>,
    pub not_null: bool,
    pub default: Option<ColumnDefault>,
    /// Its values lie in a DuckLake's Parquet files.
    pub in_lake: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnDefault {
    Value(SqlText),
    Identity(Identity),
    /// A generated column's DuckDB expression. The column cannot be assigned.
    Generated(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    /// ALWAYS overrides a given value; BY DEFAULT stands in for NULL.
    pub always: bool,
    /// The DuckDB expression that draws the next value.
    pub next: String,
    /// The name of what it draws from.
    pub sequence: String,
}

/// An expression as stored with the table.
#[derive(Clone, Debug, PartialEq)]
pub enum SqlText {
    Teradata(String),
    DuckDb(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct UniqueKey {
    pub columns: Vec<usize>,
    pub primary: bool,
    /// True in Teradata. DuckDB's UNIQUE allows any number of keys that hold a NULL.
    pub nulls_equal: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub columns: Vec<usize>,
    pub condition: SqlText,
    /// It holds for the rows that have a partition.
    pub is_partitioning: bool,
}

impl Check {
    pub fn violation(&self) -> Violation {
        if self.is_partitioning { Violation::Partition } else { Violation::Check }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ForeignKey {
    pub child: TableName,
    pub child_columns: Vec<String>,
    pub parent: TableName,
    pub parent_columns: Vec<String>,
}

impl Column {
    /// DuckDB's FLOAT holds every whole number up to this.
    pub const EXACT_IN_FOUR_BYTES: f64 = 16_777_216.0;

    /// Whether a stored value may lose something on its way into Pintail, such as nanoseconds.
    pub fn changes_when_read(&self) -> bool {
        let is_finer = |name: &String| {
            ["_NS", "UNION(", "HUGEINT"]
                .iter()
                .any(|part| name.contains(part) && !name.starts_with("ENUM"))
        };
        let is_zoned_time = matches!(self.value_type.data, DataType::Time { zoned: true, .. });
        self.foreign_type.as_ref().map_or(is_zoned_time, is_finer)
    }

    /// With no constraint and no default.
    pub fn plain(name: &str, value_type: Type) -> Self {
        Self {
            name: name.to_owned(),
            value_type,
            foreign_type: None,
            collation: None,
            title: None,
            not_null: false,
            default: None,
            in_lake: false,
        }
    }
}

impl Table {
    /// MULTISET, with no index and no constraint.
    pub fn plain(name: TableName, columns: Vec<Column>) -> Self {
        Self {
            name,
            origin: Origin::Teradata,
            kind: TableKind::Multiset,
            columns,
            primary_index: Vec::new(),
            unique_keys: Vec::new(),
            unique_expressions: Vec::new(),
            indexed_columns: Vec::new(),
            indexed_expressions: Vec::new(),
            checks: Vec::new(),
            foreign_keys: Vec::new(),
            updated_in_place: false,
            query: None,
        }
    }

    pub fn is_in_lake(&self) -> bool {
        self.columns.first().is_some_and(|column| column.in_lake)
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
    }
}
