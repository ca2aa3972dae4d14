//! The names of a load's targets, and of its error, work and log tables.

use std::collections::HashMap;

use super::sql::table_name;
use super::{Compiler, Operator};
use crate::plan::{ErrorTables, Load, Named, TargetNames};
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast;

/// The characters of a target's name that fit before a suffix.
const LONGEST_STEM: usize = 125;

/// What the job's earlier loads have named.
#[derive(Default)]
pub struct HelperTables {
    uses: HashMap<TableName, usize>,
}

impl HelperTables {
    /// `name`, or `name_2` and so on if it is taken. A paused load's names stay free, since the
    /// step that finishes it must get the same.
    fn unused(&mut self, name: TableName, pauses: bool) -> TableName {
        let uses = self.uses.entry(name.clone()).or_default();
        let number = *uses + 1;
        *uses += usize::from(!pauses);
        match number {
            1 => name,
            _ => TableName { name: format!("{}_{number}", name.name), ..name },
        }
    }
}

impl Compiler<'_> {
    /// The tables in TargetTable.
    pub(super) fn listed_targets(&mut self, operator: &Operator) -> Vec<ast::TableName> {
        let attributes = &operator.attributes;
        if attributes.operator_type.attribute("TargetTable").is_some() {
            self.complete &= !attributes.is_unknown("TargetTable");
        }
        let names = attributes.values("TargetTable").iter().filter(|it| !it.as_str().is_empty());
        names.filter_map(|name| self.parse(name, table_name)).collect()
    }

    pub(super) fn name_tables(
        &mut self,
        load: &mut Load,
        operator: &Operator,
        listed: &[ast::TableName],
    ) {
        if !operator.attributes.is_set("WorkingDatabase") {
            load.imply_database(listed);
        }
        let listed = listed.iter().map(|table| Named::resolve(table, &load.database));
        let mut tables: Vec<_> = listed.collect();
        if tables.is_empty() {
            tables = load.written_tables();
        }
        let (protocol, database) = (load.protocol, load.database.as_str());
        let job =
            Named { name: TableName::new(database, &self.script.job_name), span: operator.span };
        let mut helper = |attributes: &[&str], index: usize, stem: &Named, suffix: &str| {
            self.helper_table(operator, database, attributes, index).unwrap_or_else(|| {
                let pauses = operator.attributes.flag("PauseAcq");
                let name = self.helper_tables.unused(suffixed(&stem.name, suffix), pauses);
                Named { name, span: stem.span }
            })
        };
        if protocol.rules().error_tables == ErrorTables::One {
            load.error_table = Some(helper(&["ErrorTable"], 0, &job, "_ET"));
            load.log_table = Some(helper(&["LogTable"], 0, &job, "_RL"));
        } else if let Some(first) = tables.first().filter(|_| protocol.is_bulk()) {
            load.log_table = Some(helper(&["LogTable"], 0, first, "_RL"));
        }
        for (index, table) in tables.into_iter().enumerate() {
            let mut named = |wanted: bool, attributes: &[&str], suffix| {
                wanted.then(|| helper(attributes, index, &table, suffix))
            };
            load.targets.push(TargetNames {
                acquisition_errors: named(
                    protocol.is_bulk(),
                    &["ErrorTable1", "ErrorTable"],
                    "_ET",
                ),
                application_errors: named(protocol.is_bulk(), &["ErrorTable2"], "_UV"),
                work_table: named(protocol.rules().has_work_tables, &["WorkTable"], "_WT"),
                table,
            });
        }
    }

    /// The table that the first of `attributes` to be set names for the target at `index`.
    fn helper_table(
        &mut self,
        operator: &Operator,
        database: &str,
        attributes: &[&str],
        index: usize,
    ) -> Option<Named> {
        let mut values =
            attributes.iter().filter_map(|it| operator.attributes.values(it).get(index));
        let text = values.find(|text| !text.as_str().trim().is_empty())?;
        let table = Named::resolve(&self.parse(text, table_name)?, database);
        self.helper_tables.uses.entry(table.name.clone()).or_insert(1);
        Some(table)
    }
}

fn suffixed(table: &TableName, suffix: &str) -> TableName {
    let qualifier = table.to_string().chars().count() - table.name.chars().count();
    let stem = table.name.chars().take(LONGEST_STEM.saturating_sub(qualifier).max(1));
    TableName::new(&table.database, stem.chain(suffix.chars()).collect::<String>())
}
