//! A job script as written, after INCLUDE and job variables are expanded.
//!
//! The tree of a script with mistakes is partial. A statement that lost a part is `damaged`, and
//! a name or text that depends on an undefined variable is unknown; checks skip both.

mod apply;
mod definition;

pub use apply::{
    Apply, Clause, Dml, Expression, Group, GroupOption, GroupOptionKind, Item, Reference, Route,
    SchemaArgument, Select,
};
pub use definition::{
    Assignment, Attribute, Column, ColumnType, Definitions, Generated, Operator, Schema,
    SchemaBody, TypeForm, Value,
};

use crate::diagnostic::{MappedText, Span};

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub character_set: Option<Text>,
    /// The name after DEFINE JOB.
    pub name: Option<Name>,
    /// The name that the job runs under, which `-j` may have given.
    pub job_name: String,
    /// The value of `$JOBID`.
    pub job_id: String,
    pub definitions: Definitions,
    pub steps: Vec<Step>,
    /// The variables of `-v` and `-u`.
    pub given: Vec<Assignment>,
    pub variable_uses: Vec<VariableUse>,
    /// Whether text that nobody can see, such as a missing INCLUDE, may define more.
    pub incomplete: bool,
    pub span: Span,
}

/// An APPLY outside any STEP is a step named MAIN_STEP.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: Name,
    pub definitions: Definitions,
    /// None only in a script with mistakes.
    pub apply: Option<Apply>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct VariableUse {
    pub name: String,
    pub span: Span,
    /// The name in the assignment that holds here, if any.
    pub definition: Option<Span>,
}

/// An identifier, with its quotes removed and its case kept.
#[derive(Clone, Debug, Default)]
pub struct Name {
    pub text: String,
    pub span: Span,
    pub quoted: bool,
    /// An undefined variable stands here, and `text` is its name.
    pub unknown: bool,
}

impl Name {
    pub fn is(&self, other: &str) -> bool {
        self.text.eq_ignore_ascii_case(other)
    }
}

/// Strings and numbers joined by `||`, with their quotes removed.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// Partial, with a placeholder for each variable, if any is undefined.
    pub value: MappedText,
    pub span: Span,
}

impl Text {
    pub fn known(&self) -> Option<&MappedText> {
        (!self.value.partial).then_some(&self.value)
    }
}

/// The value of `$$JOBID`.
pub fn bare_job_id(job_id: &str) -> String {
    job_id.replace(|letter: char| !letter.is_alphanumeric(), "_")
}
