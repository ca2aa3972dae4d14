//! What every step of a running job shares.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use super::client::Client;
use super::creations::Creations;
use super::{Access, Event, Listener, Options, Session};
use crate::diagnostic::{Result, SourceMap};
use crate::environment::Settings;
use crate::plan::{Facts, Job, Severities};
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast::Statement;
use crate::storage::lake::{Held, Need};
use crate::storage::{self, Database};

const SIGNAL_POLL: Duration = Duration::from_millis(20);

pub(super) struct Context<'a> {
    pub session: &'a mut Session,
    pub options: &'a Options,
    /// The tables that this run has loaded.
    pub targets: Vec<TableName>,
    /// The files that the steps of a dry run would have written so far.
    pub unwritten: Vec<PathBuf>,
    /// Whether the job keeps its progress in the database.
    pub restarts: bool,
    /// The name of the job.
    pub job: String,
    /// The name of the script whose unfinished run has the job's name.
    pub earlier_script: Option<String>,
    /// Of the transfer under way, for the rejects that it keeps.
    pub step_id: Option<i64>,
    /// On a lake, what later steps add to a transaction that this one begins.
    pub following: Vec<Statement>,
    pub client: Client,
    pub creations: Creations,
    pub facts: Facts,
    pub severities: Severities,
    /// Whether the job stopped at something that Pintail does not run, rather than at a failure.
    pub refused: bool,
    pub sources: &'a mut SourceMap,
    pub listener: &'a mut dyn Listener,
}

impl<'a> Context<'a> {
    pub fn new(
        session: &'a mut Session,
        job: &Job,
        sources: &'a mut SourceMap,
        options: &'a Options,
        listener: &'a mut dyn Listener,
    ) -> Self {
        Self {
            session,
            options,
            targets: Vec::new(),
            unwritten: Vec::new(),
            restarts: job.restarts,
            job: job.name.clone(),
            earlier_script: None,
            step_id: None,
            following: Vec::new(),
            client: Client::new(job.lays_out_results),
            creations: Creations::default(),
            facts: Facts::default(),
            severities: job.severities.clone(),
            refused: false,
            sources,
            listener,
        }
    }

    pub fn settings(&self) -> &Settings {
        self.session.settings()
    }

    /// Opens the database unless it is open, and waits for it if need be.
    pub fn database(&mut self) -> Result<Rc<Database>> {
        self.session.open(Access::Write, |holder| {
            self.listener.event(self.sources, Event::Waiting { holder })
        })
    }

    /// Waits for the locks that `plan` names, as [`Session::hold`] does.
    pub fn hold<T>(
        &mut self,
        mut plan: impl FnMut(&Session, &Database) -> Result<(T, Vec<Need>)>,
    ) -> Result<(T, Held)> {
        let database = self.database()?;
        let on_wait = |wait: &_| self.listener.event(self.sources, Event::WaitingForLock(wait));
        self.session.hold(&database, on_wait, || plan(self.session, &database))
    }

    pub fn hold_all(&mut self, needs: &[Need]) -> Result<Held> {
        Ok(self.hold(|_, _| Ok(((), needs.to_vec())))?.1)
    }

    /// Lets other processes have the database, once every connection to it is dropped.
    pub fn release_database(&mut self) {
        self.session.release();
    }

    pub fn tell(&mut self, event: Event<'_>) {
        self.listener.event(self.sources, event);
    }

    pub fn threads(&self) -> usize {
        if self.session.environment().repeats_random() {
            return 1;
        }
        self.settings()
            .threads
            .unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
    }

    /// Set by the first signal.
    pub fn cancel(&self) -> &Arc<AtomicBool> {
        &self.session.environment().cancel
    }

    pub fn check_signal(&self) -> Result<()> {
        if self.cancel().load(Ordering::Relaxed) { Err(storage::interrupted()) } else { Ok(()) }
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
