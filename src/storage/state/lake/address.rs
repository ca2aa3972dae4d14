//! Where an entry of the log belongs, and which of its revisions counts.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::record::Shard;

/// What an entry holds. The names are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Step,
    Input,
    Append,
    Expectation,
    Ended,
    Loaded,
    Paused,
    RejectGroup,
    Cleared,
    Replayed,
    Script,
    OriginalGroup,
}

impl Kind {
    /// The owner of these is a job, that of `Loaded` names a step's tables, and the rest have none.
    pub const OF_JOB: [Self; 5] =
        [Self::Step, Self::Input, Self::Append, Self::Expectation, Self::Ended];

    /// Where the entries of one owner are, or of all. A job shares that with its shards.
    pub(super) fn shelf(self, owner: Option<&str>) -> Shelf {
        let hash = |owner: &str| xxh3_64(owner.as_bytes()).cast_signed();
        let (column, value) = match self {
            Self::Step | Self::Input | Self::Append | Self::Expectation | Self::Ended => {
                ("job", owner.map(|job| hash(Shard::split_job_name(job).0)))
            }
            Self::Loaded => ("targets", owner.map(hash)),
            Self::Paused => ("topic", Some(1)),
            Self::RejectGroup | Self::Cleared | Self::Replayed => ("topic", Some(2)),
            Self::Script => ("topic", Some(3)),
            Self::OriginalGroup => ("topic", Some(4)),
        };
        Shelf { column, value }
    }
}

/// The rows that are read together: those with a value, or with any, in one column of the log.
///
/// A commit's file has one job and one set of targets, so its statistics let other readers skip it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shelf {
    pub column: &'static str,
    pub value: Option<i64>,
}

impl Shelf {
    pub const COLUMNS: [&str; 3] = ["job", "targets", "topic"];

    pub fn is_of_one_job(self) -> bool {
        self.column == "job" && self.value.is_some()
    }

    pub fn condition(self) -> String {
        match self.value {
            Some(value) => format!("{} = {value}", self.column),
            None => format!("{} IS NOT NULL", self.column),
        }
    }
}

/// Tells apart and orders the entries of one kind and owner.
pub type Key = [u64; 2];

/// For an entry that has an id.
pub fn key_of(id: i64) -> Key {
    [id.cast_unsigned(), 0]
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Address {
    pub kind: Kind,
    pub owner: String,
    pub key: Key,
}

impl Address {
    pub fn all_of(kind: Kind, owner: &str) -> RangeInclusive<Self> {
        let at = |number| Self { kind, owner: owner.to_owned(), key: [number; 2] };
        at(u64::MIN)..=at(u64::MAX)
    }
}

/// The greatest revision of an address counts.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Revision {
    /// The time in microseconds, or more if another machine's clock was ahead.
    pub version: i64,
    pub content: Content,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    Json(String),
    /// It has the version that it removes, so it spares whatever another process has written since.
    Removed,
}
