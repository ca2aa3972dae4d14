//! A transfer with every name resolved and every default applied: all that running it needs.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::Arc;

use super::{ExportQuery, FileSink, FileSource, Marks, Protocol, Task};
use crate::diagnostic::Span;
use crate::record::PathMap;
use crate::sql::bind::{Expression, Field, Query, RecordStatement, SessionState};
use crate::sql::catalog::{Table, TableName};
use crate::value::{Conversion, Settings};

/// What a step is bound to, beside the catalog.
#[derive(Clone, Debug, Default)]
pub struct BindContext {
    /// Binding puts each file of a step where it lies on this machine.
    pub paths: PathMap,
    pub settings: Settings,
    pub paused: Vec<Paused>,
}

/// The records that a paused load holds for one of its targets.
#[derive(Clone, Debug)]
pub struct Paused {
    pub target: TableName,
    pub fields: Vec<Field>,
    /// The text of the load's statement, if it has just one.
    pub statement: Option<String>,
}

/// Records on their way from producers to consumers.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The UNION ALL branches. Empty for an APPLY with no SELECT.
    pub branches: Vec<Branch>,
    /// What every branch delivers and every consumer receives.
    pub fields: Vec<Field>,
    pub consumers: Vec<Consumer>,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub operator: String,
    pub instances: usize,
    pub source: BoundInput,
    /// The source's own fields, which `filter` and `items` read.
    pub fields: Vec<Field>,
    pub filter: Option<Expression>,
    /// One for each field of the transfer, of that field's type.
    pub items: Vec<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum BoundInput {
    Files(Box<FileSource>),
    Query(QuerySource),
}

#[derive(Clone, Debug)]
pub struct QuerySource {
    pub kind: QueryKind,
    pub queries: Vec<Query>,
    /// For each query, from each of its columns to the branch's field.
    pub conversions: Vec<Vec<Conversion>>,
    /// OutLimit, already multiplied by the instances.
    pub out_limit: Option<NonZeroU64>,
    pub export: Option<Box<ExportQuery<Branch>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryKind {
    Export,
    Selector,
}

#[derive(Clone, Debug)]
pub enum Consumer {
    Table(Box<Loader>),
    File(Box<FileSink>),
}

#[derive(Clone, Debug)]
pub struct Loader {
    pub operator: String,
    pub protocol: Protocol,
    pub instances: usize,
    pub error_limit: Option<NonZeroU64>,
    pub session: SessionState,
    pub span: Span,
    /// As TargetTable lists them, or for Stream and Inserter as the statements first name them.
    pub targets: Vec<Target>,
    /// Stream's one error table.
    pub error_table: Option<TableName>,
    pub log_table: Option<TableName>,
    pub drop_error_table: bool,
    pub append_error_table: bool,
    /// Whether a duplicate ends its record, whose later statements then count as duplicates.
    pub stop_at_duplicate: bool,
    pub drop_log_table: bool,
    pub drop_work_table: bool,
    pub pause_acquisition: bool,
    /// One DELETE on the whole table, with the first record if there is a SELECT.
    pub delete_task: bool,
    /// None leaves it to each target: a table of Teradata DDL accepts them, and any other rejects.
    pub altered_values: Option<Tolerance>,
    /// For digits with a leading zero on their way to a number column.
    pub leading_zeros: Tolerance,
    pub groups: Vec<Group>,
    /// The first that is true wins, except in a task. Without CASE there is one, with no condition.
    pub routes: Vec<Route>,
    pub task: Option<Task>,
    /// Of the fields that it receives.
    pub field_names: Vec<String>,
}

impl Loader {
    /// The text of its statement, if it has just one.
    pub fn only_statement(&self) -> Option<&str> {
        let mut statements = self.groups.iter().flat_map(|group| &group.statements);
        statements.next().filter(|_| statements.next().is_none()).map(|only| only.text.as_str())
    }
}

/// What becomes of a record with a value that its column would not keep as it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    Accept,
    Reject,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub table: Arc<Table>,
    pub acquisition_errors: Option<TableName>,
    pub application_errors: Option<TableName>,
    pub work_table: Option<TableName>,
}

/// A group with INSERT FOR MISSING UPDATE ROWS has one statement, an upsert.
#[derive(Clone, Debug)]
pub struct Group {
    pub statements: Vec<Dml>,
    pub marks: Marks,
}

#[derive(Clone, Debug)]
pub struct Dml {
    /// An index into the loader's targets.
    pub target: usize,
    pub statement: RecordStatement,
    /// As written, for printing.
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub condition: Option<Expression>,
    pub groups: Range<usize>,
}
