//! What a shard must know of the database, and of the other shards of its job.

use super::codes::CANNOT_RESTART;
use super::context::Context;
use super::unfinished::unfinished_job;
use super::{Access, Event};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{self, Consumer, Job};
use crate::record::Shard;
use crate::sql::catalog::Catalog;
use crate::storage::Database;
use crate::storage::state::{loaded, steps};
use crate::storage::tables::LiveCatalog;

/// Refuses a shard whose tables, as they are or as the job makes them, give its records an order.
pub(super) fn check_tables(context: &mut Context<'_>, job: &Job) -> Result<()> {
    let settings = context.settings();
    let is_shard =
        settings.shard.is_some() && !job.only_reads() && context.session.replay.is_none();
    if !is_shard || settings.independent_files {
        return Ok(());
    }
    // For writing, which spares the run from opening it again.
    let Context { session, listener, sources, .. } = context;
    let database = session.open_existing(Access::Write, |holder| {
        listener.event(sources, Event::Waiting { holder })
    })?;
    let catalog = database.as_deref().map(LiveCatalog::new);
    let (logon, mut loaded) = (session.environment().session_state(), job.targets());
    let mut loaders = Vec::new();
    plan::simulate(job, catalog.as_ref().map(|it| it as &dyn Catalog), &logon, &mut |step| {
        for consumer in step.transfer.iter().flat_map(|transfer| &transfer.consumers) {
            if let Consumer::Table(loader) = consumer {
                // The script may know a table only through a view.
                loaded.extend(loader.targets.iter().map(|target| target.table.name.clone()));
                loaders.push(loader.clone());
            }
        }
    });
    loaders.iter().find_map(|loader| loader.ordered_by_tables(&loaded)).map_or(Ok(()), Err)
}

/// Refuses to run while the job is unfinished under another split, which gave its files to others.
pub(super) fn check_split(database: &Database, name: &str) -> Result<()> {
    let (job, shard) = Shard::split_job_name(name);
    for other in steps::jobs_near(database, name)? {
        let (its_job, its_shard) = Shard::split_job_name(&other);
        if its_job == job
            && its_shard.map(Shard::count) != shard.map(Shard::count)
            && unfinished_job(database, &other)?.is_some()
        {
            let (split, way) = match its_shard.map(Shard::count) {
                Some(count) => (format!("in {count} shard(s)"), format!("with --shard I/{count}")),
                None => ("as a whole".into(), "without --shard".into()),
            };
            let message = format!(
                "job `{job}` is unfinished {split}, and another split would load some files twice"
            );
            return Err(Diagnostic::error(&CANNOT_RESTART, message).help(format!(
                "finish it {way}, or give it up with `pintail jobs forget {other}`"
            )));
        }
    }
    Ok(())
}

/// Whether other shards of the job, and only they, have loaded `targets` since these were empty.
pub(super) fn follows_siblings(database: &Database, name: &str, targets: &str) -> Result<bool> {
    let (job, Some(shard)) = Shard::split_job_name(name) else { return Ok(false) };
    let is_sibling = |name: &str| {
        matches!(Shard::split_job_name(name), (its_job, Some(other))
            if its_job == job && other != shard && other.count() == shard.count())
    };
    let files = loaded::list(database, targets)?;
    Ok(!files.is_empty() && files.iter().all(|file| is_sibling(&file.job)))
}
