//! What every step of a running job shares.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use super::{Event, Options};
use crate::diagnostic::Result;
use crate::sql::catalog::TableName;
use crate::storage::{self, Database, OpenOptions};

const SIGNAL_POLL: Duration = Duration::from_millis(20);

pub(super) struct Context<'a> {
    pub options: &'a Options,
    /// The tables that this run has loaded.
    pub targets: Vec<TableName>,
    /// The files that the steps of a dry run would have written so far.
    pub unwritten: Vec<PathBuf>,
    /// The database that is changed, which in a dry run is a copy.
    path: PathBuf,
    database: Option<Rc<Database>>,
    listener: &'a mut dyn FnMut(Event<'_>),
}

impl<'a> Context<'a> {
    pub fn new(
        options: &'a Options,
        path: PathBuf,
        listener: &'a mut dyn FnMut(Event<'_>),
    ) -> Self {
        Self { options, targets: Vec::new(), unwritten: Vec::new(), path, database: None, listener }
    }

    /// Opens the database unless it is open, and waits for it if need be.
    pub fn database(&mut self) -> Result<Rc<Database>> {
        if let Some(database) = &self.database {
            return Ok(Rc::clone(database));
        }
        // The rest of the limit is for the records of a batch, which DuckDB does not count.
        let memory_limit = self.options.open.memory_limit.map(|bytes| bytes / 5 * 3);
        let open = OpenOptions { memory_limit, ..self.options.open.clone() };
        let database =
            Database::open(&self.path, &open, |holder| (self.listener)(Event::Waiting { holder }))?;
        Ok(Rc::clone(self.database.insert(Rc::new(database))))
    }

    /// Lets other processes have the database, once every connection to it is dropped.
    pub fn release_database(&mut self) {
        self.database = None;
    }

    pub fn tell(&mut self, event: Event<'_>) {
        (self.listener)(event);
    }

    pub fn threads(&self) -> usize {
        self.options
            .open
            .threads
            .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
    }

    pub fn check_signal(&self) -> Result<()> {
        if self.options.open.cancel.load(Ordering::Relaxed) {
            Err(storage::interrupted())
        } else {
            Ok(())
        }
    }

    /// Fails as soon as a signal comes.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        let began = Instant::now();
        while let Some(left) = duration.checked_sub(began.elapsed()) {
            self.check_signal()?;
            thread::sleep(left.min(SIGNAL_POLL));
        }
        Ok(())
    }
}
