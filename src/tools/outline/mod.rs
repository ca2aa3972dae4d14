//! Says what a job would do, without doing any of it.

mod expression;
mod load;
mod types;

pub use types::*;

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Result, SourceMap, Span};
use crate::engine::{Script, Session};
use crate::language::{Compiled, Options};
use crate::plan::findings::Findings;
use crate::plan::{self, Effects, OnError, SimulatedStep};
use crate::sql::bind::{self, SessionState};
use crate::sql::catalog::Catalog;
use crate::storage::emit;
use crate::storage::tables::LiveCatalog;

const FORMAT_VERSION: u32 = 1;

/// All that is wrong with a script, and its outline if none of that is an error.
pub fn outline(
    session: &mut Session,
    sources: &mut SourceMap,
    script: Script,
    with_sql: bool,
    on_wait: impl FnMut(&str),
) -> Result<(Option<Outline>, Vec<Diagnostic>)> {
    let Script { source, language, variables, job_name } = script;
    let settings = session.settings().clone();
    let options = Options { variables, job_name, settings, ..Options::default() };
    let Compiled { job, mut diagnostics, .. } = (language.compile)(sources, source, &options);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Ok((None, diagnostics));
    }
    let database = session.open_named(on_wait)?;
    let catalog = database.as_deref().map(LiveCatalog::new);
    let base = catalog.as_ref().map(|catalog| catalog as &dyn Catalog);
    let logon = session.environment().session_state();
    let outline = of_job(&job, base, &logon, sources, with_sql, &mut diagnostics);
    Ok((Some(outline).filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), diagnostics))
}

/// `job` must have compiled without errors. Its tables are those that its own DDL makes, on top
/// of `base`.
fn of_job(
    job: &plan::Job,
    base: Option<&dyn Catalog>,
    logon: &SessionState,
    sources: &SourceMap,
    with_sql: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Outline {
    let (mut steps, mut failures) = (Vec::new(), Vec::new());
    let simulation = plan::simulate(job, base, logon, &mut |simulated| {
        let SimulatedStep { step, catalog, .. } = *simulated;
        match (Outliner { job, sources, catalog, with_sql }).work(simulated) {
            Ok(work) => steps.extend(work.map(|work| Step { name: step.name.clone(), work })),
            Err(failure) => failures.push(failure.or_label(step.span, "in this step")),
        }
    });
    let found = simulation.failures.into_iter().chain(simulation.refusals).chain(failures);
    Findings::new(diagnostics).extend(found);
    Outline {
        format_version: FORMAT_VERSION,
        job: job.name.clone(),
        encoding: job.encoding.to_string(),
        touched: touched(&simulation.effects),
        steps,
    }
}

fn touched(effects: &[Effects]) -> Touched {
    let mut touched = Touched::default();
    for step in effects {
        touched.tables_read.extend(step.read.iter().map(ToString::to_string));
        touched.tables_written.extend(step.written.iter().map(ToString::to_string));
        touched.tables_created.extend(step.created.iter().map(ToString::to_string));
        touched.tables_dropped.extend(step.dropped.iter().map(ToString::to_string));
        touched.files_read.extend(step.files_read.iter().map(|it| it.display().to_string()));
        touched.files_written.extend(step.files_written.iter().map(|it| it.display().to_string()));
    }
    touched
}

struct Outliner<'a> {
    job: &'a plan::Job,
    sources: &'a SourceMap,
    catalog: &'a dyn Catalog,
    with_sql: bool,
}

impl Outliner<'_> {
    /// None for a step that does nothing to see.
    fn work(&self, simulated: &SimulatedStep<'_>) -> Result<Option<Work>> {
        Ok(Some(match &simulated.step.work {
            plan::Work::Directive(plan::Directive::Logon) => return Ok(None),
            plan::Work::Sql(sql) => Work::Sql {
                operator: sql.operator.as_ref().map(operator),
                transactions: self.transactions(sql, simulated.statements),
                goes_on: sql.on_error == OnError::Continue,
            },
            plan::Work::Commands(used, commands) => {
                let commands = commands.iter().map(|command| Command {
                    text: self.sources.redact(&command.text),
                    ignore_error: command.ignore_error,
                });
                Work::Commands { operator: operator(used), commands: commands.collect() }
            }
            plan::Work::Transfer(flow) => self.transfer(flow, simulated.transfer)?,
            plan::Work::Jump(jump) => {
                let rest =
                    &self.job.steps[jump.destination(simulated.position, self.job.steps.len())..];
                Work::Jump {
                    when: jump.when.as_ref().map(ToString::to_string),
                    to: rest.iter().find(|step| is_shown(step)).map(|step| step.name.clone()),
                }
            }
            plan::Work::Exit(code) => Work::Exit { code: code.to_string() },
            plan::Work::Action(_)
            | plan::Work::Set(_)
            | plan::Work::Directive(_)
            | plan::Work::Logoff
            | plan::Work::Remark(_) => Work::Directive { text: self.masked(simulated.step) },
            plan::Work::Deferred(_) => Work::Deferred { text: self.masked(simulated.step) },
            plan::Work::Refusal(refusal) => Work::Refusal { reason: refusal.message.clone() },
            plan::Work::Nothing | plan::Work::Unknown => return Ok(None),
        }))
    }

    fn masked(&self, step: &plan::Step) -> String {
        let written = self.sources.text(step.span.source).get(step.span.range());
        let text = step.echo.as_deref().or(written.filter(|_| !self.sources.is_hidden(step.span)));
        text.unwrap_or_default().trim().into()
    }

    fn transactions(
        &self,
        sql: &plan::SqlStep,
        bound: &[Option<bind::Statement>],
    ) -> Vec<Vec<Sql>> {
        let mut bound = bound.iter().map(|bound| bound.as_ref().filter(|_| self.with_sql));
        let mut shown = |statement: &crate::sql::syntax::ast::Statement| {
            let duckdb_sql = bound.next().flatten().and_then(|bound| emit::preview(bound).ok());
            self.sql(&statement.text, duckdb_sql.unwrap_or_default())
        };
        sql.requests.iter().map(|it| it.statements().iter().map(&mut shown).collect()).collect()
    }

    fn transfer(&self, flow: &plan::Flow, bound: Option<&plan::Transfer>) -> Result<Work> {
        let sources = flow.producers.iter().enumerate().map(|(index, producer)| {
            self.producer(producer, bound.and_then(|bound| bound.branches.get(index)))
        });
        let consumers = flow.receivers.iter().enumerate().map(|(index, receiver)| {
            let loader = match bound.and_then(|bound| bound.consumers.get(index)) {
                Some(plan::Consumer::Table(loader)) => Some(&**loader),
                _ => None,
            };
            let used = &receiver.operator;
            let load = receiver.load().map(|load| self.load(load, loader));
            Ok(Consumer {
                operator: operator(used),
                file: file(receiver.path()),
                load: load.transpose()?,
            })
        });
        Ok(Work::Transfer {
            typed: bound.is_some(),
            sources: sources.collect::<Result<_>>()?,
            consumers: consumers.collect::<Result<_>>()?,
        })
    }

    fn producer(
        &self,
        producer: &plan::Producer,
        bound: Option<&plan::Branch>,
    ) -> Result<Producer> {
        let typed = match bound.map(|branch| &branch.source) {
            Some(plan::BoundInput::Query(source)) if self.with_sql => source.queries.as_slice(),
            _ => &[],
        };
        let queries = producer.queries().iter().enumerate().map(|(index, (_, text))| {
            let query = typed.get(index).cloned().map(bind::Statement::Query);
            Ok(self.sql(text, query.as_ref().map(emit::preview).transpose()?.unwrap_or_default()))
        });
        let field = |name: &String, value_type: &crate::value::Type| Field {
            name: name.clone(),
            data_type: value_type.data.to_string(),
        };
        let fields = match (bound, producer.schema.written().unwrap_or_default()) {
            (Some(bound), _) => {
                bound.fields.iter().map(|it| field(&it.name, &it.value_type)).collect()
            }
            (None, written) => written.iter().map(|it| field(&it.name, &it.value_type)).collect(),
        };
        let select =
            producer.items.iter().map(|item| self.written(item.value.sql.span.to(item.name.span)));
        Ok(Producer {
            operator: operator(&producer.operator),
            file: file(producer.path()),
            queries: queries.collect::<Result<_>>()?,
            fields,
            select: select.collect(),
            filter: producer.condition.as_ref().map(|it| self.written(it.sql.span)),
        })
    }

    fn sql(&self, text: &str, mut duckdb_sql: Vec<String>) -> Sql {
        let shown = self.shown(text);
        if shown != text {
            duckdb_sql.clear();
        }
        Sql { text: shown, duckdb_sql }
    }

    /// Other SQL is left whole: a password such as `dbc` would show by the gaps that it left.
    fn shown(&self, sql: &str) -> String {
        let lower = sql.to_lowercase();
        if lower.contains("passw") || lower.contains("pwd") {
            self.sources.redact(sql)
        } else {
            sql.into()
        }
    }

    fn written(&self, span: Span) -> String {
        let written = self.sources.text(span.source).get(span.range()).unwrap_or_default();
        self.shown(&expression::tidied(written))
    }
}

fn is_shown(step: &plan::Step) -> bool {
    use plan::Work::{Directive, Nothing, Unknown};
    !matches!(step.work, Nothing | Unknown | Directive(plan::Directive::Logon))
}

fn operator(operator: &plan::Operator) -> Operator {
    Operator {
        name: operator.name.clone(),
        kind: operator.kind,
        instances: operator.instances,
        attributes: operator.listed.iter().cloned().collect(),
    }
}

fn file(path: Option<PathBuf>) -> Option<String> {
    path.map(|path| path.display().to_string())
}
