//! Leads a running job through its jumps, exits and deferred steps.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::context::Context;
use super::{Access, Event, client};
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{self, Action, Job, Request, Step, Work};
use crate::sql::bind::lacking_function;
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast::Statement;
use crate::storage::tables;

/// The steps that are still to come.
pub(super) struct Course<'a> {
    job: &'a Job,
    ahead: VecDeque<Cow<'a, Step>>,
    /// How many lie behind, whether they ran or were jumped over.
    passed: usize,
    /// The return code that the script has named.
    pub exit: Option<i64>,
}

impl<'a> Course<'a> {
    pub fn new(job: &'a Job) -> Self {
        Self { job, ahead: job.steps.iter().map(Cow::Borrowed).collect(), passed: 0, exit: None }
    }

    pub fn ahead(&self) -> impl Iterator<Item = &Step> {
        self.ahead.iter().map(AsRef::as_ref)
    }

    /// The next step that sends SQL, moves records or starts commands, with its position. The
    /// steps that only steer are carried out on the way.
    pub fn next(&mut self, context: &mut Context<'_>) -> Result<Option<(usize, Cow<'a, Step>)>> {
        while self.exit.is_none()
            && context.severities.allow(context.facts.error_level)
            && let Some(step) = self.ahead.pop_front()
        {
            self.passed += 1;
            if let Some(echo) = &step.echo {
                context.tell(Event::Echo(echo));
            }
            match &step.work {
                Work::Action(Action::Route(files)) => {
                    let mapped = |file: &Option<_>| {
                        file.as_ref().map(|it| context.settings().map.resolve(it))
                    };
                    let files: Vec<_> = files.iter().map(mapped).collect();
                    context.tell(Event::Route(&files));
                }
                Work::Action(_) | Work::Sql(_) | Work::Transfer(_) | Work::Commands(..) => {
                    context.following = self.rest_of_transaction(context, &step);
                    return Ok(Some((self.passed - 1, step)));
                }
                Work::Jump(jump)
                    if jump.when.as_ref().is_none_or(|it| it.holds(&context.facts)) =>
                {
                    for skipped in self.ahead.drain(..jump.over.min(self.ahead.len())) {
                        self.passed += 1;
                        skipped.echo.iter().for_each(|echo| context.tell(Event::Skipped(echo)));
                    }
                }
                Work::Jump(_) | Work::Nothing => {}
                Work::Exit(code) => self.exit = Some(code.value(&context.facts)),
                Work::Set(settings) => settings.iter().for_each(|it| context.severities.set(it)),
                Work::Directive(directive) => client::direct(context, directive, step.span)?,
                Work::Remark(text) => context.tell(Event::Remark(text)),
                Work::Logoff => self.log_off(context)?,
                Work::Deferred(deferred) => {
                    let mut warnings = Vec::new();
                    let steps = deferred.compile(&context.facts, context.sources, &mut warnings);
                    warnings.iter().for_each(|warning| context.tell(Event::Diagnostic(warning)));
                    self.ahead.drain(..deferred.stand_ins().min(self.ahead.len()));
                    steps.into_iter().rev().for_each(|it| self.ahead.push_front(Cow::Owned(it)));
                }
                Work::Refusal(refusal) => {
                    context.refused = true;
                    return Err(Diagnostic::clone(refusal));
                }
                Work::Unknown => return Err(Diagnostic::internal("a step was not compiled")),
            }
        }
        if self.exit.is_none() && self.ahead.is_empty() {
            context.tell(Event::EndOfScript);
        }
        self.log_off(context).map(|()| None)
    }

    /// Jumps are ignored, so it may hold more than will run.
    fn rest_of_transaction(&self, context: &Context<'_>, step: &Step) -> Vec<Statement> {
        if context.settings().database().file().is_some() || context.session.in_transaction() {
            return Vec::new();
        }
        let following = self.ahead.iter().flat_map(|step| statements(step));
        let rest = context.session.rest_of_transaction(statements(step), following);
        rest.into_iter().cloned().collect()
    }

    fn log_off(&self, context: &mut Context<'_>) -> Result<()> {
        let open = self.job.open_transaction.as_ref().filter(|_| context.session.in_transaction());
        context.session.log_off()?;
        if context.client.log_off() {
            context.tell(Event::LoggedOff);
        }
        match open {
            Some(failure) if failure.is_error() => return Err(failure.clone()),
            Some(warning) => context.tell(Event::Diagnostic(warning)),
            None => {}
        }
        Ok(())
    }
}

fn statements(step: &Step) -> impl Iterator<Item = &Statement> {
    let requests = if let Work::Sql(sql) = &step.work { &sql.requests[..] } else { &[] };
    requests.iter().flat_map(Request::statements)
}

/// Tells of all that the job holds and Pintail would refuse. It fails if the job cannot end well
/// without meeting one of those, so that nothing is left half done.
pub(super) fn look_ahead(context: &mut Context<'_>, job: &Job) -> Result<()> {
    let logon = context.session.environment().session_state();
    let mut refusals = plan::simulate(job, None, &logon, &mut |_| {}).refusals;
    if refusals.iter().any(|it| lacking_function(it).is_some()) {
        let stored = stored_routines(context)?;
        let is_stored =
            |function: &str| stored.iter().any(|name| name.name.eq_ignore_ascii_case(function));
        refusals.retain(|it| !lacking_function(it).is_some_and(is_stored));
    }
    let certain = refusals.iter().position(Diagnostic::is_error).map(|at| refusals.remove(at));
    refusals.iter().for_each(|refusal| context.tell(Event::Diagnostic(refusal)));
    certain.map_or(Ok(()), Err)
}

/// Of every database, since the simulation has seen none.
fn stored_routines(context: &mut Context<'_>) -> Result<Vec<TableName>> {
    let Context { session, listener, sources, .. } = context;
    let database = session
        .open_existing(Access::Read, |holder| listener.event(sources, Event::Waiting { holder }))?;
    database.map_or(Ok(Vec::new()), |database| tables::routine_names(&database, None))
}
