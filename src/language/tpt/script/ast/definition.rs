//! DEFINE SCHEMA, DEFINE OPERATOR and SET.

use super::{Name, Text};
use crate::diagnostic::Span;
use crate::value::DataType;

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub schemas: Vec<Schema>,
    pub operators: Vec<Operator>,
    /// Without those that `-u` or `-v` override.
    pub sets: Vec<Assignment>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: Name,
    pub value: Value,
    /// How many steps start before it.
    pub steps_before: usize,
}

#[derive(Clone, Debug)]
pub struct Schema {
    pub name: Name,
    pub adjust_unicode: bool,
    pub body: SchemaBody,
    pub damaged: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum SchemaBody {
    Columns(Vec<Column>),
    Generated {
        from: Generated,
        /// Every column becomes text.
        delimited: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Generated {
    Table(Text),
    Query(Text),
    /// `FROM SELECT OF OPERATOR name`.
    Operator(Name),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: Name,
    /// None if it is unknown, or was refused.
    pub column_type: Option<ColumnType>,
    /// The word in `METADATA (...)`.
    pub metadata: Option<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct ColumnType {
    pub data: DataType,
    pub form: TypeForm,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeForm {
    Plain,
    /// INTDATE, or plain DATE.
    IntegerDate,
    VarDate {
        format_in: Text,
        format_out: Text,
    },
    /// `AS DEFERRED`: the record names a file that holds the value.
    Deferred,
}

#[derive(Clone, Debug)]
pub struct Operator {
    pub name: Name,
    /// The words after TYPE, with a blank between them.
    pub operator_type: Name,
    /// None for `SCHEMA *`, or with no SCHEMA clause.
    pub schema: Option<Name>,
    pub attributes: Vec<Attribute>,
    pub damaged: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    /// `VARCHAR`, `INTEGER ARRAY` and so on.
    pub declared_type: Option<Name>,
    pub name: Name,
    pub value: Option<Value>,
}

#[derive(Clone, Debug)]
pub struct Value {
    /// An empty slot of a list is empty text.
    pub items: Vec<Text>,
    pub bracketed: bool,
    /// Whether a job variable gives any part of it.
    pub from_variable: bool,
    pub span: Span,
}
