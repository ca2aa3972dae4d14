//! Turns a job into one of its shards, and says why it cannot be split.
//!
//! All the shards together must do what the whole job would. They run in any order, so each may do
//! only two things: load its own files, and send SQL that is as good twice as once.

use super::codes::{CANNOT_SHARD, ORDER_MATTERS};
use super::{
    DmlStatement, FileSource, Flow, Input, Job, Load, Loader, Output, Protocol, SqlStep, Verb, Work,
};
use crate::diagnostic::{Diagnostic, Span, number};
use crate::environment::Settings;
use crate::record::Shard;
use crate::sql::bind::usage;
use crate::sql::catalog::{ColumnDefault, Table, TableName, UniqueKey};
use crate::sql::syntax::ast::{self, Definition, Statement, StatementKind};

const APART: &str = "move it to a job of its own, and run that once, before or after the shards";

impl Job {
    /// Gives it the shard's name, files and helper tables, if `settings` name a shard. It may run
    /// only if nothing is returned.
    pub fn narrow_to_shard(&mut self, settings: &Settings) -> Vec<Diagnostic> {
        let Some(shard) = settings.shard.filter(|_| !self.only_reads()) else { return Vec::new() };
        if !self.restarts || self.resumption.is_some() {
            let cause =
                "each shard would run the whole script, since only TPT reads a set of files";
            return vec![refusal(cause).help("run it once, without --shard and PINTAIL_SHARD")];
        }
        self.name = shard.job_name(&self.name);
        let mut narrowing =
            Narrowing { shard, settings, tables: Tables::of(self), refusals: Vec::new() };
        for step in &mut self.steps {
            match &mut step.work {
                Work::Transfer(flow) => narrowing.flow(flow, step.span),
                Work::Sql(sql) => narrowing.sql(sql),
                Work::Commands(..) => {
                    narrowing.refuse(step.span, "each shard would run the command", APART);
                }
                _ => {}
            }
        }
        let mut refusals = narrowing.refusals;
        if settings.min_records > 0 {
            let cause = "--min-records concerns the whole input, which no shard sees";
            refusals.push(refusal(cause).help("give the shards --min-records 0"));
        }
        refusals
    }

    /// The tables that it loads records into.
    pub fn targets(&self) -> Vec<TableName> {
        self.loads().flat_map(|load| &load.targets).map(|it| it.table.name.clone()).collect()
    }

    fn loads(&self) -> impl Iterator<Item = &Load> {
        let flows = self.steps.iter().filter_map(|step| match &step.work {
            Work::Transfer(flow) => Some(flow),
            _ => None,
        });
        flows.flat_map(|flow| &flow.receivers).filter_map(|receiver| receiver.load())
    }
}

/// What a job does to which tables. They are known by their bare names, since a script can spell
/// one table's database in several ways.
struct Tables {
    helpers: Vec<String>,
    /// Those that it loads or creates.
    shared: Vec<String>,
}

impl Tables {
    fn of(job: &Job) -> Self {
        let helpers = job.loads().flat_map(Load::helper_tables).map(|(_, it)| it.name.name.clone());
        let mut shared: Vec<_> = job.targets().into_iter().map(|table| table.name).collect();
        for step in &job.steps {
            let Work::Sql(sql) = &step.work else { continue };
            for statement in sql.statements() {
                if let StatementKind::Definition(definition) = &statement.kind
                    && let Definition::CreateTable(table) = &**definition
                {
                    shared.push(table.name.name.text.clone());
                }
            }
        }
        Self { helpers: helpers.collect(), shared }
    }
}

fn is_among(table: &ast::TableName, names: &[String]) -> bool {
    names.iter().any(|name| table.name.is(name))
}

struct Narrowing<'a> {
    shard: Shard,
    settings: &'a Settings,
    tables: Tables,
    refusals: Vec<Diagnostic>,
}

impl Narrowing<'_> {
    fn refuse(&mut self, span: Span, cause: &str, help: &str) {
        self.refusals.push(refusal(cause).label(span, "here").help(help));
    }

    fn flow(&mut self, flow: &mut Flow, span: Span) {
        if flow.producers.is_empty() {
            self.refuse(span, "a step that reads no file would run in each shard", APART);
        }
        for producer in &mut flow.producers {
            match &mut producer.input {
                Input::Files(source) => self.source(source, producer.span),
                _ => self.refuse(producer.span, "each shard would get all the query's rows", APART),
            }
        }
        for receiver in &mut flow.receivers {
            match &mut receiver.output {
                Output::Tables(load) => self.load(load),
                _ => self.refuse(receiver.operator.span, "each shard would write this file", APART),
            }
        }
    }

    fn source(&mut self, source: &mut FileSource, span: Span) {
        let mapped = source.mapped(&self.settings.map);
        if !mapped.files.file_list && !mapped.files.has_wildcard() {
            let help = "put a wildcard in FileName, or run the job without --shard";
            self.refuse(span, "it reads one file, and shards take whole files", help);
        }
        if source.skip_rows > 0 && !source.skip_rows_every_file {
            let help = "if each file has a header, set SkipRowsEveryFile = 'Yes'";
            self.refuse(span, "SkipRows is for the first file, and each shard has its own", help);
        }
        if source.rows_per_instance.is_some() {
            let help = "leave it out, or run the job without --shard";
            self.refuse(span, "RowsPerInstance counts over all the files", help);
        }
        source.files.shard = Some(self.shard);
        // A device or a pipe can take the records of all.
        let is_special = |path: &std::path::Path| path.metadata().is_ok_and(|it| !it.is_file());
        if let Some((file, found)) = source.error_file.as_mut().zip(mapped.error_file)
            && !is_special(&found.path)
        {
            file.path = self.shard.file_name(&file.path);
            if mapped.files.takes(&self.shard.file_name(&found.path)) {
                let help = "give RecordErrorFileName a name that the wildcard does not match";
                self.refuse(span, "one shard would read another's bad records", help);
            }
        }
    }

    fn load(&mut self, load: &mut Load) {
        if load.delete_task {
            self.refuse(load.span, "each shard would run the DeleteTask", APART);
        } else if load.options.pause_acquisition {
            let help = "load the files without PauseAcq";
            self.refuse(load.span, "a table can wait for only one paused load", help);
        } else if !self.settings.independent_files {
            let ordered = load.statements().filter_map(|it| Some((it.span(), needs_order(it)?)));
            self.refusals.extend(ordered.take(1).map(|(span, cause)| order_matters(cause, span)));
        }
        let of_targets = load.targets.iter_mut().flat_map(|target| {
            [&mut target.acquisition_errors, &mut target.application_errors, &mut target.work_table]
        });
        for table in of_targets.chain([&mut load.error_table, &mut load.log_table]).flatten() {
            table.name.name = self.shard.table_name(&table.name.name);
        }
    }

    fn sql(&mut self, sql: &mut SqlStep) {
        let requests = sql.requests.iter_mut().filter_map(|request| request.parsed.as_mut().ok());
        for Statement { kind, span, .. } in requests.flatten() {
            let definition = match kind {
                StatementKind::Definition(definition) => &mut **definition,
                StatementKind::Session(_) | StatementKind::Query(_) | StatementKind::Show(_) => {
                    continue;
                }
                _ => {
                    self.refuse(*span, "each shard would run this statement", APART);
                    continue;
                }
            };
            let clash = match definition {
                Definition::DropTable(table) if is_among(table, &self.tables.shared) => {
                    self.refuse(*span, "each shard would drop the table that all need", APART);
                    continue;
                }
                Definition::DropTable(table) if is_among(table, &self.tables.helpers) => {
                    table.name.text = self.shard.table_name(&table.name.text);
                    continue;
                }
                Definition::DropTable(_) => number::NO_SUCH_OBJECT,
                Definition::CreateTable(table) if !table.with_data => number::TABLE_EXISTS,
                Definition::CreateDatabase(..) => number::DATABASE_EXISTS,
                Definition::Comment { .. }
                | Definition::NoEffect { .. }
                | Definition::ReleaseLoad(_) => continue,
                _ => {
                    self.refuse(*span, "each shard would run this statement", APART);
                    continue;
                }
            };
            if !sql.on_error.passes(clash) {
                let help = format!("add '{clash}' to the operator's ErrorList");
                self.refuse(*span, "this statement would fail in every shard but the first", &help);
            }
        }
    }
}

/// Why what a statement does with a record depends on the records before it.
fn needs_order(statement: &DmlStatement) -> Option<&'static str> {
    let DmlStatement::Written(written) = statement else { return None };
    if statement.exec().is_some() {
        Some("a macro may change rows")
    } else if statement.may(Verb::Update) {
        Some("it updates rows")
    } else if statement.may(Verb::Delete) {
        Some("it deletes rows")
    } else {
        let only_inserts = statement.verb().is_some() && usage(written, "").reads.is_empty();
        (!only_inserts).then_some("what it inserts depends on other rows")
    }
}

impl Loader {
    /// Why its tables make even an INSERT depend on the records before it. `loaded` are the
    /// targets of the whole job.
    pub fn ordered_by_tables(&self, loaded: &[TableName]) -> Option<Diagnostic> {
        // Elsewhere the record that loses a key is rejected, and so is accounted for.
        let drops_losers = self.protocol == Protocol::Stream
            && self.groups.iter().any(|group| !group.marks.duplicate_insert);
        let cause = self.targets.iter().find_map(|target| {
            let table = &*target.table;
            let mut links = table.foreign_keys.iter().filter(|key| key.child == table.name);
            if let Some(key) = links.find(|key| loaded.contains(&key.parent)) {
                return Some(format!(
                    "a row of `{}` needs its parent in `{}`",
                    key.child, key.parent
                ));
            }
            let has_key = table.unique_keys.iter().any(|key| chooses_a_row(key, table));
            (drops_losers && (has_key || !table.unique_expressions.is_empty())).then(|| {
                format!(
                    "`{}` has a unique key, and IGNORE keeps only the first record with each key",
                    table.name
                )
            })
        })?;
        Some(order_matters(&cause, self.span))
    }
}

/// Whether two records that differ can have the same key.
fn chooses_a_row(key: &UniqueKey, table: &Table) -> bool {
    let is_drawn = |column: &usize| matches!(&table.columns[*column].default, Some(ColumnDefault::Identity(it)) if it.always);
    key.columns.len() < table.columns.len() && !key.columns.iter().any(is_drawn)
}

fn refusal(cause: &str) -> Diagnostic {
    Diagnostic::error(&CANNOT_SHARD, format!("this job cannot be split into shards: {cause}"))
}

fn order_matters(cause: &str, span: Span) -> Diagnostic {
    let message = format!("shards run in any order, and this load depends on the order: {cause}");
    Diagnostic::error(&ORDER_MATTERS, message).label(span, "here").help(
        "run it without --shard; or, if no two files concern the same row, add --independent-files",
    )
}
