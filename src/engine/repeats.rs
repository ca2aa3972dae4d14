//! What the tables hold of earlier files, for a load and for an import.

use std::path::Path;

use super::codes::REPEATED_FILE;
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::catalog::TableName;
use crate::storage::Database;
use crate::storage::state::loaded::{self, LoadedFile};
use crate::storage::tables::has_rows;

/// The files that have been loaded into some tables.
#[derive(Default)]
pub(super) struct Recalled {
    /// By the step that was asked for.
    pub held: Vec<LoadedFile>,
    /// All of them, if the tables are empty and so hold none.
    pub lost: Vec<LoadedFile>,
}

/// The name under which the files of `tables` are remembered.
pub(super) fn target_names<'a>(tables: impl IntoIterator<Item = &'a TableName>) -> String {
    let mut names: Vec<_> = tables.into_iter().map(|it| it.to_string().to_lowercase()).collect();
    names.sort();
    names.join(", ")
}

pub(super) fn recall(database: &Database, tables: &[&TableName], step: &str) -> Result<Recalled> {
    let mut files = loaded::list(database, &target_names(tables.iter().copied()))?;
    if files.is_empty() {
        return Ok(Recalled::default());
    }
    for table in tables {
        if has_rows(database, table)? {
            files.retain(|file| file.step == step);
            return Ok(Recalled { held: files, lost: Vec::new() });
        }
    }
    Ok(Recalled { held: Vec::new(), lost: files })
}

pub(super) fn warning(path: &Path, earlier: &LoadedFile, skipped: bool) -> Diagnostic {
    let LoadedFile { job, name, loaded, .. } = earlier;
    let when = jiff::Timestamp::from_microsecond(*loaded).unwrap_or_default();
    let (fate, help) = match skipped {
        true => ("is skipped", "--once=false loads it again"),
        false => ("is loaded again", "--once skips such a file"),
    };
    let message = format!(
        "{} {fate}: job `{job}` has already loaded the same content from {name}, at {}",
        path.display(),
        when.strftime("%Y-%m-%d %H:%M UTC")
    );
    Diagnostic::warning(&REPEATED_FILE, message).help(help)
}
