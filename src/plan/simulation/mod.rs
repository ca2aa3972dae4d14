//! Follows a job without running it, for lint, for plan, and for the check before a run.

mod effects;
mod paths;
mod session;

pub use effects::Effects;

use std::collections::HashMap;

use super::codes::NOT_PAUSED;
use super::findings::Findings;
use super::{Directive, Job, OnError, Repeat, Severities, SqlStep, Step, Transfer, Work};
use crate::diagnostic::{Diagnostic, Severity, UNSUPPORTED, number};
use crate::sql::bind::{self, SessionState, codes::UNSEEN_TABLE};
use crate::sql::catalog::Catalog;
use crate::sql::syntax::NOT_TERADATA;
use crate::sql::syntax::ast::StatementKind;
use session::SimulatedSession;

/// The errors by which scripts find out whether an object is there.
const OF_EXISTENCE: [u16; 11] = [
    number::NO_SUCH_MACRO,
    number::NO_SUCH_PROCEDURE,
    number::NO_SUCH_FUNCTION,
    number::MACRO_EXISTS,
    number::PROCEDURE_EXISTS,
    number::FUNCTION_EXISTS,
    number::NO_SUCH_OBJECT,
    number::NO_SUCH_DATABASE,
    number::TABLE_EXISTS,
    number::VIEW_EXISTS,
    number::DATABASE_EXISTS,
];

#[derive(Debug, Default)]
pub struct Simulation {
    /// One for each step.
    pub effects: Vec<Effects>,
    /// What would make a step fail.
    pub failures: Vec<Diagnostic>,
    /// What Pintail would not even try. They are errors if the job cannot end well without
    /// meeting one of them, and warnings otherwise.
    pub refusals: Vec<Diagnostic>,
    /// What Teradata would refuse, beyond what the SQL's text shows.
    pub differences: Vec<Diagnostic>,
}

/// A step as the simulation meets it. What has an unknown table or a mistake is not bound.
pub struct SimulatedStep<'a> {
    pub position: usize,
    pub step: &'a Step,
    /// As a transfer finds it, or as SQL leaves it.
    pub catalog: &'a dyn Catalog,
    /// Those of its SQL.
    pub effects: &'a Effects,
    pub transfer: Option<&'a Transfer>,
    /// As the step leaves it.
    pub session: &'a SessionState,
    /// How often its SQL is sent, if the script says so.
    pub repeat: Option<Repeat>,
    /// One for each statement of an SQL step. Only queries and changes to rows are bound.
    pub statements: &'a [Option<bind::Statement>],
}

/// Binds each step to the tables that the job's own DDL gives, on top of `base`.
pub fn simulate(
    job: &Job,
    base: Option<&dyn Catalog>,
    logon: &SessionState,
    visit: &mut dyn FnMut(&SimulatedStep<'_>),
) -> Simulation {
    let mut session = SimulatedSession::new(base, logon);
    let mut severities = job.severities.clone();
    let mut effects: Vec<Effects> = Vec::new();
    let (mut failures, mut refusals) = (Vec::new(), Vec::new());
    // The first jump that lands on each step.
    let mut landings = HashMap::new();
    let mut repeat = None;
    for (position, step) in job.steps.iter().enumerate() {
        if let Some(jump) = landings.remove(&position) {
            session.doubt(&effects[jump..]);
        }
        let (mut found, mut statements, mut transfer) = (Vec::new(), Vec::new(), None);
        match &step.work {
            Work::Sql(sql) => {
                let next = job.steps.get(position + 1).map(|next| &next.work);
                let is_tested = matches!(next, Some(Work::Jump(jump)) if jump.when.is_some());
                let failed = session.send(sql, &mut statements).into_iter();
                found.extend(failed.filter_map(|it| weighed(it, sql, &severities, is_tested)));
            }
            Work::Transfer(flow) => transfer = session.bind(flow, &mut found),
            Work::Jump(jump) => {
                landings.entry(jump.destination(position, job.steps.len())).or_insert(position);
            }
            Work::Set(settings) => settings.iter().for_each(|setting| severities.set(setting)),
            Work::Directive(Directive::Mistake { diagnostic, .. }) => {
                found.push(Diagnostic::clone(diagnostic));
            }
            Work::Directive(Directive::Repeat(next)) => repeat = Some(*next),
            Work::Directive(directive) => session.direct(directive),
            Work::Logoff => session.log_off(),
            Work::Refusal(refusal) => refusals.push((position, Diagnostic::clone(refusal))),
            _ => {}
        }
        let (catalog, transfer, statements) = (session.catalog(), transfer.as_ref(), &statements);
        visit(&SimulatedStep {
            position,
            step,
            catalog,
            effects: session.effects(),
            transfer,
            session: session.state(),
            repeat: repeat.take_if(|_| matches!(step.work, Work::Sql(_))),
            statements,
        });
        effects.push(session.end_step(step, transfer));
        for failure in found.into_iter().filter(is_certain) {
            let list = if failure.code == &UNSUPPORTED { &mut refusals } else { &mut failures };
            list.push((position, failure));
        }
    }

    let reachable = paths::reachable(&job.steps);
    refusals.retain(|(position, _)| reachable[*position]);
    let blocked = refusals.iter().filter(|(_, it)| it.is_error()).map(|(position, _)| *position);
    let unavoidable = paths::unavoidable(&job.steps, &blocked.collect());
    let differences = failures.extract_if(.., |(_, it)| it.code == &NOT_TERADATA).collect();
    Simulation {
        effects,
        differences: listed(differences, |_| false),
        failures: listed(failures, |position| reachable[position]),
        refusals: listed(refusals, |position| unavoidable.contains(&position)),
    }
}

/// Each once, and as a warning unless its step `counts`.
fn listed(found: Vec<(usize, Diagnostic)>, counts: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
    let mut list = Vec::new();
    let weigh = |(position, it)| if counts(position) { it } else { warning(it) };
    Findings::new(&mut list).extend(found.into_iter().map(weigh));
    list
}

fn warning(diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..diagnostic }
}

/// None if the script excuses the failure, and a warning if it may well expect it.
fn weighed(
    failure: Diagnostic,
    sql: &SqlStep,
    severities: &Severities,
    is_tested: bool,
) -> Option<Diagnostic> {
    let Some(code) = failure.database_code.filter(|_| failure.is_error()) else {
        return Some(failure);
    };
    if sql.on_error != OnError::Continue {
        return (!sql.on_error.passes(code)).then_some(failure);
    }
    if code == number::TRANSACTION_ABORTED {
        return None;
    }
    if !OF_EXISTENCE.contains(&code) {
        let is_excused = severities.of(code) == 0;
        return Some(if is_excused { warning(failure) } else { failure });
    }
    let defines = sql.statements().all(|it| matches!(it.kind, StatementKind::Definition(_)));
    (severities.of(code) > 0).then(|| if defines || is_tested { warning(failure) } else { failure })
}

/// False for what only a run could tell.
fn is_certain(diagnostic: &Diagnostic) -> bool {
    ![&UNSEEN_TABLE, &NOT_PAUSED].contains(&diagnostic.code)
}
