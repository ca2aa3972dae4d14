//! Teradata finds each record's rows by the primary index, which limits WHERE and SET in a load.

use super::LoadView;
use crate::diagnostic::Diagnostic;
use crate::plan::Protocol;
use crate::plan::statement::is_unknown;
use crate::sql::Difference;
use crate::sql::syntax::ast::ExpressionKind;

pub(super) fn missing_condition(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    if loading.load.protocol == Protocol::Update && !loading.load.delete_task {
        let unkeyed = loading.changes().filter(|change| change.condition.is_none());
        findings.extend(unkeyed.map(|change| Difference::MissingCondition.at(change.span)));
    }
}

pub(super) fn partial_primary_index(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    if loading.load.protocol != Protocol::Update || loading.load.delete_task {
        return;
    }
    for change in loading.changes().filter(|change| change.from.is_empty()) {
        // Other checks report a missing WHERE, and an OR.
        let Some(condition) = change.condition else { continue };
        let is_open = |term: &&_| is_unknown(term) || matches!(term.kind, ExpressionKind::Or(_));
        if change.terms().iter().any(is_open) {
            continue;
        }
        let message = match loading.target(change.target) {
            Some(table) => match change.unfixed(&table, &table.primary_index)[..] {
                [] => continue,
                ref missing => format!("WHERE lacks `{} = ...`", missing.join(" = ...` and `")),
            },
            None if change.equalities().is_empty() => "WHERE has no `column = value`".into(),
            None => continue,
        };
        findings.push(
            Difference::PartialIndex
                .warning(message)
                .label(condition.span, "Teradata needs the whole primary index here")
                .help(loading.either(
                    "give each primary index column with =, or use the Stream operator",
                    "give each primary index column with =, or use TPump",
                )),
        );
    }
}

pub(super) fn or_in_where(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    if loading.load.protocol != Protocol::Update || loading.load.delete_task {
        return;
    }
    for condition in loading.changes().filter_map(|change| change.condition) {
        let or = condition.descendants().find(|it| matches!(it.kind, ExpressionKind::Or(_)));
        findings.extend(or.map(|or| {
            Difference::OrInCondition
                .warning(loading.either(
                    "Teradata's Update operator takes no OR in WHERE",
                    "MultiLoad takes no OR in WHERE",
                ))
                .label(or.span, "only Pintail can run this")
                .help(loading.either(
                    "write a statement for each alternative, or use the Stream operator",
                    "write a statement for each alternative, or use TPump",
                ))
        }));
    }
}

pub(super) fn primary_index_updated(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    for change in loading.changes() {
        let Some(table) = loading.target(change.target) else { continue };
        for column in change.assignments.iter().map(|assignment| &assignment.column) {
            if table.column_named(&column.text).is_some_and(|it| table.primary_index.contains(&it))
            {
                findings.push(
                    Difference::IndexUpdated
                        .warning(format!(
                            "`{}` is in the primary index of {}",
                            column.text, table.name
                        ))
                        .label(column.span, "Teradata would not update it in a load")
                        .help("leave it out of SET, or DELETE the row and INSERT the new one"),
                );
            }
        }
    }
}

pub(super) fn delete_task_by_key(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    for change in loading.changes().filter(|_| loading.load.delete_task) {
        let Some(table) = loading.target(change.target) else { continue };
        let key = table.unique_keys.iter().find(|key| key.primary);
        if let Some((key, condition)) = key.zip(change.condition)
            && change.unfixed(&table, &key.columns).is_empty()
        {
            findings.push(
                Difference::DeleteTaskByKey
                    .warning("Teradata runs no delete task on a unique primary index value")
                    .label(condition.span, "this picks one row")
                    .help(loading.either(
                        "remove DeleteTask, or run the DELETE with the DDL operator",
                        "run the DELETE outside a task",
                    )),
            );
        }
    }
}
