//! A step that moves records from producers to consumers.

mod archive;
mod files;
mod flow;
mod held;
mod ledger;
mod lifecycle;
mod outputs;
mod passes;
mod producers;
mod query;
mod stage;

use std::time::Instant;

use flow::{Batch, Flow};
use ledger::Ledger;
use outputs::Outputs;
use producers::Producers;
use stage::Stage;

use super::Event;
use super::codes::UNWRITTEN_INPUT;
use super::context::Context;
use super::journal::Journal;
use super::load::{Compiled, Load, Sizes};
use super::report::StepReport;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Consumer, Protocol, Source, Transfer};
use crate::sql::catalog::TableName;
use crate::storage::state::steps::Phase;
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
    journal: &mut Journal,
    report: &mut StepReport,
) -> Result<()> {
    let (loaders, ledger, sizes) = compile(context, transfer, journal)
        .inspect_err(|_| context.tell(Event::StepStarted(report)))?;
    let mut flow = flow(context, transfer, journal, &loaders, ledger, sizes);
    fill(report, &flow);
    flow.context.tell(Event::StepStarted(report));
    if flow.context.settings().dry_run {
        warn_of_unwritten_inputs(&mut flow);
    }
    let outcome = if flow.journal.state.phase == Phase::Applied {
        flow.find_unarchived().and_then(|()| flow.finish_archiving())
    } else {
        flow.check().and_then(|()| passes::read_all(&mut flow)).and_then(|()| flow.finish())
    };
    let outcome = outcome.map_err(|failure| flow.give_up(failure));
    fill(report, &flow);
    outcome
}

fn warn_of_unwritten_inputs(flow: &mut Flow<'_, '_>) {
    for branch in &flow.stage.transfer.branches {
        let Source::Files(source) = &branch.source else { continue };
        if let Some(file) = flow.context.unwritten.iter().find(|file| source.files.takes(file)) {
            let message =
                format!("the dry run did not write {}, which this step reads", file.display());
            let help = "from here on, a real run may give other counts and another status";
            let warning = Diagnostic::warning(&UNWRITTEN_INPUT, message).help(help);
            flow.context.tell(Event::Diagnostic(&warning));
        }
    }
    flow.context.unwritten.extend_from_slice(&flow.written_files);
}

fn compile<'a>(
    context: &mut Context<'_>,
    transfer: &'a Transfer,
    journal: &Journal,
) -> Result<(Vec<Compiled<'a>>, Ledger, Sizes)> {
    let database = context.database()?;
    let mut loaders = Vec::new();
    for consumer in &transfer.consumers {
        if let Consumer::Table(loader) = consumer {
            context.targets.extend(loader.targets.iter().map(|target| target.table.name.clone()));
            loaders.push(Compiled::new(loader, &LiveCatalog::new(&database))?);
        }
    }
    if let Some(load) = loaders
        .iter()
        .find(|loader| loader.plan.protocol == Protocol::Load && shares_table(loader, &loaders))
    {
        let refusal = Diagnostic::unsupported("Load beside another operator on the same table")
            .label(load.plan.span, "this operator");
        return Err(refusal.help("give each a step of its own"));
    }
    let largest = if loaders.iter().any(|loader| loader.program.has_sql()) {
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
        Ledger::load(&database, journal)?,
        Sizes { threads: context.threads(), batch_memory },
    ))
}

/// A statement that runs as SQL may read any table.
fn shares_table(loader: &Compiled<'_>, all: &[Compiled<'_>]) -> bool {
    let meets = |other: &Compiled<'_>| {
        let touches =
            |name: &TableName| other.program.tables.iter().any(|shape| shape.table.name == *name);
        loader.program.has_sql()
            || loader.program.tables.iter().any(|shape| touches(&shape.table.name))
    };
    all.iter().any(|other| !std::ptr::eq(other, loader) && meets(other))
}

fn flow<'a, 'job>(
    context: &'a mut Context<'job>,
    transfer: &'a Transfer,
    journal: &'a mut Journal,
    loaders: &'a [Compiled<'a>],
    ledger: Ledger,
    sizes: Sizes,
) -> Flow<'a, 'job> {
    let sinks = transfer.consumers.iter().filter_map(|consumer| {
        if let Consumer::File(sink) = consumer { Some(&**sink) } else { None }
    });
    let outputs = Outputs::new(sinks.collect());
    let mut producers = Producers::new(transfer);
    producers.resume(&ledger);
    let needs_sound_fields =
        !outputs.is_empty() || loaders.iter().any(|loader| loader.plan.pause_acquisition);
    Flow {
        stage: Stage { transfer, loaders, needs_sound_fields },
        loads: loaders
            .iter()
            .enumerate()
            .map(|(index, loader)| Load::new(loader, index, &journal.job, sizes))
            .collect(),
        written_files: outputs
            .paths()
            .chain(producers.error_files().map(|file| file.path.clone()))
            .collect(),
        commits_as_it_goes: outputs.is_empty()
            && loaders.iter().all(|loader| loader.plan.protocol == Protocol::Stream),
        takes_turns: loaders.iter().any(|loader| shares_table(loader, loaders)),
        batch_memory: sizes.batch_memory,
        context,
        journal,
        ledger,
        producers,
        outputs,
        held: None,
        has_started: false,
        is_applied: false,
        has_let_go: false,
        loaded: Vec::new(),
        connections: None,
        waiting: Batch::default(),
        last_checkpoint: Instant::now(),
    }
}

fn fill(report: &mut StepReport, flow: &Flow<'_, '_>) {
    report.producers.clone_from(&flow.producers.reports);
    report.loads = flow.loads.iter().map(Load::report).collect();
    report.writers.clone_from(&flow.outputs.reports);
}
