//! What earlier runs have left in a database, for the commands that show and clear it.

use std::rc::Rc;
use std::time::Duration;

use super::{Access, Originals, Rejects, Session, UnfinishedJob, knobs, unfinished_jobs};
use crate::diagnostic::Result;
use crate::storage::state::paused::{self, PausedLoad};
use crate::storage::{Database, state};

/// Keeps the database open for as long as it lives.
pub struct SavedState(Rc<Database>);

impl Session {
    /// None if there is no database. Only with `Access::Write` can anything be cleared.
    pub fn saved_state(
        &mut self,
        access: Access,
        on_wait: impl FnMut(&str),
    ) -> Result<Option<SavedState>> {
        Ok(self.open_existing(access, on_wait)?.map(SavedState))
    }
}

impl SavedState {
    /// The jobs that have started and not ended, by name.
    pub fn unfinished_jobs(&self) -> Result<Vec<UnfinishedJob>> {
        unfinished_jobs(&self.0)
    }

    /// Removes from a lake's state what is out of date, and the history that is older than `days`.
    /// It disturbs no running job.
    pub fn tidy(&self, days: u32) -> Result<()> {
        let later = Duration::from_secs(knobs::days_later() as u64 * 24 * 60 * 60);
        // A restart takes the mark away before it has ended.
        let is_unsettled =
            |job: &str| Ok(self.0.is_job_marked(job)? || self.0.is_job_running(job)?);
        state::tidy(&self.0, days, later, is_unsettled)
    }

    /// The loads whose records wait for a later job.
    pub fn paused_loads(&self) -> Result<Vec<PausedLoad>> {
        paused::list(&self.0)
    }

    /// Those in error tables now, or with `history` those whose table is gone.
    pub fn rejects(&self, history: bool) -> Result<Rejects<'_>> {
        Rejects::all(&self.0, history)
    }

    /// Those that a replay has dealt with.
    pub fn replayed_rejects(&self) -> Result<Rejects<'_>> {
        Rejects::replayed(&self.0)
    }

    /// The originals of altered values.
    pub fn originals(&self) -> Result<Originals<'_>> {
        Originals::all(&self.0)
    }
}
