//! The files that .RUN and .COMPILE read.

use std::path::{Path, PathBuf};

use super::codes::BAD_COMMAND;
use super::command::RunFile;
use super::compile::Compiler;
use super::link::Mark;
use crate::diagnostic::Diagnostic;
use crate::language::{Mode, read};
use crate::plan::Work;

/// How many files may be open through .RUN FILE.
const DEEPEST: usize = 20;
/// How many files are read before they are reached. Files that run each other multiply quickly.
const MOST_READ_AHEAD: usize = 1000;

impl Compiler<'_> {
    /// A file that will be as it is now is compiled in place. Any other waits until it is reached.
    pub(super) fn run(&mut self, file: RunFile) {
        let path = self.locate(&file);
        let is_open = self.behind.open.iter().any(|it| Path::new(self.sources.name(*it)) == path);
        let is_settled = self.mode == Mode::Lint || !self.may_have_written;
        // Reading a pipe would take its text from whatever is meant to have it.
        if is_settled && path.is_file() && !is_open && self.read_ahead < MOST_READ_AHEAD {
            self.read_ahead += 1;
            if !file.is_procedure {
                self.add(Work::Nothing);
            }
            return self.include(&file);
        }
        if self.mode == Mode::Lint {
            if !path.exists() && !self.may_have_written {
                let absent = read(self.sources, &path).err();
                let absent = absent.map(|it| self.mode.absent(it.label(file.span, "named here")));
                self.warnings.extend(absent);
            }
            return self.add_unknown();
        }
        let position = self.add(Work::Nothing);
        self.add(Work::Unknown);
        self.marks.push((position, Mark::Run(file, Box::new(self.behind.clone()))));
        (self.may_have_written, self.behind.has_ended) = (true, false);
    }

    fn locate(&self, file: &RunFile) -> PathBuf {
        let mapped = self.settings.map.resolve(&file.path);
        self.mode.locate(self.sources.name(file.span.source), mapped)
    }

    pub(super) fn include(&mut self, file: &RunFile) {
        if self.behind.open.len() >= DEEPEST {
            let message = format!(".RUN FILE is nested more than {DEEPEST} deep");
            return self.refuse(
                Diagnostic::error(&BAD_COMMAND, message)
                    .label(file.span, "here")
                    .help("look for a file that runs itself"),
            );
        }
        let path = self.locate(file);
        match read(self.sources, &path) {
            Ok(source) if file.is_procedure => self.procedure(source),
            Ok(source) => self.file(source, file.skipped_lines),
            Err(error) if self.settings.dry_run && self.behind.may_lack_files => {
                let warning = Diagnostic::warning(error.code, error.message)
                    .label(file.span, "passed over")
                    .help("a dry run writes no file and starts no command that might make it");
                self.warnings.push(warning);
            }
            Err(error) => self
                .refuse(Diagnostic { code: &BAD_COMMAND, ..error.label(file.span, "named here") }),
        }
    }
}
