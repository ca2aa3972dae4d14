//! Types a step against the tables as they stand when it starts.
//!
//! Each part is bound even after another has failed, so that one pass finds every mistake.

mod columns;
mod insert;
mod load;
mod select;
mod source;

pub(super) use select::unequal_branches;

use super::file::file_sink;
use super::report::{Report, all};
use super::{BoundStep, CommandStep, Consumer, Environment, Flow, Receiver, SqlStep, Step};
use super::{Transfer, Work};
use crate::diagnostic::{Diagnostic, MappedText, Result, Span};
use crate::language::tpt::operator::{Attributes, OperatorType};
use crate::record::Field;
use crate::sql::catalog::Catalog;
use crate::sql::syntax;

/// None if an error was reported, or if the step is partial.
pub fn bind(
    step: &Step,
    catalog: &dyn Catalog,
    environment: &Environment,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<BoundStep> {
    match &step.work {
        Work::Sql(requests) => requests.complete.then(|| {
            BoundStep::Sql(SqlStep {
                operator: requests.operator.name.clone(),
                session: requests.operator.session(&environment.settings),
                groups: requests.groups.clone(),
                error_list: requests.error_list.clone(),
            })
        }),
        Work::Commands(operator, commands) => Some(BoundStep::Commands(CommandStep {
            operator: operator.name.clone(),
            commands: commands.clone(),
        })),
        Work::Transfer(flow) => {
            let report = Report::new(diagnostics);
            let transfer = Binding { flow, catalog, environment, report }.transfer();
            transfer.filter(|_| flow.complete).map(BoundStep::Transfer)
        }
        Work::Unknown => None,
    }
}

struct Binding<'a> {
    flow: &'a Flow,
    catalog: &'a dyn Catalog,
    environment: &'a Environment,
    report: Report<'a>,
}

impl Binding<'_> {
    fn transfer(&mut self) -> Option<Transfer> {
        let flow = self.flow;
        let (branches, fields) = match flow.producers[..] {
            [] if flow.complete => (Some(Vec::new()), self.acquired_fields()?),
            _ => self.branches()?,
        };
        let consumers = all(flow.receivers.iter().map(|it| self.consumer(it, &fields)));
        Some(Transfer {
            branches: branches?,
            fields: columns::typed(&fields),
            consumers: consumers?,
        })
    }

    fn consumer(&mut self, receiver: &Receiver, fields: &[Field]) -> Option<Consumer> {
        let operator = &receiver.operator;
        if let Some(load) = &receiver.load {
            return Some(Consumer::Table(Box::new(self.loader(receiver, load, fields)?)));
        }
        if operator.kind() != OperatorType::Writer || !names_file(&operator.attributes) {
            return None;
        }
        let (instances, encoding) = (operator.instances, self.environment.encoding);
        let sink = file_sink(&operator.name, &operator.attributes, fields, instances, encoding);
        self.report.ok(sink).map(|sink| Consumer::File(Box::new(sink)))
    }
}

/// False only in a partial step.
fn names_file(attributes: &Attributes) -> bool {
    ["FileName", "Format"].iter().all(|name| attributes.text(name).is_some())
}

/// Parses a statement that Pintail writes for the script's text at `span`.
fn generated(text: &str, span: Span) -> Result<syntax::ast::Statement> {
    let mut mapped = MappedText::default();
    // A piece that is not as long as its origin maps to the whole of it.
    let padding = if text.len() == span.range().len() { " " } else { "" };
    mapped.push(&[text, padding].concat(), span);
    syntax::parse(&mapped)?.pop().ok_or_else(|| Diagnostic::internal("no statement was generated"))
}
