//! Binds a whole job without running it.

use super::codes::NOT_PAUSED;
use super::report::Report;
use super::{
    BoundStep, Consumer, Environment, Job, Load, Receiver, Requests, SqlGroup, Step, Work, bind,
};
use crate::diagnostic::{Diagnostic, Result};
use crate::sql::bind::codes::UNSEEN_TABLE;
use crate::sql::bind::{SessionState, SimulatedCatalog};
use crate::sql::catalog::Catalog;
use crate::sql::syntax::ast::StatementKind;
use crate::value::{Clock, Settings};

type Visitor<'a> = dyn FnMut(&Step, Option<&BoundStep>, &dyn Catalog) + 'a;

/// Binds each step to the catalog that the script's own DDL gives, on top of `base`. `visit` sees
/// the step, its bound form unless a table is unknown or an error was reported, and the catalog as
/// it stands when the step starts.
pub fn simulate(
    job: &Job,
    base: Option<&dyn Catalog>,
    diagnostics: &mut Vec<Diagnostic>,
    visit: &mut Visitor<'_>,
) {
    let mut report = Report::new(diagnostics);
    let mut catalog = SimulatedCatalog::new(base);
    let settings = Settings { now: Clock::at(&jiff::ZonedDateTime::now()), ..Settings::default() };
    let mut environment = Environment { settings, ..Default::default() };
    for step in &job.steps {
        let mut found = Vec::new();
        let bound = bind(step, &catalog, &environment, &mut found);
        visit(step, bound.as_ref(), &catalog);
        if let Work::Sql(requests) = &step.work {
            found.extend(apply(requests, &mut catalog, &environment.settings));
        }
        if let Work::Transfer(flow) = &step.work {
            // Whether a load leaves these behind depends on its data.
            let loads = flow.receivers.iter().filter_map(Receiver::load);
            loads.flat_map(Load::helper_tables).for_each(|(_, table)| catalog.obscure(&table.name));
        }
        if !step.is_complete() && !matches!(step.work, Work::Transfer(_)) {
            // SQL that could not be read may have done anything to any table.
            catalog = SimulatedCatalog::new(None);
        }
        if let Some(BoundStep::Transfer(transfer)) = &bound {
            for consumer in &transfer.consumers {
                if let Consumer::Table(loader) = consumer
                    && let Some(first) = loader.targets.first().filter(|_| loader.pause_acquisition)
                {
                    let paused = (first.table.name.clone(), transfer.fields.clone());
                    environment.acquired_fields.push(paused);
                }
            }
        }
        report.extend(found.into_iter().filter(|diagnostic| is_certain(diagnostic, job)));
    }
}

/// False for what only a run could tell, and for what follows from an undefined variable.
fn is_certain(diagnostic: &Diagnostic, job: &Job) -> bool {
    ![&UNSEEN_TABLE, &NOT_PAUSED].contains(&diagnostic.code)
        && !job.unknown_names.iter().any(|name| diagnostic.message.contains(name))
}

/// Returns the failures that ErrorList does not excuse.
fn apply(
    requests: &Requests,
    catalog: &mut SimulatedCatalog,
    settings: &Settings,
) -> Vec<Diagnostic> {
    let mut session = requests.operator.session(settings);
    let unlisted = requests.unknown_error_list;
    let mut failures = Vec::new();
    for group in &requests.groups {
        let before = (group.statements.len() > 1).then(|| catalog.clone());
        let Err(failure) = apply_group(group, catalog, &mut session) else { continue };
        if let Some(before) = before {
            *catalog = before;
        }
        let excused = |code| unlisted || requests.error_list.contains(&code);
        if !failure.database_code.is_some_and(excused) {
            failures.push(failure);
        }
    }
    failures
}

fn apply_group(
    group: &SqlGroup,
    catalog: &mut SimulatedCatalog,
    session: &mut SessionState,
) -> Result<()> {
    use StatementKind::{Delete, Insert, Merge, Update};
    for statement in &group.statements {
        let outcome = match statement.kind {
            Insert(_) | Update(_) | Delete(_) | Merge(_) => {
                crate::sql::bind::statement(statement, catalog, session, &[]).map(drop)
            }
            _ => catalog.apply(statement, session),
        };
        match outcome {
            Err(failure) if *failure.code != UNSEEN_TABLE => {
                return Err(failure.or_label(statement.span, "in this statement"));
            }
            _ => {}
        }
    }
    Ok(())
}
