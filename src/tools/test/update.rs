//! `--update`: rewrites the fixtures that differ from what their tests found.

use std::collections::HashMap;

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::TestResult;
use super::codes::{BAD_FIXTURE, cannot};
use super::compare::{cell, order};
use super::tables::Contents;
use crate::diagnostic::Diagnostic;
use crate::record::{folder_of, resolved};

/// The rows in the order of their values, from the left. With no heading, the file is empty.
pub(super) fn csv(heading: &[String], contents: &Contents, root: &Path) -> Vec<u8> {
    if heading.is_empty() {
        return Vec::new();
    }
    let all: Vec<_> = (0..contents.columns.len()).collect();
    let mut rows: Vec<_> = contents.rows.iter().collect();
    rows.sort_by(|left, right| order(left, right, &all));
    let mut text = line(heading.iter().cloned().map(Some));
    for row in rows {
        let values = row.iter().zip(&contents.columns);
        text += &line(values.map(|(value, column)| cell(value, &column.value_type, root)));
    }
    text.into_bytes()
}

/// The `csv` crate cannot be told to write NULL and empty text apart.
fn line(cells: impl Iterator<Item = Option<String>>) -> String {
    let field = |text: String| {
        let is_plain = !text.is_empty()
            && text.trim() == text
            && !text.contains([',', '"', '\n', '\r', '\u{feff}']);
        if is_plain { text } else { format!("\"{}\"", text.replace('"', "\"\"")) }
    };
    cells.map(|cell| cell.map(field).unwrap_or_default()).collect::<Vec<_>>().join(",") + "\n"
}

/// Writes what the tests that passed in all else have found. A fixture that is needed with two
/// contents stays as it is, and fails the tests that would change it.
pub(super) fn rewrite(outcomes: &mut [TestResult]) {
    let mut is_disputed: HashMap<PathBuf, (Option<Vec<u8>>, bool)> = HashMap::new();
    for (path, content) in outcomes.iter().flat_map(|outcome| &outcome.fixtures) {
        let first = is_disputed.entry(resolved(path)).or_insert_with(|| (content.clone(), false));
        first.1 |= first.0 != *content;
    }
    for outcome in outcomes.iter_mut().filter(|outcome| outcome.has_passed()) {
        let new = outcome.fixtures.iter().filter_map(|(path, it)| Some((path, it.as_ref()?)));
        let disputed =
            new.clone().filter(|(path, _)| is_disputed.get(&resolved(path)).is_some_and(|it| it.1));
        outcome.problems.extend(disputed.map(|(path, _)| needed_twice(path).into()));
        if !outcome.problems.is_empty() {
            continue;
        }
        for (path, content) in new {
            match write(path, content) {
                Ok(()) => outcome.updated.push(path.clone()),
                Err(error) => {
                    let failure = cannot(format_args!("write {}", path.display()), &error);
                    outcome.problems.push(failure.into());
                }
            }
        }
    }
}

fn needed_twice(path: &Path) -> Diagnostic {
    let message =
        format!("{} is not updated: it is also needed with other content", path.display());
    Diagnostic::error(&BAD_FIXTURE, message).help("give each expectation a file of its own")
}

fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder_of(path))?;
    fs::write(path, content)
}
