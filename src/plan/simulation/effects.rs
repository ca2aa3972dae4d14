//! The tables and files that a step reads and writes, as far as its text tells.

use std::path::PathBuf;

use crate::plan::{DmlStatement, Flow, Input, Producer, Queries};
use crate::sql::bind::{query_usage, usage};
use crate::sql::catalog::TableName;
use crate::sql::syntax::ast::{self, Definition, SessionStatement, Statement, StatementKind};

/// In the order of use. A file's name may hold wildcards.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub read: Vec<TableName>,
    pub written: Vec<TableName>,
    pub created: Vec<TableName>,
    pub altered: Vec<TableName>,
    /// Or renamed.
    pub dropped: Vec<TableName>,
    /// The macros, procedures and functions that it makes.
    pub routines: Vec<TableName>,
    pub files_read: Vec<PathBuf>,
    pub files_written: Vec<PathBuf>,
    /// Whether it may make or drop more than is listed.
    pub open_ended: bool,
    /// Whether it changes where names without a database go.
    pub moves: bool,
}

impl Effects {
    pub(super) fn add_statement(&mut self, statement: &Statement, database: &str) {
        let usage = usage(statement, database);
        self.read.extend(usage.reads);
        self.written.extend(usage.writes);
        self.routines.extend(statement.routine().map(|routine| routine.name.resolve(database)));
        match &statement.kind {
            StatementKind::Definition(definition) => self.add_definition(definition, database),
            StatementKind::Session(SessionStatement::Database(_)) => self.moves = true,
            _ => {}
        }
    }

    fn add_definition(&mut self, definition: &Definition, database: &str) {
        let name = |table: &ast::TableName| table.resolve(database);
        let (dropped, created) = match definition {
            Definition::CreateTable(create) => (None, Some(&create.name)),
            Definition::CreateView(create) => (None, Some(&create.name)),
            Definition::DropTable(table) | Definition::DropView(table) => (Some(table), None),
            Definition::RenameTable { from, to } | Definition::RenameView { from, to } => {
                (Some(from), Some(to))
            }
            Definition::AlterTable { table, .. } => {
                self.altered.push(name(table));
                return self.written.push(name(table));
            }
            Definition::EmptyDatabase(_)
            | Definition::DropDatabase(_)
            | Definition::CreateErrorTable { .. }
            | Definition::DropErrorTable(_) => {
                return self.open_ended = true;
            }
            _ => return,
        };
        self.dropped.extend(dropped.map(name));
        self.created.extend(created.map(name));
        self.written.extend(created.map(name));
    }

    pub(super) fn add_flow(&mut self, flow: &Flow) {
        for producer in &flow.producers {
            self.files_read.extend(producer.path());
            self.files_written.extend(producer.error_file());
            if let Input::Queries(Queries { export: Some(export), .. }) = &producer.input {
                self.files_read.extend(export.parameters.as_ref().and_then(Producer::path));
                self.files_written.extend(export.reload_script.clone());
            }
            for (query, _) in producer.queries() {
                self.read.extend(query_usage(query, producer.operator.database()));
            }
        }
        for receiver in &flow.receivers {
            self.files_written.extend(receiver.path());
            let Some(load) = receiver.load() else { continue };
            self.written.extend(load.targets.iter().map(|target| target.table.name.clone()));
            self.created.extend(load.helper_tables().map(|(_, table)| table.name.clone()));
            for statement in load.statements() {
                if let DmlStatement::Written(statement) = statement {
                    self.read.extend(usage(statement, &load.database).reads);
                }
            }
        }
    }
}
