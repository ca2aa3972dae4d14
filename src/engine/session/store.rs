//! Where a session's tables are, and its connection to them.

use std::rc::Rc;

use crate::diagnostic::{Diagnostic, Result};
use crate::environment::{Environment, Location};
use crate::storage::lake::LakeOptions;
use crate::storage::{Database, OpenOptions, ThrowawayCopy, spill_folder};

/// What a session may do to its database.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Shares the file with other readers, and never creates it.
    Read,
    /// Keeps every other process out.
    Write,
}

/// Opens the database when it is first needed.
pub(super) struct Store {
    location: Location,
    pub options: OpenOptions,
    is_dry: bool,
    connection: Option<(Rc<Database>, Access)>,
    /// What a dry run changes, or what a query reads in place of a missing file.
    copy: Option<ThrowawayCopy>,
}

impl Store {
    pub fn new(environment: &Environment) -> Self {
        let settings = &environment.settings;
        let options = OpenOptions {
            read_only: false,
            wait: settings.wait,
            threads: settings.threads,
            // The rest of the limit is for the records in hand, which DuckDB does not count.
            memory_limit: settings.memory_limit.map(|bytes| bytes / 5 * 3),
            cancel: environment.cancel.clone(),
            fixed_clock: (settings.now.is_some())
                .then(|| (environment.clock(), environment.random.clone())),
            lake: LakeOptions::of(environment),
        };
        let location = settings.database().clone();
        Self { location, options, is_dry: settings.dry_run, connection: None, copy: None }
    }

    pub fn exists(&self) -> bool {
        !self.location.is_missing()
    }

    pub fn connection(&self) -> Option<(&Database, Access)> {
        self.connection.as_ref().map(|(database, access)| (&**database, *access))
    }

    /// Opens it again if it is open with less access.
    pub fn open(&mut self, access: Access, mut on_wait: impl FnMut(&str)) -> Result<Rc<Database>> {
        if let Some((database, _)) = self.connection.as_ref().filter(|(_, has)| *has >= access) {
            return Ok(Rc::clone(database));
        }
        self.close();
        let location = match access {
            Access::Write => self.written(&mut on_wait)?,
            Access::Read if self.exists() && self.copy.is_none() => self.location.clone(),
            Access::Read => self.copied(&mut on_wait)?,
        };
        let read_only = access == Access::Read && self.copy.is_none();
        let options = OpenOptions { read_only, ..self.options.clone() };
        let database = Rc::new(Database::open(&location, &options, on_wait)?);
        self.connection = Some((Rc::clone(&database), access));
        Ok(database)
    }

    pub fn open_at_once(&mut self) -> Result<Rc<Database>> {
        let wait = std::mem::take(&mut self.options.wait);
        let opened = self.open(Access::Write, |_| {});
        self.options.wait = wait;
        opened
    }

    /// Lets other processes have the database, once every connection to it is dropped.
    pub fn close(&mut self) {
        self.connection = None;
        self.copy.take_if(|_| !self.is_dry);
    }

    /// Leaves DuckDB open for good, if it has only read a file and has no spill to clear away.
    pub fn abandon(&self) {
        if let (Some((database, Access::Read)), None) = (&self.connection, &self.copy)
            && self.location.file().is_some_and(|file| !spill_folder(file).exists())
        {
            std::mem::forget(Rc::clone(database));
        }
    }

    /// Where changes go.
    pub fn written(&mut self, on_wait: impl FnMut(&str)) -> Result<Location> {
        // A lake makes its own copy when it is opened.
        let is_copied = self.is_dry && self.location.file().is_some();
        if is_copied { self.copied(on_wait) } else { Ok(self.location.clone()) }
    }

    fn copied(&mut self, on_wait: impl FnMut(&str)) -> Result<Location> {
        if let Some(copy) = &self.copy {
            return Ok(copy.path().into());
        }
        self.close();
        let Some(file) = self.location.file() else {
            return Err(Diagnostic::internal("a lake has no file to copy"));
        };
        Ok(self.copy.insert(ThrowawayCopy::of(file, &self.options, on_wait)?).path().into())
    }
}
