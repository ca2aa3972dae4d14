//! Makes the writers of a table take turns. On a file all of this does nothing.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::codes::{CONFLICT, LOCKED};
use super::holder::{self, Holder, Key};
use super::need::{Need, Wait};
use super::{Lake, fence};
use crate::diagnostic::{Diagnostic, Result, number};
use crate::storage::{Database, locked};

/// How often a wait looks up for a signal. A shorter one is not told of.
const POLL: Duration = Duration::from_millis(250);

/// Locks, which are released when this is dropped.
#[derive(Default)]
#[must_use]
pub struct Held {
    holder: Option<Arc<Holder>>,
    locks: Vec<(Need, Key)>,
}

impl Database {
    /// Waits for each lock. What is read afterwards, outside an older transaction, has all that
    /// their earlier holders committed. `on_wait` is told of each that somebody else holds.
    pub fn hold(&self, needs: &[Need], mut on_wait: impl FnMut(&Wait)) -> Result<Held> {
        let Some(lake) = self.shared_lake() else { return Ok(Held::default()) };
        self.take(lake, needs, lake.wait, &mut on_wait)?.map_err(|Wait { subject, holder }| {
            Diagnostic::error(&LOCKED, format!("{subject} is held by {holder}"))
                .help("run this again once that has ended, or allow more seconds with --wait")
        })
    }

    /// Like `hold`, with another limit than `--wait`. None if one of them stays busy.
    pub fn try_hold(&self, needs: &[Need], limit: Duration) -> Result<Option<Held>> {
        let Some(lake) = self.shared_lake() else { return Ok(Some(Held::default())) };
        Ok(self.take(lake, needs, limit, &mut |_| {})?.ok())
    }

    /// Holds the locks until the open transaction ends. It fails if that has missed a change to one
    /// of their tables, which cannot happen to those that were held before it began.
    pub fn lock(&self, needs: &[Need]) -> Result<()> {
        if self.shared_lake().is_none() {
            return Ok(());
        }
        let (snapshot, new) = {
            let transaction = self.lake_transaction.borrow();
            let is_new = |need: &&Need| !need.is_private() && !transaction.checked.contains(*need);
            (transaction.snapshot, needs.iter().filter(is_new).cloned().collect::<Vec<_>>())
        };
        if new.is_empty() {
            return Ok(());
        }
        if !self.in_transaction() {
            return Err(Diagnostic::internal(format!(
                "{} is changed outside a transaction",
                new[0]
            )));
        }
        let held = self.hold(&new, |_| {})?;
        held.check_unchanged(&new, snapshot)?;
        self.lake_transaction.borrow_mut().checked.extend(new);
        self.keep(held);
        Ok(())
    }

    /// Leaves the locks to the open transaction, if there is one.
    pub fn keep(&self, held: Held) {
        if self.in_transaction() && held.holder.is_some() {
            self.lake_transaction.borrow_mut().held.push(held);
        }
    }

    fn take(
        &self,
        lake: &Lake,
        needs: &[Need],
        limit: Duration,
        on_wait: &mut dyn FnMut(&Wait),
    ) -> Result<Result<Held, Wait>> {
        let mut needs: Vec<_> = needs.iter().filter(|need| !need.is_private()).collect();
        needs.sort();
        needs.dedup_by(|later, first| later.name == first.name);
        if needs.is_empty() {
            self.catch_up(lake, fence::survey(self)?.0)?;
            return Ok(Ok(Held::default()));
        }
        let holder = self.holder(lake)?;
        let was_idle = !holder.session().holds_locks();
        let mut outcome = self.wait_for(Arc::clone(&holder), &needs, limit, on_wait);
        // A session that held nothing may have been cut long ago.
        if outcome.is_err() && was_idle && holder.session().is_spent() {
            outcome = self.wait_for(self.holder(lake)?, &needs, limit, on_wait);
        }
        let outcome = outcome?;
        if let Ok(held) = &outcome {
            self.catch_up(lake, held.since())?;
        }
        Ok(outcome)
    }

    fn wait_for(
        &self,
        holder: Arc<Holder>,
        needs: &[&Need],
        limit: Duration,
        on_wait: &mut dyn FnMut(&Wait),
    ) -> Result<Result<Held, Wait>> {
        let mut held = Held { holder: Some(Arc::clone(&holder)), locks: Vec::new() };
        let mut session = holder.session();
        session.check()?;
        // Only one who takes locks out of order can close a circle, so only that one is made to fail.
        let long_poll = if session.holds_tables() { session.deadlock_timeout + POLL } else { POLL };
        let mut lacking = Vec::new();
        for &need in needs {
            match session.share(need) {
                Some(key) => held.locks.push((need.clone(), key)),
                None => lacking.push(need),
            }
        }
        drop(session);
        let (began, mut told) = (Instant::now(), None);
        while !lacking.is_empty() {
            self.check_signal()?;
            let poll = if told.is_some() { long_poll } else { POLL };
            let patience = limit.saturating_sub(began.elapsed()).min(poll);
            let taken = holder.session().take(&lacking, patience)?;
            held.locks.extend(lacking.drain(..taken.keys.len()).cloned().zip(taken.keys));
            let Some(&busy) = lacking.first() else { break };
            if taken.is_deadlock && long_poll > POLL {
                return Err(conflict(format!(
                    "{busy} is held by {}, which waits for this transaction",
                    self.holder_of(busy)?
                )));
            }
            let wait = || {
                Ok::<_, Diagnostic>(Wait {
                    subject: busy.to_string(),
                    holder: self.holder_of(busy)?,
                })
            };
            if began.elapsed() >= limit {
                return wait().map(Err);
            }
            if told.replace(busy) != Some(busy) {
                on_wait(&wait()?);
            }
        }
        Ok(Ok(held))
    }

    /// The process's session, which is made if it has none that can be used.
    pub(super) fn holder(&self, lake: &Lake) -> Result<Arc<Holder>> {
        let holder = match lake.holder() {
            Some(holder) => holder,
            None => Arc::new(Holder::connect(self, &lake.process)?),
        };
        *locked(&lake.holder) = Arc::downgrade(&holder);
        self.lake_transaction.borrow_mut().holder = Some(Arc::clone(&holder));
        Ok(holder)
    }

    fn holder_of(&self, need: &Need) -> Result<String> {
        let names = self.postgres_query(&format!(
            "SELECT application_name FROM public.pintail_locks JOIN pg_stat_activity USING (pid)
             WHERE key = {} AND application_name LIKE 'pintail job %' ORDER BY 1",
            holder::key(&need.name)
        ))?;
        let name = names.text(0, 0);
        Ok(name
            .strip_prefix("pintail job ")
            .map_or("another process".into(), |it| format!("job `{it}`")))
    }
}

impl Lake {
    pub(super) fn holder(&self) -> Option<Arc<Holder>> {
        Weak::upgrade(&locked(&self.holder)).filter(|holder| !holder.session().is_spent())
    }
}

impl Held {
    pub(super) fn holder(&self) -> Option<&Holder> {
        self.holder.as_deref()
    }

    /// The first snapshot that has all that the earlier holders of these committed.
    fn since(&self) -> u64 {
        let Some(holder) = &self.holder else { return 0 };
        let session = holder.session();
        self.locks.iter().map(|(_, key)| session.since(key)).max().unwrap_or(0)
    }

    /// `snapshot` is that of a transaction.
    fn check_unchanged(&self, needs: &[Need], snapshot: u64) -> Result<()> {
        let Some(holder) = &self.holder else { return Ok(()) };
        let since = |need: &Need| {
            let lock = self.locks.iter().find(|(held, _)| held.name == need.name);
            lock.map_or(0, |(_, key)| holder.session().since(key))
        };
        let late: Vec<_> = needs.iter().filter(|need| since(need) > snapshot).collect();
        if late.is_empty() {
            return Ok(());
        }
        let (first, last) = (snapshot + 1, self.since());
        let changes = holder.session().query(&format!(
            "SELECT name, only_appends::integer FROM public.pintail_changes({first}, {last})"
        ))?;
        let is_upset = |need: &&Need| {
            (0..changes.len())
                .any(|it| need.is_upset_by(&changes.text(it, 0), changes.count(it, 1) > 0))
        };
        match late.into_iter().find(is_upset) {
            Some(need) => Err(conflict(format!(
                "another process has changed {need} since this transaction began"
            ))),
            None => Ok(()),
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some(holder) = &self.holder {
            let keys: Vec<_> = self.locks.drain(..).map(|(_, key)| key).collect();
            holder.session().release(&keys);
        }
    }
}

/// For a transaction that another process has made impossible.
pub fn conflict(message: String) -> Diagnostic {
    Diagnostic::error(&CONFLICT, message)
        .database_code(number::DEADLOCK)
        .help("the transaction is undone; run it again")
}
