//! A test, as its file describes it.

use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;

#[derive(Debug)]
pub struct Test {
    /// Its file's path, as the user would write it.
    pub name: String,
    /// The folder that is copied. Absolute, and through no link.
    pub(super) root: PathBuf,
    /// The test's own folder, from `root`.
    pub(super) folder: PathBuf,
    pub(super) time_limit: Option<Duration>,
    /// They share one folder and one database. There is at least one.
    pub(super) nights: Vec<Night>,
}

/// Its parts take their turns in this order.
#[derive(Debug, Default)]
pub(super) struct Night {
    pub surroundings: Surroundings,
    pub setup: Vec<String>,
    /// Tables, each with the file of the rows that it gains.
    pub given: Vec<(String, PathBuf)>,
    pub run: Vec<String>,
    /// Of the last command of `run`, if the test states it.
    pub status: Option<u8>,
    pub tables: Vec<Expectation>,
    pub files: Vec<Expectation>,
}

/// What a night's commands find around them. A night adds to those of its test.
#[derive(Clone, Debug, Default)]
pub(super) struct Surroundings {
    pub env: IndexMap<String, String>,
    /// The value of each setting's variable.
    pub settings: IndexMap<String, String>,
    /// Each value as a script would write it.
    pub job_variables: IndexMap<String, String>,
    pub map: IndexMap<String, PathBuf>,
}

#[derive(Debug)]
pub(super) struct Expectation {
    /// Of the table or the file.
    pub name: String,
    /// None if it must not exist.
    pub fixture: Option<PathBuf>,
}

impl Night {
    pub fn expects_something(&self) -> bool {
        self.status.is_some() || !self.tables.is_empty() || !self.files.is_empty()
    }
}
