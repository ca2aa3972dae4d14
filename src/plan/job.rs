//! A script of any language, with its options typed and its SQL parsed. Nothing here has seen a table.
//!
//! The job of a script with mistakes, or with undefined variables, is partial: what could not be
//! made out is left out, and its owner is not `complete`.

use std::path::PathBuf;

use super::{Command, Flow, Producer, Receiver, SqlGroup};
use crate::diagnostic::Span;
use crate::record::Encoding;
use crate::sql::bind::SessionState;
use crate::sql::catalog::TableName;
use crate::value::{DateForm, Settings};

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub name: String,
    /// The character set of data files.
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

/// One party to a step: what reports call it, and the session that it works in.
#[derive(Clone, Debug, Default)]
pub struct Operator {
    pub name: String,
    /// What its language calls its kind, such as `DATACONNECTOR PRODUCER`.
    pub kind: &'static str,
    pub instances: usize,
    /// Where its table names without a database go, if the script says.
    pub working_database: Option<String>,
    pub date_form: Option<DateForm>,
    /// The name of its own log, which is only announced.
    pub log_name: Option<String>,
    /// The script's settings that a plan lists beside it. Nothing acts on them.
    pub listed: Vec<(&'static str, Vec<String>)>,
    /// Lets its language find what else it knows about it.
    pub number: usize,
    pub span: Span,
}

/// SQL that takes no records.
#[derive(Clone, Debug)]
pub struct Requests {
    pub operator: Operator,
    pub groups: Vec<SqlGroup>,
    pub error_list: Vec<u16>,
    /// Whether nobody can see `error_list`, which may then excuse anything.
    pub unknown_error_list: bool,
    /// The file that the statements came from, if not the script.
    pub file: Option<PathBuf>,
    pub complete: bool,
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
        flows.flat_map(|flow| {
            let read = flow.producers.iter().filter_map(Producer::path);
            let set_aside = flow.producers.iter().filter_map(Producer::error_file);
            read.chain(set_aside).chain(flow.receivers.iter().filter_map(Receiver::path))
        })
    }
}

impl Operator {
    pub fn new(name: &str, kind: &'static str, span: Span) -> Self {
        Self { name: name.into(), kind, instances: 1, span, ..Self::default() }
    }

    /// Where its table names without a database go.
    pub fn database(&self) -> &str {
        self.working_database.as_deref().unwrap_or(TableName::DEFAULT_DATABASE)
    }

    pub fn session(&self, settings: &Settings) -> SessionState {
        let date_form = self.date_form.unwrap_or(DateForm::Integer);
        let settings = Settings { date_form, ..settings.clone() };
        SessionState { default_database: self.database().into(), settings }
    }
}
