//! Finds the tests among files and folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::codes::{NO_TESTS, cannot};
use super::copy::is_cache;
use super::file::{self, Overrides};
use super::{SUFFIX, Test};
use crate::diagnostic::{Diagnostic, Result};

/// Reads the tests whose paths hold `filter`: each once, in the order given, and by name within a
/// folder. Hidden folders, caches and links to folders are passed over.
pub fn find_tests(
    paths: &[PathBuf],
    filter: Option<&str>,
    overrides: &Overrides,
) -> Result<Vec<Test>, Vec<Diagnostic>> {
    let mut files = Vec::new();
    for path in paths {
        files.extend(below(path).map_err(|mistake| vec![mistake])?);
    }
    let mut seen = HashSet::new();
    files.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    if let Some(filter) = filter {
        files.retain(|path| path.to_string_lossy().contains(filter));
        if files.is_empty() {
            let none = Diagnostic::error(&NO_TESTS, format!("no test's path holds `{filter}`"));
            return Err(vec![none.help("give a part of the name of its file or of a folder")]);
        }
    }
    let (mut tests, mut mistakes) = (Vec::new(), Vec::new());
    for path in files {
        match file::read(&path, overrides) {
            Ok(test) => tests.push(test),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    if mistakes.is_empty() { Ok(tests) } else { Err(mistakes) }
}

fn below(path: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if path.is_dir() {
        search(path, &mut files)?;
    } else if path.is_file() && path.extension().is_some_and(|it| it == "toml") {
        files.push(path.into());
    }
    if files.is_empty() {
        let problem = if path.exists() { "has no test" } else { "does not exist" };
        return Err(Diagnostic::error(&NO_TESTS, format!("{} {problem}", path.display()))
            .help(format!("a test is a file named *{SUFFIX}; --new SCRIPT writes one")));
    }
    Ok(files)
}

fn search(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries =
        entries.map_err(|error| cannot(format_args!("look into {}", folder.display()), &error))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if name.starts_with('.') {
            continue;
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !is_cache(&path) {
            search(&path, files)?;
        } else if name.ends_with(SUFFIX) {
            files.push(path.strip_prefix(".").unwrap_or(&path).into());
        }
    }
    Ok(())
}
