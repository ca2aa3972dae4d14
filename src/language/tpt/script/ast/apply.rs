//! The APPLY statement.

use super::{Attribute, Name, Text};
use crate::diagnostic::Span;
use crate::plan::Mark;
use crate::sql::syntax;

#[derive(Clone, Debug)]
pub struct Apply {
    pub clauses: Vec<Clause>,
    /// The UNION ALL branches.
    pub selects: Vec<Select>,
    /// The statement's tokens with a blank between them, without any ATTR list.
    pub text: String,
    pub damaged: bool,
    pub span: Span,
}

/// `... TO OPERATOR (...)`.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The branches of CASE. Plain groups are one route with no condition, as ELSE is.
    pub routes: Vec<Route>,
    pub operators: Vec<Reference>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub condition: Option<Expression>,
    pub groups: Vec<Group>,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub statements: Vec<Dml>,
    pub options: Vec<GroupOption>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Dml {
    Sql(Text),
    /// `$INSERT`.
    Insert {
        table: Option<Text>,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub struct GroupOption {
    pub kind: GroupOptionKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum GroupOptionKind {
    Mark(Mark),
    InsertForMissing,
    Serialize { on: bool, fields: Vec<Name> },
    Use(Vec<Name>),
    ArraySupport,
}

/// An operator or a template where it is used.
#[derive(Clone, Debug)]
pub struct Reference {
    pub name: Name,
    pub schema: Option<SchemaArgument>,
    /// The digits in `[n]`.
    pub instances: Option<Name>,
    pub attributes: Vec<Attribute>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SchemaArgument {
    Named(Name),
    Table { table: Text, delimited: bool },
}

#[derive(Clone, Debug)]
pub struct Select {
    /// Empty for `*`.
    pub items: Vec<Item>,
    pub operator: Reference,
    pub via: Vec<Reference>,
    pub condition: Option<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub value: Expression,
    pub alias: Option<Name>,
}

/// A value or a condition, as the SQL that means the same. Bare names are fields.
#[derive(Clone, Debug)]
pub struct Expression {
    pub sql: syntax::ast::Expression,
    /// The fields that it reads.
    pub fields: Vec<Name>,
    /// Whether NULL stands in `sql` for an undefined variable.
    pub unknown: bool,
}
