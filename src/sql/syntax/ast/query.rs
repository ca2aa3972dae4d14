//! Queries.

use super::{Expand, Expression, Name, Normalize, Producer, Stratum, TableName};
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub with: Vec<CommonTable>,
    pub body: QueryBody,
    pub order_by: Vec<OrderItem>,
    pub span: Span,
}

impl Query {
    /// `SELECT * FROM name`.
    pub fn all_of(name: TableName) -> Self {
        let span = name.span();
        Self::all_from(FromItem::Table { name, alias: None }, span)
    }

    pub fn all_from(source: FromItem, span: Span) -> Self {
        let items = vec![SelectItem::All { table: None, span }];
        Self::of(Select { items, from: vec![source], span, ..Select::default() })
    }

    pub fn of(select: Select) -> Self {
        let span = select.span;
        Self {
            with: Vec::new(),
            body: QueryBody::Select(Box::new(select)),
            order_by: Vec::new(),
            span,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct CommonTable {
    pub alias: Alias,
    /// RECURSIVE was written before this table or an earlier one of the same WITH.
    pub recursive: bool,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq)]
pub enum QueryBody {
    Select(Box<Select>),
    /// A query in parentheses that has its own WITH or ORDER BY.
    Nested(Box<Query>),
    /// Applied from left to right. INTERSECT binds more tightly, so its runs are operands.
    Set {
        first: Box<QueryBody>,
        rest: Vec<SetOperand>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct SetOperand {
    pub operator: SetOperator,
    pub all: bool,
    pub body: QueryBody,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersect,
    /// EXCEPT or MINUS.
    Except,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Select {
    pub distinct: bool,
    pub top: Option<Top>,
    /// Of `TOP :n`. It gives `top` its amount.
    pub top_parameter: Option<Name>,
    pub items: Vec<SelectItem>,
    pub from: Vec<FromItem>,
    pub condition: Option<Expression>,
    pub group_by: Vec<Grouping>,
    pub having: Option<Expression>,
    pub qualify: Option<Expression>,
    /// Empty without SAMPLE.
    pub sample: Vec<Stratum>,
    pub normalize: Option<Normalize>,
    pub expand: Option<Expand>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Top {
    /// A whole number unless `percent`.
    pub amount: f64,
    pub percent: bool,
    pub with_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sample {
    Rows(u64),
    Fraction(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectItem {
    /// `*` or `table.*`.
    All { table: Option<TableName>, span: Span },
    /// `text` is the expression as written, which is the heading of a column with no name.
    Value { value: Expression, alias: Option<Name>, text: String },
}

impl SelectItem {
    pub fn unnamed(value: Expression) -> Self {
        Self::Value { value, alias: None, text: String::new() }
    }

    pub fn value(&self) -> Option<&Expression> {
        if let Self::Value { value, .. } = self { Some(value) } else { None }
    }
}

/// A bare number is a position in the select list, here and in `OrderItem`.
#[derive(Clone, Debug, PartialEq)]
pub enum Grouping {
    Value(Expression),
    Rollup(Vec<Expression>),
    Cube(Vec<Expression>),
    Sets(Vec<Vec<Expression>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct OrderItem {
    pub value: Expression,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

/// One item of a FROM clause.
#[derive(Clone, Debug, PartialEq)]
pub enum FromItem {
    Table {
        name: TableName,
        alias: Option<Alias>,
    },
    Derived {
        query: Box<Query>,
        alias: Alias,
    },
    Produced {
        producer: Box<Producer>,
        alias: Alias,
    },
    /// Joined from left to right.
    Joined {
        first: Box<FromItem>,
        joins: Vec<Join>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub name: Name,
    /// Empty unless the columns are renamed.
    pub columns: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Join {
    pub kind: JoinKind,
    pub source: FromItem,
    /// Missing only from a cross join.
    pub condition: Option<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Cross,
}
