//! A script with its operators resolved and its SQL parsed. Nothing here has seen a table.
//!
//! The job of a script with mistakes, or with undefined variables, is partial: what could not be
//! made out is left out, and its owner is not `complete`.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Command, Marks, Protocol, SqlGroup};
use crate::diagnostic::Span;
use crate::language::tpt::operator::{Attributes, OperatorType, Template};
use crate::language::tpt::script::ast::{Expression, GroupOption, Name, Verb};
use crate::record::{Encoding, Field};
use crate::sql::bind::SessionState;
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast::{self, MergeAction, Query, Statement, StatementKind};
use crate::value::{DateForm, Settings};

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub name: String,
    /// The character set of data files, from USING CHARACTER SET.
    pub encoding: Encoding,
    pub steps: Vec<Step>,
    /// The names that stand in a partial job's SQL for undefined variables.
    pub unknown_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub span: Span,
    /// What a restart compares: the APPLY and the attributes that change its result, expanded.
    pub text: String,
    pub work: Work,
}

#[derive(Clone, Debug)]
pub enum Work {
    Sql(Requests),
    Commands(Operator, Vec<Command>),
    Transfer(Flow),
    /// Only in a partial job.
    Unknown,
}

/// An operator or a template where it is used.
#[derive(Clone, Debug)]
pub struct Operator {
    pub name: String,
    pub template: Option<&'static Template>,
    pub attributes: Attributes,
    pub instances: usize,
    pub span: Span,
}

/// The DDL operator's groups.
#[derive(Clone, Debug)]
pub struct Requests {
    pub operator: Operator,
    pub groups: Vec<SqlGroup>,
    pub error_list: Vec<u16>,
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub struct Flow {
    /// The UNION ALL branches.
    pub producers: Vec<Producer>,
    pub receivers: Vec<Receiver>,
    pub complete: bool,
}

#[derive(Clone, Debug)]
pub struct Producer {
    pub operator: Operator,
    pub schema: Schema,
    /// From SelectStmt.
    pub queries: Vec<(Query, String)>,
    /// Empty for `*`.
    pub items: Vec<Item>,
    pub condition: Option<Expression>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Schema {
    Written(Arc<[Field]>),
    /// With `delimited`, every column becomes text.
    Table {
        table: Named,
        delimited: bool,
    },
    Query {
        query: Arc<Query>,
        database: String,
        delimited: bool,
    },
    Unknown,
}

/// A table, and the place that names it or that its default name comes from.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: TableName,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: Name,
    pub value: Expression,
    /// For a computed value, the first column of that name in the job's schemas.
    pub declared: Option<Field>,
}

/// An operator after TO.
#[derive(Clone, Debug)]
pub struct Receiver {
    pub operator: Operator,
    /// None for `SCHEMA *`.
    pub schema: Option<Schema>,
    /// None for a file.
    pub load: Option<Load>,
}

#[derive(Clone, Debug)]
pub struct Load {
    pub protocol: Protocol,
    /// Where its table names without a database go.
    pub database: String,
    /// As TargetTable lists them, or for Stream and Inserter as the statements first name them.
    pub targets: Vec<TargetNames>,
    /// Stream's one error table.
    pub error_table: Option<Named>,
    pub log_table: Option<Named>,
    pub delete_task: bool,
    pub groups: Vec<DmlGroup>,
    /// The groups of each branch of CASE. Without CASE there is one, with no condition.
    pub routes: Vec<(Option<Expression>, Range<usize>)>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct TargetNames {
    pub table: Named,
    pub acquisition_errors: Option<Named>,
    pub application_errors: Option<Named>,
    pub work_table: Option<Named>,
}

#[derive(Clone, Debug)]
pub struct DmlGroup {
    pub statements: Vec<Request>,
    /// Whether INSERT FOR MISSING UPDATE ROWS makes the two statements one.
    pub upsert: bool,
    pub marks: Marks,
    /// As written.
    pub options: Vec<GroupOption>,
    /// Each `:name` in the statements, and the names in SERIALIZE and USE.
    pub fields: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Request {
    Written(Statement),
    /// `$INSERT`: each column of the table takes the field of its name.
    Insert(Named),
}

impl Step {
    /// Whether all of it was made out. Each step of a job that may run is.
    pub fn is_complete(&self) -> bool {
        match &self.work {
            Work::Sql(Requests { complete, .. }) | Work::Transfer(Flow { complete, .. }) => {
                *complete
            }
            Work::Commands(..) => true,
            Work::Unknown => false,
        }
    }

    /// The producers, then the other operators.
    pub fn operators(&self) -> Vec<&Operator> {
        match &self.work {
            Work::Sql(Requests { operator, .. }) | Work::Commands(operator, _) => vec![operator],
            Work::Transfer(flow) => {
                let producers = flow.producers.iter().map(|producer| &producer.operator);
                producers.chain(flow.receivers.iter().map(|receiver| &receiver.operator)).collect()
            }
            Work::Unknown => Vec::new(),
        }
    }
}

impl Job {
    /// The names of the data files that it reads or writes, wildcards and all.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let flows = self.steps.iter().filter_map(|step| match &step.work {
            Work::Transfer(flow) => Some(flow),
            _ => None,
        });
        let operators = flows.flat_map(|flow| {
            let receivers = flow.receivers.iter().map(|it| &it.operator);
            flow.producers.iter().map(|it| &it.operator).chain(receivers)
        });
        operators.flat_map(|operator| {
            let bad_records = operator.attributes.text("RecordErrorFileName").map(PathBuf::from);
            operator.file().into_iter().chain(bad_records)
        })
    }
}

impl Operator {
    pub fn kind(&self) -> OperatorType {
        self.attributes.operator_type
    }

    /// Where its table names without a database go.
    pub fn database(&self) -> &str {
        let written = self.attributes.text("WorkingDatabase").map(|it| it.trim().trim_matches('"'));
        written.filter(|name| !name.is_empty()).unwrap_or(TableName::DEFAULT_DATABASE)
    }

    /// A DataConnector's FileName in its DirectoryPath.
    pub fn file(&self) -> Option<PathBuf> {
        let directory = Path::new(self.attributes.text("DirectoryPath").unwrap_or_default());
        Some(directory.join(self.attributes.text("FileName")?))
    }

    pub fn session(&self, settings: &Settings) -> SessionState {
        let ansi = self.attributes.choice("DateForm") == Some("ansiDate");
        let date_form = if ansi { DateForm::Ansi } else { DateForm::Integer };
        let settings = Settings { date_form, ..settings.clone() };
        SessionState { default_database: self.database().into(), settings }
    }
}

impl Schema {
    pub fn written(&self) -> Option<&[Field]> {
        match self {
            Schema::Written(fields) => Some(fields),
            _ => None,
        }
    }
}

impl Named {
    pub(super) fn resolve(table: &ast::TableName, database: &str) -> Self {
        Self { name: table.resolve(database), span: table.span() }
    }
}

impl Load {
    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.groups.iter().flat_map(|group| &group.statements)
    }

    /// Each field that CASE or a statement names.
    pub fn fields_used(&self) -> Vec<&Name> {
        let conditions = self.routes.iter().filter_map(|(condition, _)| condition.as_ref());
        let in_statements = self.groups.iter().flat_map(|group| &group.fields);
        conditions.flat_map(|condition| &condition.fields).chain(in_statements).collect()
    }

    /// The tables that it creates, each with its role.
    pub fn helper_tables(&self) -> impl Iterator<Item = (&'static str, &Named)> {
        let of_targets = self.targets.iter().flat_map(|target| {
            [
                ("error table 1", &target.acquisition_errors),
                ("error table 2", &target.application_errors),
                ("work table", &target.work_table),
            ]
        });
        let all =
            of_targets.chain([("error table", &self.error_table), ("log table", &self.log_table)]);
        all.filter_map(|(role, table)| Some((role, table.as_ref()?)))
    }
}

impl Request {
    /// None for MERGE.
    pub fn verb(&self) -> Option<Verb> {
        match self {
            Request::Insert(_) => Some(Verb::Insert),
            Request::Written(statement) => match statement.kind {
                StatementKind::Insert(_) => Some(Verb::Insert),
                StatementKind::Update(_) => Some(Verb::Update),
                StatementKind::Delete(_) => Some(Verb::Delete),
                _ => None,
            },
        }
    }

    /// Whether any part of it has this verb.
    pub fn may(&self, verb: Verb) -> bool {
        let Request::Written(statement) = self else { return verb == Verb::Insert };
        match &statement.kind {
            StatementKind::Update(update) if verb == Verb::Insert => update.otherwise.is_some(),
            StatementKind::Merge(merge) => merge.clauses.iter().any(|clause| match clause.action {
                MergeAction::Insert { .. } => verb == Verb::Insert,
                MergeAction::Update(_) => verb == Verb::Update,
                MergeAction::Delete => verb == Verb::Delete,
            }),
            _ => self.verb() == Some(verb),
        }
    }

    pub fn span(&self) -> Span {
        match self {
            Request::Written(statement) => statement.span,
            Request::Insert(table) => table.span,
        }
    }
}
