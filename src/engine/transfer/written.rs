//! Keeps the files that a step writes apart from every other file of its job.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::codes::{OVERWRITES_INPUT, REPLACED_EXPORT};
use crate::engine::context::Context;
use crate::engine::journal::{Journal, stored_steps};
use crate::record::{Selection, WriteOptions, is_same_file};
use crate::storage::state::files;
use crate::storage::{Database, belongs_to_database};

pub(super) struct WrittenFiles<'a> {
    pub exports: Vec<&'a WriteOptions>,
    /// Each once, however many branches share it.
    pub error_files: Vec<&'a Path>,
}

impl WrittenFiles<'_> {
    /// Of a numbered series, only the first.
    pub fn paths(&self) -> Vec<PathBuf> {
        let exports = self.exports.iter().flat_map(|export| export.paths());
        exports.chain(self.error_files.iter().map(PathBuf::from)).collect()
    }

    /// How many of the step's writers and error files would write `path`.
    fn writers_of(&self, path: &Path) -> usize {
        self.exports.iter().filter(|export| export.may_write(path)).count()
            + usize::from(self.has_error_file(path))
    }

    fn has_error_file(&self, path: &Path) -> bool {
        self.error_files.iter().any(|file| is_same_file(file, path))
    }

    /// `role` says what `kept` is to the job.
    fn check_apart(&self, kept: &Path, role: &str) -> Result<()> {
        if self.writers_of(kept) > 0 { Err(overwrites(kept, role)) } else { Ok(()) }
    }

    /// `paths` are what `selection` stands for.
    pub fn check_input(&self, selection: &Selection, paths: &[PathBuf]) -> Result<()> {
        match self.paths().iter().find(|path| selection.file_list && selection.takes(path)) {
            Some(list) => Err(overwrites(list, "its file list")),
            None => paths.iter().try_for_each(|path| self.check_apart(path, "its input")),
        }
    }

    /// Against each other, the database and the script.
    pub fn check(&self, context: &Context<'_>) -> Result<()> {
        for path in self.paths() {
            if belongs_to_database(context.settings().database(), &path) {
                return Err(overwrites(&path, "part of the database"));
            }
            if self.writers_of(&path) > 1 {
                return Err(overwrites(&path, "another output of the same step"));
            }
        }
        if let Some(file) = context.settings().database().file() {
            self.check_apart(file, "the database")?;
        }
        let mut scripts = context.options.scripts.iter();
        scripts.try_for_each(|script| self.check_apart(script, "part of its script"))
    }

    /// Against the files of the steps that are done. Returns a warning for each export that would
    /// be replaced unused. Scripts that reuse a work file do that too, so it is not refused.
    pub fn check_history(&self, database: &Database, journal: &Journal) -> Result<Vec<Diagnostic>> {
        if self.exports.is_empty() && self.error_files.is_empty() {
            return Ok(Vec::new());
        }
        let mut steps = stored_steps(database, &journal.job)?;
        steps.retain(|step| step.position != journal.position);
        let (mut unused, mut error_files) = (Vec::<(&Path, &str)>::new(), Vec::<&Path>::new());
        for step in &steps {
            let name = &step.state.name;
            for (path, length) in &step.state.error_file_lengths {
                if *length > 0 && self.exports.iter().any(|export| export.may_write(path.as_ref()))
                {
                    return Err(overwrites(
                        path.as_ref(),
                        &format!("where step `{name}` put bad records"),
                    ));
                }
                error_files.push(path.as_ref());
            }
            let inputs = files::list(database, &journal.job, step.position)?;
            let inputs = inputs.iter().map(|input| Path::new(&input.path));
            let written = step.state.written_files.iter().map(Path::new);
            for path in inputs.clone().chain(written.clone()) {
                if self.has_error_file(path) && !error_files.iter().any(|it| is_same_file(it, path))
                {
                    return Err(overwrites(path, &format!("a file of step `{name}`")));
                }
            }
            // A command may have done anything with it.
            unused.retain(|(path, _)| {
                step.state.groups.is_empty()
                    && !inputs.clone().any(|input| is_same_file(input, path))
            });
            unused.extend(written.map(|path| (path, name.as_str())));
        }
        unused.retain(|(path, _)| {
            path.exists()
                && self.exports.iter().any(|export| !export.append && export.may_write(path))
        });
        let warning = |(path, step): (&Path, &str)| {
            let message = format!(
                "this step replaces {}, which step `{step}` wrote and nothing has read",
                path.display()
            );
            Diagnostic::warning(&REPLACED_EXPORT, message)
                .help("write to another name, or set OpenMode = 'WriteAppend'")
        };
        Ok(unused.into_iter().map(warning).collect())
    }
}

fn overwrites(path: &Path, role: &str) -> Diagnostic {
    let message = format!("the job would overwrite {}, which is {role}", path.display());
    Diagnostic::error(&OVERWRITES_INPUT, message)
        .help("write to another name, or to a folder that the reader does not look in")
}
