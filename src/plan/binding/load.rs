//! A consumer that changes tables.

use std::sync::Arc;

use super::Binding;
use super::columns::typed;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::codes::{NOT_PAUSED, WRONG_TARGET};
use crate::plan::fields::FieldNames;
use crate::plan::findings::all;
use crate::plan::{Dml, DmlGroup, Group, Load, Loader, Named, Paused, Receiver, Route, Target};
use crate::record::Field;
use crate::sql::bind::{self, SessionState};
use crate::sql::catalog::{Lookup, Table};
use crate::sql::syntax::ast::{Delete, Statement, StatementKind};

impl Binding<'_> {
    /// The fields of an APPLY with no SELECT, which deletes or finishes a paused load.
    pub(super) fn acquired_fields(&mut self) -> Option<Vec<Field>> {
        let receiver = self.flow.receivers.first()?;
        let load = receiver.load()?;
        if load.delete_task {
            return Some(Vec::new());
        }
        let table = self.findings.ok(self.target_table(&load.targets.first()?.table))?;
        let mut paused = self.context.paused.iter();
        let Some(Paused { fields, .. }) = paused.rfind(|it| it.target == table.name) else {
            let message =
                format!("no load of `{}` is paused, so there is none to finish", table.name);
            return self.findings.fail(
                Diagnostic::error(&NOT_PAUSED, message)
                    .label(load.span, "this APPLY has no SELECT")
                    .help("add SELECT * FROM OPERATOR (...) to give it records"),
            );
        };
        Some(fields.iter().map(|field| Field::new(&field.name, field.value_type.clone())).collect())
    }

    pub(super) fn loader(
        &mut self,
        receiver: &Receiver,
        load: &Load,
        delivered: &[Field],
    ) -> Option<Loader> {
        let operator = &receiver.operator;
        let options = &load.options;
        let mut session = operator.session(&self.context.settings);
        session.default_database.clone_from(&load.database);
        let fields = self.received_fields(receiver, load, delivered);
        let mut targets = self.targets(load);
        let fields = fields?;
        let routes = all(load.routes.iter().map(|(condition, groups)| {
            let condition = match condition {
                Some(condition) => Some(self.condition(condition, &fields, &session)?),
                None => None,
            };
            Some(Route { condition, groups: groups.clone() })
        }));
        let groups =
            load.groups.iter().map(|it| self.group(load, it, targets.as_mut(), &fields, &session));
        let groups = all(groups)?;
        let name = |table: &Option<Named>| table.as_ref().map(|table| table.name.clone());
        Some(Loader {
            operator: operator.name.clone(),
            protocol: load.protocol,
            instances: operator.instances,
            error_limit: options.error_limit,
            session,
            span: load.span,
            targets: targets?,
            error_table: name(&load.error_table),
            log_table: name(&load.log_table),
            drop_error_table: options.drop_error_table,
            append_error_table: options.append_error_table,
            stop_at_duplicate: options.stop_at_duplicate,
            drop_log_table: options.drop_log_table,
            drop_work_table: options.drop_work_table,
            pause_acquisition: options.pause_acquisition,
            delete_task: load.delete_task,
            altered_values: options.altered_values,
            leading_zeros: options.leading_zeros,
            groups,
            routes: routes?,
            task: load.task.clone(),
            field_names: fields.into_iter().map(|field| field.name).collect(),
        })
    }

    /// The delivered fields, under the names that the statements use.
    fn received_fields(
        &mut self,
        receiver: &Receiver,
        load: &Load,
        delivered: &[Field],
    ) -> Option<Vec<bind::Field>> {
        let mut fields = typed(delivered);
        let uses = load.fields_used();
        let names = FieldNames::new(delivered.iter().map(|field| field.name.as_str()));
        let own = receiver.schema.as_ref().and_then(|schema| schema.written()).unwrap_or_default();
        if names.give_way_to(&FieldNames::new(own.iter().map(|field| field.name.as_str())), &uses) {
            fields.iter_mut().zip(own).for_each(|(field, own)| field.name.clone_from(&own.name));
        } else {
            self.check_names(&names, uses)?;
        }
        Some(fields)
    }

    fn targets(&mut self, load: &Load) -> Option<Vec<Target>> {
        let name = |table: &Option<Named>| table.as_ref().map(|table| table.name.clone());
        let mut targets = all(load.targets.iter().map(|names| {
            let table = self.target_table(&names.table);
            self.lacks_target |=
                table.as_ref().is_err_and(|it| it.code == &bind::codes::MISSING_TABLE);
            Some(Target {
                table: self.findings.ok(table)?,
                acquisition_errors: name(&names.acquisition_errors),
                application_errors: name(&names.application_errors),
                work_table: name(&names.work_table),
            })
        }))?;
        // Two views of one table are one target.
        let mut seen = std::collections::HashSet::new();
        targets.retain(|target| seen.insert(target.table.name.clone()));
        Some(targets)
    }

    /// The table itself, or the one behind a view.
    pub(super) fn target_table(&self, named: &Named) -> Result<Arc<Table>> {
        match self.catalog.find(&named.name)? {
            Lookup::Table(table) => Ok(table),
            Lookup::Missing => Err(bind::missing_table(&named.name, named.span)),
            Lookup::Unknown => Err(bind::unseen_table(&named.name, named.span)),
            Lookup::View(_) => {
                let (target, span) = (named.written(), named.span);
                let delete = Delete { target, alias: None, from: Vec::new(), condition: None };
                let kind = StatementKind::Delete(Box::new(delete));
                let delete = Statement { kind, text: String::new(), span };
                match bind::statement(&delete, self.catalog, &SessionState::default(), &[])? {
                    bind::Statement::Change(change) => Ok(change.table),
                    _ => Err(Diagnostic::internal("a DELETE gave rows")),
                }
            }
        }
    }

    fn group(
        &mut self,
        load: &Load,
        group: &DmlGroup,
        mut targets: Option<&mut Vec<Target>>,
        fields: &[bind::Field],
        session: &SessionState,
    ) -> Option<Group> {
        let written = all(group.statements.iter().map(|request| {
            self.findings.ok(self.statement(request, fields, &session.default_database))
        }))?;
        let bound = self.checked(session, Some(fields), |checker| match &written[..] {
            [update, insert] if group.upsert => vec![(
                checker.record_upsert(update, insert),
                format!("{} ELSE {}", update.text, insert.text),
            )],
            [delete] if load.delete_task => {
                vec![(checker.table_statement(delete), delete.text.clone())]
            }
            _ => written
                .iter()
                .map(|it| match &it.kind {
                    StatementKind::Invoke(exec) => {
                        let (typed, text) = checker.record_macro(exec, group.upsert).unzip();
                        (typed, text.unwrap_or_default())
                    }
                    _ => (checker.record_statement(it), it.text.clone()),
                })
                .collect(),
        });
        let runs_macro =
            !load.protocol.is_bulk() && group.statements.iter().any(|it| it.exec().is_some());
        let statements = all(bound.into_iter().map(|(statement, text)| {
            let statement = statement?;
            let targets = targets.as_deref_mut()?;
            // Only the catalog knows which table a macro changes.
            if runs_macro && !targets.iter().any(|it| it.table.name == statement.table.name) {
                let table = Arc::clone(&statement.table);
                targets.push(Target {
                    table,
                    acquisition_errors: None,
                    application_errors: None,
                    work_table: None,
                });
            }
            let target = self.findings.ok(target_of(&statement, targets))?;
            Some(Dml { target, statement, text })
        }))?;
        Some(Group { statements, marks: group.marks })
    }
}

fn target_of(statement: &bind::RecordStatement, targets: &[Target]) -> Result<usize> {
    let table = &statement.table.name;
    targets.iter().position(|target| target.table.name == *table).ok_or_else(|| {
        if targets.iter().any(|target| target.table.name.may_be(table)) {
            return bind::unseen_table(table, statement.span);
        }
        let listed: Vec<_> = targets.iter().map(|it| format!("`{}`", it.table.name)).collect();
        Diagnostic::error(&WRONG_TARGET, format!("TargetTable does not name `{table}`"))
            .label(statement.span, "this statement changes it")
            .help(format!("it names {}; make the two agree", listed.join(", ")))
    })
}
