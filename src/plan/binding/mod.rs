//! Types a transfer against the tables as they stand when it starts.
//!
//! Each part is bound even after another has failed, so that one pass finds every mistake.

mod columns;
mod insert;
mod layout;
mod load;
mod select;
mod source;
mod task;

pub use select::unequal_branches;

use super::findings::{Findings, all};
use super::{BindContext, Consumer, DmlStatement, FileSink, Flow, Output, Receiver, Transfer};
use crate::diagnostic::Diagnostic;
use crate::record::{Field, FieldForm, check_writable};
use crate::sql::bind::{self, Checker, SessionState};
use crate::sql::catalog::Catalog;
use crate::value::DateForm;

/// None if an error was reported, or if the flow is partial.
pub fn bind(
    flow: &Flow,
    catalog: &dyn Catalog,
    context: &BindContext,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Transfer> {
    let findings = Findings::new(diagnostics);
    let mut binding = Binding { flow, catalog, context, findings, lacks_target: false };
    let transfer = binding.transfer();
    if transfer.is_none() {
        binding.check_sql();
    }
    transfer.filter(|_| flow.complete)
}

struct Binding<'a> {
    flow: &'a Flow,
    catalog: &'a dyn Catalog,
    context: &'a BindContext,
    findings: Findings<'a>,
    /// A missing target has been reported, which each statement would report again.
    lacks_target: bool,
}

impl Binding<'_> {
    fn transfer(&mut self) -> Option<Transfer> {
        let flow = self.flow;
        if let [receiver] = &flow.receivers[..]
            && let Some(load) = receiver.load()
            && let Some(task) = &load.task
        {
            return self.task(receiver, load, task);
        }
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

    /// Gives the binder this step's catalog and report.
    fn checked<T>(
        &mut self,
        session: &SessionState,
        fields: Option<&[bind::Field]>,
        work: impl FnOnce(&mut Checker<'_>) -> T,
    ) -> T {
        let sink = &mut |found: Diagnostic| {
            if !(self.lacks_target && found.code == &bind::codes::MISSING_TABLE) {
                self.findings.add(found);
            }
        };
        work(&mut Checker { catalog: self.catalog, session, fields, sink })
    }

    /// Reaches the SQL that a mistake or an unknown schema has kept from being bound.
    fn check_sql(&mut self) {
        for producer in &self.flow.producers {
            let session = producer.operator.session(&self.context.settings);
            let fields = self
                .parameters(producer)
                .map(|it| it.map_or(Vec::new(), |it| columns::typed(&it.sent())));
            for (query, _) in producer.queries() {
                self.checked(&session, fields.as_deref(), |checker| checker.query(query));
            }
        }
        for receiver in &self.flow.receivers {
            let Some(load) = receiver.load() else { continue };
            let session = receiver.operator.session(&self.context.settings);
            let session = SessionState { default_database: load.database.clone(), ..session };
            for statement in load.statements() {
                if let Some(exec) = statement.exec() {
                    self.checked(&session, None, |checker| checker.invocation(exec));
                } else if let DmlStatement::Written(written) = statement {
                    self.checked(&session, None, |checker| checker.record_statement(written));
                }
            }
        }
    }

    fn consumer(&mut self, receiver: &Receiver, fields: &[Field]) -> Option<Consumer> {
        Some(match &receiver.output {
            Output::Tables(load) => Consumer::Table(Box::new(self.loader(receiver, load, fields)?)),
            Output::File(sink) => Consumer::File(Box::new(self.file(receiver, sink, fields)?)),
            Output::Unknown => return None,
        })
    }

    fn file(&mut self, receiver: &Receiver, sink: &FileSink, fields: &[Field]) -> Option<FileSink> {
        let format = sink.write.format;
        let writable = check_writable(fields, format);
        self.findings.ok(writable.map_err(|it| it.or_label(sink.span, "written in this format")))?;
        let mut fields = fields.to_vec();
        if format.is_text() && receiver.operator.date_form == Some(DateForm::Ansi) {
            let dates = fields.iter_mut().filter(|field| field.form == FieldForm::IntegerDate);
            dates.for_each(|field| field.form = FieldForm::Plain);
        }
        let mut sink = FileSink { fields, ..sink.clone() };
        sink.write.path = self.context.paths.resolve(&sink.write.path);
        Some(sink)
    }
}
