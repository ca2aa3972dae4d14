//! The file that `--report` names.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::arguments::waiting;
use super::failure::{CommandResult, Failure};
use super::output::{self, cannot_write, in_use, protect};
use pintail::files::{folder_of, resolved};
use pintail::{Compiled, Options, Report, Script, Session, Settings, SourceMap, Status, lint};

/// Does nothing unless the settings name a file.
pub struct ReportFile {
    path: Option<PathBuf>,
    dry_run: bool,
}

impl ReportFile {
    /// Finds out before the job has changed anything that its report would be lost, or would
    /// replace the database or one of `inputs`.
    pub fn new(
        settings: &Settings,
        inputs: impl IntoIterator<Item = PathBuf>,
    ) -> CommandResult<Self> {
        let file = Self { path: settings.report.clone(), dry_run: settings.dry_run };
        if let Some(path) = &file.path {
            let inputs: Vec<PathBuf> = inputs.into_iter().collect();
            protect(inputs.iter().map(Path::new), settings.database(), path)?;
            probe(path).map_err(|error| Failure::mistake(cannot_write(path.display(), &error)))?;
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
    ) -> CommandResult<Compiled> {
        let mut compiled = session.compile(sources, script, options, waiting)?;
        if let Some(path) = &self.path {
            let settings = session.settings();
            protect(options.scripts.iter().map(Path::new), settings.database(), path)?;
            if compiled.job.uses(path, &settings.map) {
                return Err(in_use(path));
            }
        }
        lint::before_run(sources, &mut compiled, session.environment());
        session.note_warnings(sources, &compiled.diagnostics);
        Ok(compiled)
    }

    /// Like `write`, for a job that restarts. If its results are lost, the command fails and is
    /// likely to be run again, and so the job stays unfinished.
    pub fn deliver(&self, session: &mut Session, report: &Report) -> CommandResult<u8> {
        let delivered = self.write(report).and_then(|status| output::finish().map(|()| status));
        delivered.inspect_err(|_| session.leave_unfinished())
    }

    /// Gives the exit status.
    pub fn write(&self, report: &Report) -> CommandResult<u8> {
        if let Some(path) = &self.path {
            let json = serde_json::to_string_pretty(report).map_err(io::Error::from);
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

/// Whether the file can be written. It leaves no empty one, which a job could take for its input.
fn probe(path: &Path) -> io::Result<()> {
    match path.metadata() {
        // Closing a pipe would tell its reader that nothing comes.
        Ok(found) if !found.is_file() && !found.is_dir() => Ok(()),
        Ok(_) => File::options().append(true).open(path).map(drop),
        Err(_) => tempfile::tempfile_in(folder_of(&resolved(path))).map(drop),
    }
}
