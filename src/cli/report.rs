//! The file that `--report` names.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::arguments::waiting;
use super::failure::{Failure, Outcome};
use super::output::{cannot_write, protect};
use crate::tools::lint;
use crate::{Compiled, Options, Report, Script, Session, Settings, SourceMap, Status};

/// Does nothing unless the settings name a file.
pub struct ReportFile {
    path: Option<PathBuf>,
    dry_run: bool,
}

impl ReportFile {
    /// Finds out before the job has changed anything that its report would be lost, or would
    /// replace the database or one of `inputs`.
    pub fn new(settings: &Settings, inputs: impl IntoIterator<Item = PathBuf>) -> Outcome<Self> {
        let file = Self { path: settings.report.clone(), dry_run: settings.dry_run };
        file.keep_apart(inputs.into_iter().chain([settings.database().into()]))?;
        if let Some(path) = &file.path {
            let opened = File::options().append(true).create(true).open(path);
            opened.map_err(|error| Failure::mistake(cannot_write(path.display(), &error)))?;
        }
        Ok(file)
    }

    /// Compiles a script, and refuses to replace a file that its job uses.
    pub fn compile(
        &self,
        session: &mut Session,
        sources: &mut SourceMap,
        script: Script,
        options: &mut Options,
    ) -> Outcome<Compiled> {
        let mut compiled = session.compile(sources, script, options, waiting)?;
        let files = compiled.job.files().map(|path| session.settings().map.resolve(path));
        self.keep_apart(files.chain(options.scripts.iter().cloned()))?;
        compiled.diagnostics.extend(lint::misspelt_variables(sources, &compiled));
        Ok(compiled)
    }

    /// Refuses to replace one of `files`.
    fn keep_apart(&self, files: impl IntoIterator<Item = PathBuf>) -> Outcome<()> {
        let Some(path) = &self.path else { return Ok(()) };
        let files: Vec<PathBuf> = files.into_iter().collect();
        protect(files.iter().map(Path::new), path)
    }

    /// Gives the exit status.
    pub fn write(&self, report: &Report) -> Outcome<u8> {
        if let Some(path) = &self.path {
            let json = serde_json::to_string_pretty(report).map_err(std::io::Error::from);
            json.and_then(|json| fs::write(path, json + "\n"))
                .map_err(|error| cannot_write(path.display(), &error))?;
        }
        Ok(report.return_code as u8)
    }

    /// The report of a job that did not start.
    pub fn refusal(&self, job: &str, status: Status, failure: &str) -> Report {
        let (job, failure) = (job.to_owned(), Some(failure.to_owned()));
        Report {
            job,
            status,
            return_code: status as i64,
            failure,
            dry_run: self.dry_run,
            ..Report::default()
        }
    }
}
