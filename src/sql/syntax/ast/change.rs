//! Statements that change rows.

use super::{Expression, FromItem, Name, Query, TableName};
use crate::diagnostic::Span;

/// The form `INSERT t (a = 1, b = 2)` arrives as a list of columns and a list of values.
#[derive(Clone, Debug, PartialEq)]
pub struct Insert {
    pub table: TableName,
    /// Empty for all of the table's columns.
    pub columns: Vec<Name>,
    pub source: InsertSource,
    /// LOGGING ERRORS, with the number of errors at which the statement fails after all.
    pub error_limit: Option<u32>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InsertSource {
    /// One row. An empty slot arrives as DEFAULT.
    Values(Vec<Expression>),
    Query(Box<Query>),
    DefaultValues,
    /// `INSERT t.*`, or no values at all: every input field, in order.
    Wildcard,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub column: Name,
    pub value: Expression,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    /// A table, or the name or alias of one of `from`.
    pub target: TableName,
    pub alias: Option<Name>,
    pub from: Vec<FromItem>,
    pub assignments: Vec<Assignment>,
    pub condition: Option<Expression>,
    /// `ELSE INSERT`.
    pub otherwise: Option<Insert>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delete {
    /// A table, or the name or alias of one of `from`.
    pub target: TableName,
    pub alias: Option<Name>,
    /// The FROM of a joined delete, or the tables after the first in `DELETE FROM t, s`.
    pub from: Vec<FromItem>,
    pub condition: Option<Expression>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Merge {
    pub target: TableName,
    pub alias: Option<Name>,
    /// `USING VALUES (..) AS s (..)` arrives as a derived table that selects the values.
    pub source: FromItem,
    pub condition: Expression,
    /// At most one for matched rows and one for the others.
    pub clauses: Vec<MergeClause>,
    /// As for an `Insert`.
    pub error_limit: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MergeClause {
    pub action: MergeAction,
    pub span: Span,
}

/// UPDATE and DELETE are for matched rows, INSERT for the others.
#[derive(Clone, Debug, PartialEq)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    Delete,
    Insert { columns: Vec<Name>, values: Vec<Expression> },
}

/// ABORT or ROLLBACK with a message or a condition.
#[derive(Clone, Debug, PartialEq)]
pub struct Abort {
    pub message: Option<String>,
    /// Any row of it ends the transaction.
    pub query: Query,
}
