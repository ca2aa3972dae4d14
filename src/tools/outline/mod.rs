//! Says what a job would do, without doing any of it.

mod expression;
mod load;
mod touched;
mod types;

pub use types::*;

use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Result, SourceMap, Span};
use crate::plan::{self, BoundStep};
use crate::sql::bind::{self, SimulatedCatalog};
use crate::sql::catalog::Catalog;
use crate::storage::emit;
use crate::value::Settings;

const FORMAT_VERSION: u32 = 1;

/// `job` must have compiled without errors. Its tables are those that its own DDL makes, on top
/// of `base`.
pub fn outline(
    job: &plan::Job,
    base: Option<&dyn Catalog>,
    sources: &SourceMap,
    with_sql: bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Outline {
    let (mut steps, mut failures) = (Vec::new(), Vec::new());
    plan::simulate(job, base, diagnostics, &mut |step, bound, catalog| match (Outliner {
        sources,
        catalog,
        with_sql,
    })
    .work(&step.work, bound)
    {
        Ok(work) => steps.push(Step { name: step.name.clone(), work }),
        Err(failure) => failures.push(failure.or_label(step.span, "in this step")),
    });
    diagnostics.append(&mut failures);
    Outline {
        format_version: FORMAT_VERSION,
        job: job.name.clone(),
        encoding: job.encoding.to_string(),
        touched: Touched::by(job),
        steps,
    }
}

struct Outliner<'a> {
    sources: &'a SourceMap,
    catalog: &'a dyn Catalog,
    with_sql: bool,
}

impl Outliner<'_> {
    fn work(&self, work: &plan::Work, bound: Option<&BoundStep>) -> Result<Work> {
        Ok(match work {
            plan::Work::Sql(requests) => Work::Sql {
                operator: operator(&requests.operator),
                transactions: self.transactions(requests),
            },
            plan::Work::Commands(used, commands) => {
                let commands = commands.iter().map(|command| Command {
                    text: self.sources.redact(&command.text),
                    ignore_error: command.ignore_error,
                });
                Work::Commands { operator: operator(used), commands: commands.collect() }
            }
            plan::Work::Transfer(flow) => match bound {
                Some(BoundStep::Transfer(transfer)) => self.transfer(flow, Some(transfer))?,
                _ => self.transfer(flow, None)?,
            },
            plan::Work::Unknown => return Err(Diagnostic::internal("a step was not compiled")),
        })
    }

    fn transactions(&self, requests: &plan::Requests) -> Vec<Vec<Sql>> {
        let mut catalog = SimulatedCatalog::new(Some(self.catalog));
        let mut session = requests.operator.session(&Settings::default());
        let mut sql = |statement: &crate::sql::syntax::ast::Statement| {
            let mut duckdb_sql = Vec::new();
            // `simulate` reports what fails here, unless ErrorList excuses it.
            if self.with_sql && catalog.apply(statement, &mut session).is_ok() {
                let bound = bind::statement(statement, &catalog, &session, &[]);
                duckdb_sql = bound.and_then(|bound| emit::preview(&bound)).unwrap_or_default();
            }
            self.sql(&statement.text, duckdb_sql)
        };
        requests
            .groups
            .iter()
            .map(|group| group.statements.iter().map(&mut sql).collect())
            .collect()
    }

    fn transfer(&self, flow: &plan::Flow, bound: Option<&plan::Transfer>) -> Result<Work> {
        let sources = flow.producers.iter().enumerate().map(|(index, producer)| {
            self.source(producer, bound.and_then(|bound| bound.branches.get(index)))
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

    fn source(&self, producer: &plan::Producer, bound: Option<&plan::Branch>) -> Result<Source> {
        let typed = match bound.map(|branch| &branch.source) {
            Some(plan::Source::Query(source)) if self.with_sql => source.queries.as_slice(),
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
        Ok(Source {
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
