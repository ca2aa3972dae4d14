//! The tables and files that a job reads and writes, as far as its text tells.

use super::{Touched, file};
use crate::plan::{Flow, Job, Request, Requests, Work};
use crate::sql::bind::{query_usage, usage};
use crate::sql::syntax::ast::{Definition, SessionStatement, Statement, StatementKind, TableName};

impl Touched {
    pub(super) fn by(job: &Job) -> Self {
        let mut touched = Self::default();
        for step in &job.steps {
            match &step.work {
                Work::Sql(requests) => touched.requests(requests),
                Work::Transfer(flow) => touched.flow(flow),
                Work::Commands(..) | Work::Unknown => {}
            }
        }
        touched
    }

    fn requests(&mut self, requests: &Requests) {
        self.files_read.extend(file(requests.file.clone()));
        let mut database = requests.operator.database();
        for statement in requests.groups.iter().flat_map(|group| &group.statements) {
            self.statement(statement, database);
            match &statement.kind {
                StatementKind::Definition(definition) => self.definition(definition, database),
                StatementKind::Session(SessionStatement::Database(name)) => database = &name.text,
                _ => {}
            }
        }
    }

    fn statement(&mut self, statement: &Statement, database: &str) {
        let usage = usage(statement, database);
        self.tables_read.extend(usage.reads.iter().map(ToString::to_string));
        self.tables_written.extend(usage.writes.iter().map(ToString::to_string));
    }

    fn definition(&mut self, definition: &Definition, database: &str) {
        let name = |table: &TableName| table.resolve(database).to_string();
        let (dropped, created) = match definition {
            Definition::CreateTable(create) => (None, Some(&create.name)),
            Definition::CreateView(create) => (None, Some(&create.name)),
            Definition::DropTable(table) | Definition::DropView(table) => (Some(table), None),
            Definition::RenameTable { from, to } | Definition::RenameView { from, to } => {
                (Some(from), Some(to))
            }
            Definition::AlterTable { table, .. } => {
                return self.tables_written.extend([name(table)]);
            }
            _ => return,
        };
        self.tables_dropped.extend(dropped.map(name));
        self.tables_created.extend(created.map(name));
        self.tables_written.extend(created.map(name));
    }

    fn flow(&mut self, flow: &Flow) {
        for producer in &flow.producers {
            let operator = &producer.operator;
            self.files_read.extend(file(producer.path()));
            self.files_written.extend(file(producer.error_file()));
            for (query, _) in producer.queries() {
                let tables = query_usage(query, operator.database());
                self.tables_read.extend(tables.iter().map(ToString::to_string));
            }
        }
        for receiver in &flow.receivers {
            self.files_written.extend(file(receiver.path()));
            let Some(load) = receiver.load() else { continue };
            self.tables_written.extend(load.targets.iter().map(|it| it.table.name.to_string()));
            self.tables_created.extend(load.helper_tables().map(|(_, it)| it.name.to_string()));
            for request in load.requests() {
                if let Request::Written(statement) = request {
                    let reads = usage(statement, &load.database).reads;
                    self.tables_read.extend(reads.iter().map(ToString::to_string));
                }
            }
        }
    }
}
