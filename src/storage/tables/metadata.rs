//! The versioned JSON that a table's or a view's comment holds.
//!
//! It is all in that one comment. DuckDB copies a table's whole definition for each column comment,
//! which takes seconds on a wide table, and other tools want those comments for themselves.

use serde::{Deserialize, Serialize};

use super::codes::UNREADABLE_METADATA;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::{Declaration, DeclaredView, TableName};

const VERSION: u64 = 1;
const PREFIX: &str = r#"{"pintail":"#;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Metadata {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub table: Option<Declaration>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<DeclaredView>,
    /// The user's own comment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    pintail: u64,
    #[serde(flatten)]
    content: T,
}

#[derive(Deserialize)]
struct Anything {}

impl Metadata {
    pub fn read(name: &TableName, comment: &str) -> Result<Self> {
        if !comment.starts_with(PREFIX) {
            let comment = (!comment.is_empty()).then(|| comment.to_owned());
            return Ok(Self { comment, ..Self::default() });
        }
        let unreadable = |error| {
            let message =
                format!("the definition in the comment of `{name}` cannot be read: {error}");
            Diagnostic::error(&UNREADABLE_METADATA, message)
                .help("`pintail explain unreadable-metadata` says how to mend it")
        };
        let version =
            serde_json::from_str::<Versioned<Anything>>(comment).map_err(unreadable)?.pintail;
        if version > VERSION {
            let message = format!(
                "`{name}` has metadata of version {version}, and this Pintail reads up to {VERSION}"
            );
            return Err(Diagnostic::error(&UNREADABLE_METADATA, message)
                .help("a newer Pintail made it; upgrade Pintail"));
        }
        serde_json::from_str(comment).map_err(unreadable)
    }

    /// What another client made keeps a plain comment.
    pub fn write(&self) -> Result<String> {
        if self.table.is_none() && self.view.is_none() {
            return Ok(self.comment.clone().unwrap_or_default());
        }
        serde_json::to_string(&Versioned { pintail: VERSION, content: self })
            .map_err(Diagnostic::internal)
    }
}
