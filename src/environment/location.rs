//! Where the tables are: in a DuckDB file, or in a DuckLake.

use std::fmt;
use std::path::{Path, PathBuf};

use super::parse::{Given, Parsed};
use super::settings::Secret;

const LAKE_PREFIX: &str = "ducklake:postgres:";

/// What `--db` names. Neither `Display` nor `Debug` shows a connection string.
#[derive(Clone, Debug)]
pub enum Location {
    /// A DuckDB file, which need not exist yet.
    File(PathBuf),
    /// A DuckLake, by the libpq connection string of its PostgreSQL catalog.
    Lake(Secret),
}

impl Location {
    /// None for a lake.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Lake(_) => None,
        }
    }

    /// Whether it is a file that does not exist. Only opening a lake tells what is in it.
    pub fn is_missing(&self) -> bool {
        self.file().is_some_and(|path| !path.exists())
    }

    pub(super) fn parse(given: Given<'_>) -> Parsed<Self> {
        match given.text.strip_prefix(LAKE_PREFIX) {
            Some(connection) => Ok(Self::Lake(Secret(connection.to_owned()))),
            None => given.path().map(Self::File),
        }
    }
}

impl From<PathBuf> for Location {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(formatter),
            Self::Lake(_) => write!(formatter, "{LAKE_PREFIX}***"),
        }
    }
}

/// Where a lake keeps its Parquet files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DataPath {
    /// On a file system that every machine of the lake mounts at this path.
    Folder(PathBuf),
    /// An `s3://` address, which ends in a slash.
    Bucket(String),
}

impl DataPath {
    /// None for a kind of address that Pintail cannot use. A relative path starts at `folder`.
    pub(crate) fn of(text: &str, folder: &Path) -> Option<Self> {
        match text.split_once("://") {
            Some(("s3", rest)) => {
                let is_plain =
                    !rest.is_empty() && !rest.starts_with('/') && !rest.contains(['?', '@']);
                is_plain.then(|| Self::Bucket(format!("{}/", text.trim_end_matches('/'))))
            }
            Some(_) => None,
            None => (!text.is_empty()).then(|| Self::Folder(folder.join(text))),
        }
    }

    pub(super) fn parse(given: Given<'_>) -> Parsed<Self> {
        Self::of(given.text, given.folder).ok_or(
            "give a folder, or s3://BUCKET/PREFIX; keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
        )
    }
}

/// With the slash at its end that DuckLake wants.
impl fmt::Display for DataPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.join("").display().fmt(formatter),
            Self::Bucket(address) => formatter.write_str(address),
        }
    }
}
