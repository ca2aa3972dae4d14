//! A step that moves records from producers to consumers.

mod archive;
mod branches;
mod inputs;
mod needs;
mod outputs;
mod passes;
mod pause;
mod pipeline;
mod preparer;
mod producer;
mod written;

use inputs::Inputs;
pub(super) use needs::needs;
use pipeline::Pipeline;
use preparer::Preparer;

use super::context::Context;
use super::journal::Journal;
use super::load::{Compiled, Sizes};
use super::report::StepReport;
use super::{Event, shards};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Consumer, Transfer};
use crate::storage::lake::Held;
use crate::storage::tables::LiveCatalog;

/// Every batch that looks rows up scans its target, so such batches are large.
const LARGEST_BATCH: usize = 3 << 30;
/// Where nothing is looked up, a larger batch gains nothing.
const UNFETCHED_BATCH: usize = 192 << 20;
/// A statement that runs for each record is slow, so Stream commits after each block of them.
const SQL_BATCH: usize = 1;

pub(super) fn run(
    context: &mut Context<'_>,
    transfer: &Transfer,
    held: Held,
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let (loaders, inputs, sizes) = compile(context, transfer, journal)
        .inspect_err(|_| context.tell(Event::StepStarted(report)))?;
    let branches = transfer.branches.iter().enumerate();
    let mut producers: Vec<_> =
        branches.map(|(index, branch)| producer::for_branch(index, branch)).collect();
    let profiles = producers.iter().map(|producer| producer.profile()).collect();
    if let Some(replay) = &context.session.replay {
        producers = vec![producers.swap_remove(replay.branch)];
    }
    let preparer = Preparer { transfer, loaders: &loaders };
    let mut pipeline = Pipeline::new(context, journal, preparer, profiles, inputs, sizes);
    pipeline.held = held;
    pipeline.fill(report);
    pipeline.context.tell(Event::StepStarted(report));
    let outcome = pipeline.run(|pipeline| passes::read_all(pipeline, &mut producers));
    pipeline.fill(report);
    if pipeline.context.settings().dry_run {
        let written = pipeline.written_files().paths();
        pipeline.context.unwritten.extend(written);
    }
    outcome
}

fn compile<'a>(
    context: &mut Context<'_>,
    transfer: &'a Transfer,
    journal: &Journal,
) -> Result<(Vec<Compiled<'a>>, Inputs, Sizes)> {
    let database = context.database()?;
    let mut loaders = Vec::new();
    for consumer in &transfer.consumers {
        if let Consumer::Table(loader) = consumer {
            context.targets.extend(loader.targets.iter().map(|target| target.table.name.clone()));
            loaders.push(Compiled::new(loader, &LiveCatalog::new(&database))?);
        }
    }
    if loaders.iter().any(|loader| loader.plan.protocol.rules().fills_empty_table)
        && shards::follows_siblings(&database, &journal.job, &target_names(&loaders))?
    {
        loaders.iter_mut().try_for_each(|loader| loader.follow_shards(&database))?;
    }
    let only = context.session.replay.as_ref().map_or(&[][..], |replay| &replay.statements);
    Compiled::number(&mut loaders, context.step_id, only);
    if let Some(load) = loaders.iter().find(|loader| {
        loader.plan.protocol.rules().fills_empty_table && loader.shares_table(&loaders)
    }) {
        let refusal = Diagnostic::unsupported("Load beside another operator on the same table")
            .label(load.plan.span, "this operator");
        return Err(refusal.help("give each a step of its own"));
    }
    super::load::warnings(&loaders).iter().for_each(|it| context.tell(Event::Diagnostic(it)));
    let largest = if loaders.iter().any(|loader| loader.program.queries_each_record()) {
        SQL_BATCH
    } else if loaders.iter().any(|loader| loader.program.looks_rows_up()) {
        LARGEST_BATCH
    } else {
        UNFETCHED_BATCH
    };
    let batch_memory =
        usize::try_from(database.memory_limit()? / 6).unwrap_or(usize::MAX).min(largest);
    Ok((
        loaders,
        Inputs::load(&database, journal)?,
        Sizes { threads: context.threads(), batch_memory },
    ))
}

/// The name under which the files that a step has loaded are remembered.
fn target_names(loaders: &[Compiled<'_>]) -> String {
    let targets = loaders.iter().flat_map(|loader| &loader.plan.targets);
    super::repeats::target_names(targets.map(|it| &it.table.name))
}
