//! Finds what Teradata would refuse in a load of any language.

mod keys;
mod statements;
mod targets;

use std::sync::Arc;

use super::statement::{Change, written};
use super::{Load, Protocol};
use crate::diagnostic::{Diagnostic, number};
use crate::sql::Difference;
use crate::sql::catalog::{Catalog, Lookup, Table, TableName};
use crate::sql::syntax::ast::{self as sql, StatementKind};

type Check = fn(&LoadView, &mut Vec<Diagnostic>);

const CHECKS: &[(Difference, Check)] = &[
    (Difference::UnloadableTable, targets::unloadable_table),
    (Difference::ExtendedProtocol, targets::extended_protocol),
    (Difference::TooManyTargets, targets::too_many_targets),
    (Difference::LoadExpression, statements::load_expression),
    (Difference::MergeUnderUpdate, statements::merge_under_update),
    (Difference::UpsertKeyMismatch, statements::upsert_key_mismatch),
    (Difference::ReadsOtherRows, statements::reads_other_rows),
    (Difference::PartialIndex, keys::partial_primary_index),
    (Difference::OrInCondition, keys::or_in_where),
    (Difference::IndexUpdated, keys::primary_index_updated),
    (Difference::DeleteTaskByKey, keys::delete_task_by_key),
    (Difference::MissingCondition, keys::missing_condition),
];

/// A load, with the tables as it finds them.
#[derive(Clone, Copy)]
pub struct LoadView<'a> {
    pub load: &'a Load,
    pub catalog: &'a dyn Catalog,
}

impl<'a> LoadView<'a> {
    /// A warning for each place of the differences that are `wanted`.
    pub fn differences(&self, wanted: impl Fn(Difference) -> bool) -> Vec<Diagnostic> {
        let mut findings = Vec::new();
        for (_, check) in CHECKS.iter().filter(|(difference, _)| wanted(*difference)) {
            check(self, &mut findings);
        }
        for found in &mut findings {
            if found.database_code == Some(number::INVALID_LOAD_UPDATE) {
                found.database_code = self.number_of_statement(found);
            }
        }
        findings
    }

    /// Update has a number for each kind of statement that it refuses. The others' are not known.
    fn number_of_statement(&self, found: &Diagnostic) -> Option<u16> {
        let place = found.labels.first().filter(|_| self.load.protocol == Protocol::Update)?.span;
        let statement = self.statements().find(|statement| {
            statement.span.source == place.source && statement.span.range().contains(&place.start)
        });
        Some(match statement.map(|statement| &statement.kind) {
            Some(StatementKind::Delete(_)) => number::INVALID_LOAD_DELETE,
            Some(StatementKind::Insert(_)) => number::INVALID_LOAD_INSERT,
            _ => number::INVALID_LOAD_UPDATE,
        })
    }

    /// Of two wordings, the one for the language that the load is written in.
    fn either(&self, of_tpt: &'static str, of_utilities: &'static str) -> &'static str {
        if self.load.task.is_some() { of_utilities } else { of_tpt }
    }

    pub fn table(&self, name: &TableName) -> Option<Arc<Table>> {
        match self.catalog.find(name) {
            Ok(Lookup::Table(table)) => Some(table),
            _ => None,
        }
    }

    /// The table that a statement names, if its columns are known.
    pub fn target(&self, name: &sql::TableName) -> Option<Arc<Table>> {
        self.table(&name.resolve(&self.load.database))
    }

    pub fn statements(&self) -> impl Iterator<Item = &'a sql::Statement> + use<'a> {
        self.load.groups.iter().flat_map(written)
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'a>> + use<'a> {
        self.statements().filter_map(Change::of)
    }
}
