//! What a job would do, as data. Its JSON form is an interface: fields are added, never changed.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::engine::StatementPlan;
use crate::plan::Protocol;

#[derive(Debug, Serialize)]
pub struct Outline {
    pub format_version: u32,
    pub job: String,
    pub encoding: String,
    #[serde(flatten)]
    pub touched: Touched,
    pub steps: Vec<Step>,
}

/// In the order of first use. A file's name may hold wildcards.
#[derive(Debug, Default, Serialize)]
pub struct Touched {
    pub tables_read: IndexSet<String>,
    pub tables_written: IndexSet<String>,
    pub tables_created: IndexSet<String>,
    pub tables_dropped: IndexSet<String>,
    pub files_read: IndexSet<String>,
    pub files_written: IndexSet<String>,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub name: String,
    #[serde(flatten)]
    pub work: Work,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Work {
    Sql {
        /// None for the script's own session.
        operator: Option<Operator>,
        transactions: Vec<Vec<Sql>>,
        /// Whether the job goes on after any failure that Teradata has a number for.
        goes_on: bool,
    },
    Commands {
        operator: Operator,
        commands: Vec<Command>,
    },
    /// `typed` is false if a table's definition is not known.
    Transfer {
        typed: bool,
        sources: Vec<Producer>,
        consumers: Vec<Consumer>,
    },
    /// `to` names the next step of that name, and is None for the end of the job.
    Jump {
        when: Option<String>,
        to: Option<String>,
    },
    Exit {
        code: String,
    },
    /// A command that only steers the job, as it is written.
    Directive {
        text: String,
    },
    /// A command whose steps are not known until it is reached.
    Deferred {
        text: String,
    },
    Refusal {
        reason: String,
    },
}

#[derive(Debug, Serialize)]
pub struct Operator {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: &'static str,
    pub instances: usize,
    /// Those that are set, have an effect, and are not shown in another form.
    pub attributes: IndexMap<&'static str, Vec<String>>,
}

#[derive(Debug, Serialize)]
pub struct Sql {
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub duckdb_sql: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Command {
    pub text: String,
    pub ignore_error: bool,
}

#[derive(Debug, Serialize)]
pub struct Producer {
    pub operator: Operator,
    pub file: Option<String>,
    pub queries: Vec<Sql>,
    /// Empty if they come from a table whose definition is not known.
    pub fields: Vec<Field>,
    /// Empty for `*`.
    pub select: Vec<String>,
    pub filter: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: String,
}

#[derive(Debug, Serialize)]
pub struct Consumer {
    pub operator: Operator,
    pub file: Option<String>,
    pub load: Option<Load>,
}

#[derive(Debug, Serialize)]
pub struct Load {
    pub protocol: Protocol,
    pub targets: Vec<String>,
    pub error_limit: Option<u64>,
    pub pauses: bool,
    /// Whether its one DELETE runs once, on the whole table.
    pub delete_task: bool,
    pub groups: Vec<Group>,
    pub helper_tables: Vec<HelperTable>,
}

#[derive(Debug, Serialize)]
pub struct Group {
    /// The condition of its branch of CASE, or `ELSE`.
    pub when: Option<String>,
    /// Those that its statements can meet, such as `MARK MISSING UPDATE ROWS`.
    pub options: Vec<String>,
    pub statements: Vec<Dml>,
}

#[derive(Debug, Serialize)]
pub struct Dml {
    pub text: String,
    /// None unless the step is typed.
    pub execution: Option<StatementPlan>,
}

#[derive(Debug, Serialize)]
pub struct HelperTable {
    pub role: &'static str,
    pub name: String,
    pub after_success: Fate,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Dropped,
    DroppedIfEmpty,
    Kept,
}
