//! One night of a test: its setup, its given rows, its commands, and the checks of what they leave.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::{env, fs, io};

use indexmap::IndexMap;

use super::case::{Expectation, Night, Surroundings};
use super::codes::cannot;
use super::compare::{self, file_difference};
use super::fixture::Fixture;
use super::shell::Shell;
use super::tables::{self, Contents};
use super::{Ending, Problem, ROOT_MARK, Runner, Test, TestResult, update};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Session;
use crate::environment::{Environment, Sandbox};
use crate::record::without_dots;

/// The folders of one run of a test.
pub(super) struct Place {
    pub sandbox: Sandbox,
    /// The copy of the test's root.
    pub root: PathBuf,
    /// The test's own folder in that.
    pub working: PathBuf,
    /// The commands' HOME and TMPDIR.
    pub home: PathBuf,
}

impl Place {
    pub fn new(test: &Test, folder: PathBuf) -> Self {
        let targets = test.nights.iter().flat_map(|night| night.surroundings.map.values());
        let opened = targets.filter(|to| to.is_absolute()).cloned().collect();
        let (root, home) = (folder.join("root"), folder.join("home"));
        let working = without_dots(&root.join(&test.folder));
        Self { sandbox: Sandbox { folder, opened }, root, working, home }
    }
}

pub(super) struct Stage<'a> {
    pub runner: &'a Runner<'a>,
    pub test: &'a Test,
    pub place: &'a Place,
    pub shell: &'a Shell,
    /// Set when the test's time is up.
    pub stopped: &'a Arc<AtomicBool>,
}

/// What a check found wrong, and the content that would mend its fixture.
type Mismatch = (Problem, Option<Vec<u8>>);

impl Stage<'_> {
    /// `number` counts from 1.
    pub fn play(&self, night: &Night, number: usize, outcome: &mut TestResult) {
        if let Err(problem) = self.take_turns(night, number, outcome) {
            outcome.problems.push(*problem);
        }
    }

    fn take_turns(
        &self,
        night: &Night,
        number: usize,
        outcome: &mut TestResult,
    ) -> Result<(), Box<Problem>> {
        let failed = |diagnostic| Box::new(Problem::Error(diagnostic));
        outcome.transcripts.clear();
        let variables = self.variables(&night.surroundings).map_err(failed)?;
        let environment = self.environment(&variables).map_err(failed)?;
        let run = |part: &str, commands: &[String], last_status: u8, outcome: &mut TestResult| {
            for (place, command) in (1..).zip(commands) {
                let log =
                    self.place.sandbox.folder.join(format!("night{number}-{part}{place}.log"));
                let transcript = (self.shell.run(command, &self.place.working, &variables, &log))
                    .map_err(|error| failed(cannot("run a command", &error)))?;
                let status = if place == commands.len() { last_status } else { 0 };
                if transcript.ending != Ending::Status(status.into()) {
                    outcome.transcripts = vec![transcript];
                    return Err(Box::new(Problem::Status(status)));
                }
                outcome.transcripts.push(transcript);
            }
            Ok(())
        };

        run("setup", &night.setup, 0, outcome)?;
        outcome.transcripts.clear();
        if !night.given.is_empty() {
            outcome.fixtures.extend(night.given.iter().map(|(_, path)| (path.clone(), None)));
            let add = |session: &mut Session| {
                night.given.iter().try_for_each(|(name, path)| {
                    tables::add_rows(session, name, &Fixture::read(path, &self.place.root)?)
                })
            };
            Session::with(environment.clone(), add).map_err(failed)?;
        }
        run("run", &night.run, night.status.unwrap_or(0), outcome)?;

        let mut mismatches = Vec::new();
        if !night.tables.is_empty() {
            let check = |session: &mut Session| -> Result<Vec<_>> {
                night.tables.iter().map(|table| self.check_table(session, table)).collect()
            };
            mismatches = Session::with(environment.clone(), check).map_err(failed)?;
        }
        for file in &night.files {
            mismatches.push(self.check_file(&environment, file).map_err(failed)?);
        }
        for (expectation, mismatch) in night.tables.iter().chain(&night.files).zip(mismatches) {
            match (expectation.fixture.clone(), mismatch) {
                (Some(path), Some((_, Some(content)))) if self.runner.update => {
                    outcome.fixtures.push((path, Some(content)));
                }
                (_, Some((problem, _))) => outcome.problems.push(problem),
                (path, None) => outcome.fixtures.extend(path.map(|path| (path, None))),
            }
        }
        Ok(())
    }

    fn check_table(&self, session: &mut Session, wanted: &Expectation) -> Result<Option<Mismatch>> {
        let (kind, name, root) = ("table", wanted.name.clone(), &self.place.root);
        let contents = tables::contents(session, &name)?;
        let Some(path) = &wanted.fixture else {
            return Ok(contents.map(|_| (Problem::Present { kind, name }, None)));
        };
        let read = Fixture::read(path, root);
        let heading = Fixture::heading(path);
        let Some(contents) = contents else {
            // A load drops the error tables that stay empty.
            let is_error_table = tables::is_named_as_error_table(&name);
            if read.is_ok_and(|it| it.is_empty() && (is_error_table || heading.is_empty())) {
                return Ok(None);
            }
            let content = is_error_table.then(|| update::csv(&heading, &Contents::default(), root));
            return Ok(Some((Problem::Absent { kind, name }, content)));
        };
        let contents = match contents.narrowed(&heading, path) {
            Ok(contents) => contents,
            Err(mistake) => return Ok(Some((mistake.into(), None))),
        };
        let problem = match read.and_then(|fixture| fixture.expected_rows(&contents.columns)) {
            Ok(expected) => match compare::tables(expected, &contents, root) {
                Some(difference) => Problem::Table { name, fixture: path.clone(), difference },
                None => return Ok(None),
            },
            Err(mistake) => mistake.into(),
        };
        let names = contents.columns.iter().map(|column| column.name.clone());
        let heading = if heading.is_empty() { names.collect() } else { heading };
        Ok(Some((problem, self.runner.update.then(|| update::csv(&heading, &contents, root)))))
    }

    fn check_file(
        &self,
        environment: &Environment,
        wanted: &Expectation,
    ) -> Result<Option<Mismatch>> {
        let (kind, name) = ("file", wanted.name.clone());
        let path = environment.settings.map.resolve_from(&self.place.working, name.as_ref());
        let Some(fixture) = wanted.fixture.clone() else {
            return Ok(path.exists().then_some((Problem::Present { kind, name }, None)));
        };
        // Opening a pipe could wait for ever.
        if !path.is_file() {
            return Ok(Some((Problem::Absent { kind, name }, None)));
        }
        let unreadable =
            |path: &Path, error| cannot(format_args!("read {}", path.display()), &error);
        let found = match String::from_utf8(fs::read(&path).map_err(|it| unreadable(&path, it))?) {
            Ok(text) => text.replace(&*self.place.root.to_string_lossy(), ROOT_MARK).into_bytes(),
            Err(other) => other.into_bytes(),
        };
        let problem = match fs::read(&fixture) {
            Ok(expected) if expected == found => return Ok(None),
            Ok(expected) => {
                Problem::File { name, fixture, difference: file_difference(&expected, &found) }
            }
            Err(error) => unreadable(&fixture, error).into(),
        };
        Ok(Some((problem, Some(found))))
    }

    /// The process's own, without those of Pintail, and then the test's.
    fn variables(&self, around: &Surroundings) -> Result<Vec<(OsString, OsString)>> {
        let Place { sandbox, root, working, home } = self.place;
        let is_foreign = |name: &OsStr| !name.as_encoded_bytes().starts_with(b"PINTAIL_");
        let mut all: IndexMap<_, _> = env::vars_os().filter(|(name, _)| is_foreign(name)).collect();
        let mut set = |name: &str, value: OsString| _ = all.insert(name.into(), value);
        let filled = |text: &str| text.replace(ROOT_MARK, &root.to_string_lossy());
        ["HOME", "TMPDIR"].into_iter().for_each(|name| set(name, home.into()));
        set("PWD", working.into());
        set("PINTAIL_DRY_RUN", "false".into());
        for (name, value) in around.env.iter().chain(&around.settings) {
            set(name, filled(value).into());
        }
        if !around.job_variables.is_empty() {
            let each = around.job_variables.iter().map(|(name, it)| format!("{name} = {it}"));
            set("PINTAIL_JOB_VARIABLES", filled(&each.collect::<Vec<_>>().join(",\n")).into());
        }
        // A path into the user's root means the same place in the copy.
        let own = self.test.root.to_str().filter(|own| !own.contains([';', '=']));
        let stated = around.map.iter().map(|(from, to)| (&**from, without_dots(&working.join(to))));
        let rules = own.map(|own| (own, root.clone())).into_iter().chain(stated);
        let rules: Vec<_> = rules.map(|(from, to)| format!("{from}={}", to.display())).collect();
        set("PINTAIL_MAP", rules.join(";").into());
        set("PINTAIL_DB", sandbox.database().into());
        let no_list =
            || cannot("use a folder with `:` in its name", &io::ErrorKind::InvalidInput.into());
        set(Sandbox::VARIABLE, sandbox.value().ok_or_else(no_list)?);

        let rest = all.get(OsStr::new("PATH")).cloned().unwrap_or_else(|| "/usr/bin:/bin".into());
        let folders = std::iter::once(self.runner.shims.to_owned()).chain(env::split_paths(&rest));
        all.insert("PATH".into(), env::join_paths(folders).map_err(Diagnostic::internal)?);
        Ok(all.into_iter().collect())
    }

    /// What the commands will make of their variables, for Pintail's own look at the database.
    fn environment(&self, variables: &[(OsString, OsString)]) -> Result<Environment> {
        let variable =
            |wanted: &str| Some(variables.iter().find(|(name, _)| name == wanted)?.1.clone());
        let mut environment = Environment::of(&self.place.working, variable, &[])?;
        environment.cancel = Arc::clone(self.stopped);
        let settings = &mut environment.settings;
        (settings.threads, settings.dry_run, settings.as_teradata) = (Some(1), false, false);
        Ok(environment)
    }
}
