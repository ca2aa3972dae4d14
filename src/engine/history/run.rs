//! One run of a job. `pintail history` prints this as JSON, so field names never change.

use serde::{Deserialize, Serialize};

use crate::engine::report::{StepReport, Warning};
use crate::engine::sql::Activity;
use crate::engine::{Completion, Status};

/// A scan may read millions of files, and every record may draw a warning.
const MOST_FILES: usize = 1000;
const MOST_WARNINGS: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: String,
    pub job: String,
    pub script: String,
    /// None until it ends, and so for a run that was killed.
    pub status: Option<i64>,
    /// In RFC 3339 and UTC, with milliseconds.
    pub started: String,
    pub ended: Option<String>,
    pub seconds: Option<f64>,
    pub restarted: bool,
    pub failure: Option<String>,
    /// Records, from files and queries.
    pub read: u64,
    /// Those of them that did not fit their schema.
    pub bad: u64,
    pub rejected: u64,
    /// Records that were dropped as duplicates.
    pub duplicates: u64,
    /// Rows, by loads and by SQL.
    pub inserted: u64,
    pub updated: u64,
    pub deleted: u64,
    /// Records, to files.
    pub written: u64,
    /// Values.
    pub altered: u64,
    pub files: Vec<RunFile>,
    /// How many more than `files` lists.
    pub more_files: u64,
    pub warnings: Vec<Warning>,
    pub more_warnings: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunFile {
    pub name: String,
    #[serde(rename = "use")]
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usage {
    Read,
    Written,
    /// Under `--once`.
    Skipped,
}

impl Run {
    pub(super) fn add_file(&mut self, name: String, usage: Usage) {
        let file = RunFile { name, usage };
        if self.files.len() == MOST_FILES {
            self.more_files += 1;
        } else if !self.files.contains(&file) {
            self.files.push(file);
        }
    }

    pub(super) fn add_warning(&mut self, code: &str, message: impl FnOnce() -> String) {
        if self.warnings.len() == MOST_WARNINGS {
            self.more_warnings += 1;
        } else {
            self.warnings.push(Warning { code: code.to_owned(), message: message() });
        }
    }

    pub(super) fn add_statement(&mut self, Completion { activity, count, .. }: Completion) {
        match activity {
            Activity::Insert => self.inserted += count,
            Activity::Update | Activity::Merge => self.updated += count,
            Activity::Delete => self.deleted += count,
            _ => {}
        }
    }

    pub(super) fn add_step(&mut self, step: &StepReport) {
        let before = [self.bad, self.rejected, self.altered];
        for producer in &step.producers {
            self.read += producer.read;
            self.bad += producer.bad;
            self.altered += producer.altered.iter().map(|it| it.count).sum::<u64>();
            for repeated in producer.repeated.iter().filter(|it| it.skipped) {
                self.add_file(repeated.file.clone(), Usage::Skipped);
            }
        }
        for load in &step.loads {
            self.altered += load.altered.iter().map(|it| it.count).sum::<u64>();
            for tally in load.statements.iter().map(|statement| statement.tally) {
                self.rejected += tally.rejected;
                self.duplicates += tally.duplicates;
                self.inserted += tally.rows_inserted;
                self.updated += tally.rows_updated;
                self.deleted += tally.rows_deleted;
            }
        }
        for writer in &step.writers {
            self.written += writer.records;
            writer.files.iter().for_each(|file| self.add_file(file.clone(), Usage::Written));
        }
        // The summary tells of these, so no diagnostic does.
        let blemishes = [
            ("bad-record", "record(s) that did not fit the schema", self.bad),
            ("record-failed", "rejected record(s)", self.rejected),
            ("altered-values", "altered value(s)", self.altered),
        ];
        for ((code, what, total), before) in blemishes.into_iter().zip(before) {
            if step.status == Status::Warning && total > before {
                self.add_warning(code, || {
                    format!("step `{}` had {} {what}", step.name, total - before)
                });
            }
        }
    }
}
