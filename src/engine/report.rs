//! What a job did. `--report` writes this as JSON, so field names never change.

use serde::{Deserialize, Serialize, Serializer};

pub use crate::engine::reject::ErrorTableKind;
use crate::plan::TaskCounts;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Success = 0,
    Warning = 4,
    /// The script, its variables or the arguments are wrong, and nothing ran.
    Mistake = 8,
    Failure = 12,
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub job: String,
    #[serde(skip)]
    pub status: Status,
    /// The number of `status`, unless the script names its own. An exit status is its low byte.
    #[serde(rename = "status")]
    pub return_code: i64,
    pub dry_run: bool,
    pub restarted: bool,
    /// Whether running the job again would restart it.
    pub restartable: bool,
    /// A failure outside any step.
    pub failure: Option<String>,
    /// The first hundred, about the script and from its run.
    pub warnings: Vec<Warning>,
    pub steps: Vec<StepReport>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Warning {
    /// As `pintail explain` takes it.
    pub code: String,
    pub message: String,
}

/// A file whose content the step had loaded before.
#[derive(Clone, Debug, Serialize)]
pub struct RepeatedFile {
    pub file: String,
    /// Otherwise it was loaded again.
    pub skipped: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct StepReport {
    pub name: String,
    pub status: Status,
    /// Finished in an earlier run, or before the step that `-s` names.
    pub skipped: bool,
    pub failure: Option<String>,
    pub standalone: Option<StandaloneReport>,
    pub producers: Vec<ProducerReport>,
    pub loads: Vec<LoadReport>,
    pub writers: Vec<WriterReport>,
    /// Of a utility's task, over all its runs.
    #[serde(skip)]
    pub counts: TaskCounts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OperatorKind {
    Ddl,
    /// The script's own session.
    Sql,
    OsCommand,
    FileReader,
    Export,
    Selector,
    Load,
    Update,
    Stream,
    Inserter,
}

/// A step's SQL requests, or the OS Command operator's commands.
#[derive(Clone, Debug, Serialize)]
pub struct StandaloneReport {
    pub operator: String,
    pub kind: OperatorKind,
    pub succeeded: u64,
    /// Failed, and passed over by ErrorList, IgnoreError or the rules of the language.
    pub tolerated: u64,
    /// Done in an earlier run, or a command in a dry run.
    pub skipped: u64,
    /// In the script's own session: Teradata's number for the request's failure, or 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_code: Option<u16>,
    /// Likewise, the rows that its last statement returned or changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity_count: Option<u64>,
}

impl StandaloneReport {
    pub(super) fn new(operator: &str, kind: OperatorKind) -> Self {
        Self {
            operator: operator.to_owned(),
            kind,
            succeeded: 0,
            tolerated: 0,
            skipped: 0,
            error_code: None,
            activity_count: None,
        }
    }
}

/// `read` is `bad + filtered + sent`.
#[derive(Clone, Debug, Serialize)]
pub struct ProducerReport {
    pub operator: String,
    pub kind: OperatorKind,
    pub instances: usize,
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub repeated: Vec<RepeatedFile>,
    pub read: u64,
    /// Records that did not fit the schema and were not sent on.
    pub bad: u64,
    /// Left out by WHERE.
    pub filtered: u64,
    pub sent: u64,
    /// Committed by an earlier run, and so not counted as read.
    pub done_before: u64,
    pub skipped_rows: u64,
    /// Whether they are the heading and what is above it.
    #[serde(skip)]
    pub by_heading: bool,
    pub blank_lines: u64,
    /// Under MatchByName, the columns of the files that the schema lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extra_headings: Vec<String>,
    pub error_file: Option<String>,
    /// Bad records, and copies of records that were mended and sent on.
    pub error_file_records: u64,
    pub altered: Vec<Altered>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WriterReport {
    pub operator: String,
    pub files: Vec<String>,
    pub records: u64,
    /// Sent to it but in no file, because the step failed. A pipe may have taken some of them.
    pub unwritten: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct LoadReport {
    pub operator: String,
    pub kind: OperatorKind,
    pub instances: usize,
    pub sent: u64,
    /// Those of them that an earlier job kept with PauseAcq.
    pub resumed: u64,
    /// Records that no branch of the CASE took.
    pub unrouted: u64,
    /// One for each statement of the APPLY, in written order. An upsert is one statement.
    pub statements: Vec<StatementReport>,
    pub error_tables: Vec<ErrorTableReport>,
    pub rejects: Vec<RejectCount>,
    /// The earliest rejects, in input order.
    pub samples: Vec<RejectSample>,
    /// The first lines that the readers set aside. Only a step's first load has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub malformed: Vec<MalformedLine>,
    pub altered: Vec<Altered>,
    /// PauseAcq kept the records for a later job.
    pub paused: bool,
    /// Whether it drops those of its error tables that stay empty.
    #[serde(skip)]
    pub drops_error_tables: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct StatementReport {
    /// From 1.
    pub group: usize,
    /// The DML label of a utility's script.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub table: String,
    pub tally: Tally,
}

/// What became of the records that reached a statement. Each is counted under one outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub inserted: u64,
    pub updated: u64,
    pub deleted: u64,
    /// Dropped by Load, or under IGNORE DUPLICATE ROWS.
    pub duplicates: u64,
    /// Matched no row, under IGNORE MISSING ROWS.
    pub missing: u64,
    pub rejected: u64,
    /// Accepted but not applied, because the step failed or paused.
    pub unapplied: u64,
    /// One record can update or delete several rows.
    pub rows_inserted: u64,
    pub rows_updated: u64,
    pub rows_deleted: u64,
}

impl Tally {
    pub fn records(&self) -> u64 {
        self.inserted
            + self.updated
            + self.deleted
            + self.duplicates
            + self.missing
            + self.rejected
            + self.unapplied
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.inserted += other.inserted;
        self.updated += other.updated;
        self.deleted += other.deleted;
        self.duplicates += other.duplicates;
        self.missing += other.missing;
        self.rejected += other.rejected;
        self.unapplied += other.unapplied;
        self.rows_inserted += other.rows_inserted;
        self.rows_updated += other.rows_updated;
        self.rows_deleted += other.rows_deleted;
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct ErrorTableReport {
    pub table: String,
    pub kind: ErrorTableKind,
    /// None for Stream, which has one table for all its targets.
    pub target: Option<String>,
    /// Written by this run.
    pub rows: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct RejectCount {
    pub error_table: String,
    pub code: u16,
    pub reason: String,
    /// The statement went ahead and was only marked, so its record is not among the rejected.
    pub applied: bool,
    pub count: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct RejectSample {
    pub error_table: String,
    /// None for the rows of a query, whose `line` is the row's number.
    pub file: Option<String>,
    pub line: u64,
    pub column: Option<String>,
    pub value: Option<String>,
    pub code: u16,
    pub reason: String,
    /// What would make such a record load.
    pub advice: Option<String>,
}

/// Values that Teradata would have changed in silence.
#[derive(Clone, Debug, Serialize)]
pub struct Altered {
    /// None for a field of a producer.
    pub table: Option<String>,
    pub column: String,
    pub alteration: String,
    pub count: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct MalformedLine {
    pub file: String,
    pub line: u64,
    pub reason: String,
}
