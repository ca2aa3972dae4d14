//! From a script's text to a job that may run.

use std::path::Path;

use super::repair::Provenance;
use super::unfinished::{new_job_number, restarted_job_number};
use super::utility::earlier_start;
use super::{Access, IgnoreRows, Options, Session};
use crate::diagnostic::{Result, SourceId, SourceMap};
use crate::language::tdload::Target;
use crate::language::{self, Compiled, Language, Variables, parse_sql};
use crate::sql::catalog::TableName;
use crate::storage::tables::LiveCatalog;

/// A script of any language, and what is given to it from outside.
#[derive(Debug)]
pub struct Script {
    pub(crate) source: SourceId,
    pub(crate) language: &'static Language,
    /// In rising precedence.
    pub variables: Vec<Variables>,
    /// The name by which a restart knows the job, in place of the script's own.
    pub job_name: Option<String>,
}

impl Script {
    /// Adds a file to `sources`. Its content tells its language.
    pub fn read(sources: &mut SourceMap, path: &Path) -> Result<Self> {
        let source = language::read(sources, path)?;
        Ok(Self::of(Language::of(sources.text(source)), source))
    }

    /// Like `read`, for a text that diagnostics will call `name`.
    pub fn text(sources: &mut SourceMap, name: &str, text: String) -> Self {
        Self::of(Language::of(&text), sources.add(name, text))
    }

    /// Adds job variables, written as for `-u`. They beat earlier ones.
    pub fn variables(mut self, assignments: &str) -> Self {
        self.variables.push(Variables::argument(assignments));
        self
    }

    /// For a text in `sources` whose language is known.
    pub fn of(language: &'static Language, source: SourceId) -> Self {
        Self { source, language, variables: Vec::new(), job_name: None }
    }
}

impl Session {
    /// Finds every mistake that needs no table, and changes nothing in the database.
    ///
    /// Sets `options.scripts`, and `options.job_number`: that of the unfinished run, if there is
    /// one. `on_wait` is told who holds the database, if it is needed for that and anybody does.
    pub fn compile(
        &mut self,
        sources: &mut SourceMap,
        script: Script,
        options: &mut Options,
        mut on_wait: impl FnMut(&str),
    ) -> Result<Compiled> {
        let Script { source, language, variables, job_name } = script;
        let mut given = language::Options {
            variables,
            job_name,
            job_number: new_job_number(self.environment()),
            settings: self.settings().clone(),
            ..language::Options::default()
        };
        let compile = |sources: &mut SourceMap, given: &language::Options| {
            let mut compiled = (language.compile)(sources, source, given);
            if compiled.runnable().is_ok() {
                compiled.diagnostics.extend(compiled.job.narrow_to_shard(&given.settings));
            }
            compiled
        };
        let mut compiled = compile(sources, &given);
        self.tracker.name(self.environment(), &compiled.job.name, Some(sources.name(source)));
        // A restart of a utility's script sees the date and the time of the first run.
        if let Ok(job) = compiled.runnable()
            && job.resumption.is_some()
            && !options.fresh
            && (sources.mentions("&SYS")
                || !sources.mentions("ERRORTABLE") && sources.mentions("BEGIN LOAD "))
            && let Some(database) = self.open_existing(Access::Read, &mut on_wait)?
            && let Some(started) = earlier_start(&database, job)?
        {
            given.settings.now = Some(started);
            compiled = compile(sources, &given);
        }
        // The job's name is known only now, and the number has already gone into its text.
        if compiled.runnable().is_ok_and(|job| job.restarts)
            && !options.fresh
            && sources.mentions("JOBID")
            && let Some(number) = restarted_job_number(self, &compiled.job.name, on_wait)?
        {
            given.job_number = number;
            compiled = compile(sources, &given);
        }
        options.job_number = given.job_number;
        options.scripts = sources.names().map(Into::into).collect();
        given.settings.now.get_or_insert_with(|| self.environment().now());
        options.provenance = Some(Provenance { source, language, given });
        Ok(compiled)
    }

    /// What tdload chooses its operator by. None if there is no such table.
    pub fn tdload_target(
        &mut self,
        name: &TableName,
        on_wait: impl FnMut(&str),
    ) -> Result<Option<Target>> {
        let Some(database) = self.open_existing(Access::Read, on_wait)? else { return Ok(None) };
        Target::find(&LiveCatalog::new(&database), name, || {
            let query = format!("SELECT TOP 1 1 FROM {}", name.quoted());
            let query = parse_sql(&mut SourceMap::default(), &query)?;
            Ok(self.request(&query, &[], &mut IgnoreRows)?.iter().all(|done| done.count == 0))
        })
    }
}
