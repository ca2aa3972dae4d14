//! Statements with every name resolved and every conversion spelled out.

mod change;
mod evaluate;
mod expression;
mod query;
mod walk;

pub use change::{
    Assignment, Change, ErrorLog, NewValues, RecordStatement, RowChange, Statement, Verb,
};
pub use evaluate::{Inputs, Row};
pub(super) use expression::adds_today;
pub use expression::{
    Expression, ExpressionKind, Field, Relation, Subquery, SubqueryTest, Unknown,
};
pub use query::{
    Aggregate, AggregateFunction, Body, CommonTable, FromItem, Join, Query, SortKey, Window,
    WindowFunction,
};

pub use crate::sql::syntax::ast::{
    Comparison, Frame, FrameBound, JoinKind, Quantifier, Sample, SetOperator, Top,
};
