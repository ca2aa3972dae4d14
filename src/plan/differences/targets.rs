//! The tables that Teradata does not load in bulk.

use super::LoadView;
use crate::diagnostic::Diagnostic;
use crate::plan::{DmlGroup, Protocol};
use crate::sql::Difference;
use crate::sql::catalog::{Column, Lookup, Origin, Table};
use crate::value::DataType;

pub(super) fn unloadable_table(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    let targets = loading.load.targets.iter().filter(|_| loading.load.protocol == Protocol::Load);
    for target in targets.map(|target| &target.table) {
        let obstacle = match loading.catalog.find(&target.name) {
            Ok(Lookup::View(_)) => Some("is a view".into()),
            Ok(Lookup::Table(table)) => loading.bulk_obstacle(&table),
            _ => None,
        };
        findings.extend(obstacle.map(|obstacle| {
            Difference::UnloadableTable
                .warning(format!("Teradata cannot Load {}, which {obstacle}", target.name))
                .label(target.span, "only Pintail can load this")
                .help(loading.either(
                    "use the Update or Inserter operator, or load a plain table first",
                    "use TPump, or load a plain table first",
                ))
        }));
    }
}

pub(super) fn extended_protocol(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    let load = loading.load;
    let is_limited = |group: &&DmlGroup| {
        load.protocol == Protocol::Update
            && (load.delete_task || group.statements.len() > 1 && !group.upsert)
    };
    let Some(group) = load.groups.iter().find(is_limited) else { return };
    let mut tables = load.targets.iter().filter_map(|target| loading.table(&target.table.name));
    let found = tables.find_map(|table| Some((loading.bulk_obstacle(&table)?, table)));
    let Some((obstacle, table)) = found else { return };
    let (label, help) = match load.delete_task {
        true => (
            "Teradata runs no delete task on it",
            loading.either("run the DELETE with the DDL operator", "run the DELETE outside a task"),
        ),
        false => ("Teradata takes one statement here", "give each statement a group of its own"),
    };
    findings.push(
        Difference::ExtendedProtocol
            .warning(format!("{} {obstacle}", table.name))
            .label(group.span, label)
            .help(help),
    );
}

pub(super) fn too_many_targets(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    let sixth = loading.load.targets.get(5).filter(|_| loading.load.protocol == Protocol::Update);
    findings.extend(sixth.map(|target| {
        Difference::TooManyTargets
            .warning(loading.either(
                "Teradata's Update operator takes at most five tables",
                "MultiLoad takes at most five tables",
            ))
            .label(target.table.span, "the sixth")
            .help(loading.either(
                "split the step, or use the Stream operator",
                "split the task, or use TPump",
            ))
    }));
}

impl LoadView<'_> {
    /// What keeps Teradata from loading `table` with the plain protocol of this operator, in
    /// words that can follow the table's name.
    fn bulk_obstacle(&self, table: &Table) -> Option<String> {
        let is_load = self.load.protocol == Protocol::Load;
        let is_large = |column: &&Column| {
            use DataType::{Blob, Clob, Json, Xml};
            matches!(column.value_type.data, Blob { .. } | Clob { .. } | Json | Xml)
        };
        let declared = self.catalog.declaration(&table.name).ok().flatten();
        let has_plain_index = declared.iter().flat_map(|it| &it.indexes).any(|it| !it.primary);
        let is_teradata = table.origin == Origin::Teradata;
        let obstacle = if table.unique_keys.iter().any(|key| !key.primary) {
            "a unique secondary index".into()
        } else if is_load && has_plain_index {
            "a secondary index".into()
        } else if !table.foreign_keys.is_empty() {
            "a foreign key".into()
        } else if let Some(column) = table.columns.iter().find(is_large).filter(|_| is_teradata) {
            format!("the {} column `{}`", column.value_type.data, column.name)
        } else if !is_load && is_teradata && table.primary_index.is_empty() {
            "no primary index".into()
        } else {
            return None;
        };
        Some(format!("has {obstacle}"))
    }
}
