//! The clauses and sources that make more rows of fewer, or fewer of more.

use super::{Expression, FromItem, Name, Sample, TypePhrase};
use crate::diagnostic::Span;

/// What stands in FROM and computes its rows.
#[derive(Clone, Debug, PartialEq)]
pub enum Producer {
    Pivot(Pivot),
    /// UNPIVOT or TD_UNPIVOT.
    Unpivot(Unpivot),
    Function(TableFunction),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pivot {
    pub input: FromItem,
    pub aggregates: Vec<(Expression, Option<Name>)>,
    /// The columns after FOR.
    pub keys: Vec<Name>,
    /// Each value of the keys, and the name that it gives to its columns.
    pub values: Vec<(Expression, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unpivot {
    pub input: FromItem,
    pub measures: Vec<Name>,
    /// The new column that tells which of `groups` a row came from.
    pub label: Name,
    /// One column for each of `measures`, and their label.
    pub groups: Vec<(Vec<Name>, String)>,
    pub includes_nulls: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableFunction {
    pub name: Name,
    /// The values of a NEW VARIANT_TYPE come first, each as an argument.
    pub arguments: Vec<Expression>,
    pub returns: Vec<(Name, TypePhrase)>,
}

/// Which periods NORMALIZE joins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Normalize {
    Meeting,
    Overlapping,
    Both,
}

/// EXPAND ON.
#[derive(Clone, Debug, PartialEq)]
pub struct Expand {
    pub period: Expression,
    pub alias: Name,
    pub anchor: Option<Name>,
    /// ANCHOR PERIOD, which also takes the piece that starts before the period.
    pub by_overlap: bool,
    /// The interval after BY, or the time after AT.
    pub step: Option<Expression>,
    /// The period after FOR.
    pub within: Option<Expression>,
}

/// The rows that meet a condition and none before it, and the samples that are drawn from them.
#[derive(Clone, Debug, PartialEq)]
pub struct Stratum {
    pub condition: Option<Expression>,
    pub sizes: Vec<Sample>,
    pub span: Span,
}
