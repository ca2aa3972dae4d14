//! Finds the job scripts among files and folders.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, closest};
use crate::language::tpt::script::{TokenKind, UNREADABLE_SCRIPT, lexemes};

/// How much of a file is read to tell whether it is a script.
const HEAD: u64 = 256 << 10;

#[derive(Debug, Default)]
pub struct Found {
    /// Each once, in the order given, and by name within a folder.
    pub scripts: Vec<PathBuf>,
    /// The files and folders that could not be looked into.
    pub problems: Vec<Diagnostic>,
}

/// A file is taken as it is given. A folder gives the job scripts below it, whatever their names;
/// hidden entries and links to folders are passed over.
pub fn find_scripts(paths: &[PathBuf]) -> Found {
    let mut found = Found::default();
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
        let named_tpt = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tpt"));
        // Dropping NULs finds UTF-16 without a byte order mark, so that its reader can say so.
        if is_job(&encoding_rs::UTF_8.decode(&head).0.replace('\0', ""), named_tpt) {
            self.scripts.push(path.strip_prefix(".").unwrap_or(path).into());
        }
        Ok(())
    }
}

/// Shell scripts and manuals also hold `DEFINE JOB`, so the text must start like a script too.
fn is_job(text: &str, named_tpt: bool) -> bool {
    const STARTS: [&str; 4] = ["DEFINE", "USING", "SET", "INCLUDE"];
    let code = lexemes(text).filter(|lexeme| lexeme.kind != TokenKind::Comment);
    let mut words = code.map(|lexeme| &text[lexeme.range]);
    let Some(mut previous) = words.next() else { return false };
    (named_tpt || previous == "{" || closest(previous, STARTS).is_some())
        && words.any(|word| {
            let before = std::mem::replace(&mut previous, word);
            word.eq_ignore_ascii_case("JOB") && closest(before, ["DEFINE"]).is_some()
        })
}

#[cfg(test)]
mod tests {
    use super::is_job;

    #[test]
    fn a_script_is_known_by_its_start() {
        for script in [
            "/* it's nightly */ define\njob j (",
            "USING CHARACTER SET UTF8 DEFINE JOB j (",
            "DEFIN JOB j (",
            "{% set x = 1 %} DEFINE JOB {{ n }} (",
        ] {
            assert!(is_job(script, false), "{script}");
        }
        assert!(is_job("x DEFINE JOB j (", true));
    }

    #[test]
    fn fragments_variables_and_wrappers_are_not_scripts() {
        for other in ["DEFINE SCHEMA s (a INT);", "A = 'DEFINE JOB'", "/* DEFINE JOB */", ""] {
            assert!(!is_job(other, true), "{other}");
        }
        assert!(!is_job("#!/bin/sh\ncat <<E\nDEFINE JOB j (", false));
    }
}
