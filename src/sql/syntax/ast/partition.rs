//! RANGE_N and CASE_N, and the changes to a table's partitioning.

use super::{Expression, TableName};
use crate::diagnostic::Span;
use crate::sql::catalog::{self, Leftovers};

/// The number of the range or case that a row falls into.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// RANGE_N has a value and ranges.
    pub value: Option<Expression>,
    pub ranges: Vec<Range>,
    /// CASE_N has conditions.
    pub conditions: Vec<Expression>,
    pub leftovers: Leftovers,
}

/// A missing bound is `*`.
#[derive(Clone, Debug, PartialEq)]
pub struct Range {
    pub start: Option<Expression>,
    pub end: Option<Expression>,
    /// No end is written, so `end` is where the next range starts.
    pub excludes_end: bool,
    pub each: Option<Expression>,
}

/// PARTITION BY. It has no levels for NOT PARTITIONED.
#[derive(Clone, Debug, PartialEq)]
pub struct Partitioning {
    pub levels: Vec<catalog::Level>,
    pub span: Span,
}

/// ADD RANGE or DROP RANGE.
#[derive(Clone, Debug, PartialEq)]
pub struct RangeChange {
    pub adds: bool,
    /// From 1: the one that `#Ln` names, or else one more after each comma.
    pub level: usize,
    pub ranges: Vec<catalog::Range>,
    pub leftovers: Leftovers,
    /// The text of a condition on PARTITION.
    pub condition: Option<String>,
    pub span: Span,
}

/// What becomes of the rows that a change leaves without a partition.
#[derive(Clone, Debug, PartialEq)]
pub enum OutsideRows {
    Delete,
    MoveTo(TableName),
}
