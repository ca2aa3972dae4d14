//! Finds the scripts among files and folders.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::script::holds_scripts;
use crate::diagnostic::Diagnostic;
use crate::language::{Language, UNREADABLE_SCRIPT};

/// How much of a file is read to tell whether it is a script.
const HEAD: u64 = 256 << 10;

#[derive(Debug, Default)]
pub struct Found {
    /// Each once, in the order given, and by name within a folder.
    pub scripts: Vec<PathBuf>,
    /// The files of the folders that hold no script.
    pub passed_over: Vec<PathBuf>,
    /// The files and folders that could not be looked into.
    pub problems: Vec<Diagnostic>,
    only: Option<&'static Language>,
}

/// A file is taken as it is given. A folder gives the scripts below it, of one language or of
/// any, whatever their names; hidden entries and links to folders are passed over.
pub fn find_scripts(paths: &[PathBuf], only: Option<&'static Language>) -> Found {
    let mut found = Found { only, ..Found::default() };
    for path in paths {
        if path.is_dir() { found.search(path) } else { found.scripts.push(path.clone()) }
    }
    let mut seen = HashSet::new();
    found.scripts.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    found
}

impl Found {
    fn search(&mut self, folder: &Path) {
        let mut pending = vec![folder.to_path_buf()];
        while let Some(path) = pending.pop() {
            if let Err(error) = self.visit(&path, &mut pending) {
                let message = format!("cannot look into {}: {error}", path.display());
                let problem = Diagnostic::warning(&UNREADABLE_SCRIPT, message);
                self.problems.push(problem.help("any scripts there are not checked"));
            }
        }
    }

    fn visit(&mut self, path: &Path, pending: &mut Vec<PathBuf>) -> io::Result<()> {
        if path.is_dir() {
            let start = pending.len();
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                if !hidden && (entry.file_type()?.is_dir() || entry.path().is_file()) {
                    pending.push(entry.path());
                }
            }
            pending[start..].sort_by(|left, right| right.cmp(left));
            return Ok(());
        }
        let mut head = Vec::new();
        File::open(path)?.take(HEAD).read_to_end(&mut head)?;
        // Dropping NULs finds UTF-16 without a byte order mark, so that its reader can say so.
        let text = encoding_rs::UTF_8.decode(&head).0.replace('\0', "");
        let is_wanted = match self.only {
            Some(only) => Language::of_found(path, &text) == Some(only),
            None => holds_scripts(path, &text),
        };
        let list = if is_wanted { &mut self.scripts } else { &mut self.passed_over };
        list.push(path.strip_prefix(".").unwrap_or(path).into());
        Ok(())
    }
}
