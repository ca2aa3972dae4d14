//! Where a session's tables are, and its connection to them.

use std::path::PathBuf;
use std::rc::Rc;

use crate::diagnostic::Result;
use crate::environment::Environment;
use crate::storage::{Database, OpenOptions, ThrowawayCopy};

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
    file: PathBuf,
    options: OpenOptions,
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
        };
        let file = settings.database().to_owned();
        Self { file, options, is_dry: settings.dry_run, connection: None, copy: None }
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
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
        let path = match access {
            Access::Write => self.written_path(&mut on_wait)?,
            Access::Read if self.exists() && self.copy.is_none() => self.file.clone(),
            Access::Read => self.copy_path(&mut on_wait)?,
        };
        let read_only = access == Access::Read && self.copy.is_none();
        let options = OpenOptions { read_only, ..self.options.clone() };
        let database = Rc::new(Database::open(&path, &options, on_wait)?);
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

    /// The file that changes go to.
    pub fn written_path(&mut self, on_wait: impl FnMut(&str)) -> Result<PathBuf> {
        if self.is_dry { self.copy_path(on_wait) } else { Ok(self.file.clone()) }
    }

    fn copy_path(&mut self, on_wait: impl FnMut(&str)) -> Result<PathBuf> {
        if let Some(copy) = &self.copy {
            return Ok(copy.path());
        }
        self.close();
        Ok(self.copy.insert(ThrowawayCopy::of(&self.file, &self.options, on_wait)?).path())
    }
}
