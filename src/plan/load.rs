//! What a step does to tables with each record.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::ops::Range;

use super::codes::{TABLE_CLASH, UNFIT_STATEMENT};
use super::{Formula, Marks, Protocol, Receiver, Task, Tolerance, Verb};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::sql::bind::usage;
use crate::sql::catalog::{RoutineKind, TableName};
use crate::sql::syntax::ast::{self, MergeAction, Name, Statement, StatementKind};

#[derive(Clone, Debug)]
pub struct Load {
    pub protocol: Protocol,
    /// Where its table names without a database go.
    pub database: String,
    /// As TargetTable lists them, or for Stream and Inserter as the statements first name them.
    pub targets: Vec<TargetNames>,
    /// Stream's one error table.
    pub error_table: Option<Named>,
    pub log_table: Option<Named>,
    /// One DELETE on the whole table, with the first record if there are any.
    pub delete_task: bool,
    pub options: LoadOptions,
    pub groups: Vec<DmlGroup>,
    /// The groups of each branch of CASE. Without CASE there is one, with no condition.
    pub routes: Vec<(Option<Formula>, Range<usize>)>,
    pub task: Option<Task>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct LoadOptions {
    /// For each instance.
    pub error_limit: Option<NonZeroU64>,
    /// Only an empty one is ever dropped.
    pub drop_error_table: bool,
    pub append_error_table: bool,
    pub stop_at_duplicate: bool,
    pub drop_log_table: bool,
    pub drop_work_table: bool,
    /// Keeps the records for a later job, and leaves the targets as they are.
    pub pause_acquisition: bool,
    /// None leaves it to each target.
    pub altered_values: Option<Tolerance>,
    pub leading_zeros: Tolerance,
}

impl Default for LoadOptions {
    fn default() -> Self {
        Self {
            error_limit: None,
            drop_error_table: true,
            append_error_table: false,
            stop_at_duplicate: false,
            drop_log_table: true,
            drop_work_table: true,
            pause_acquisition: false,
            altered_values: None,
            leading_zeros: Tolerance::Accept,
        }
    }
}

#[derive(Clone, Debug)]
pub struct TargetNames {
    pub table: Named,
    pub acquisition_errors: Option<Named>,
    pub application_errors: Option<Named>,
    pub work_table: Option<Named>,
}

#[derive(Clone, Debug)]
pub struct DmlGroup {
    pub statements: Vec<DmlStatement>,
    /// Whether INSERT FOR MISSING UPDATE ROWS makes the two statements one.
    pub upsert: bool,
    pub marks: Marks,
    /// Each `:name` in the statements, and the names in SERIALIZE and USE.
    pub fields: Vec<Name>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum DmlStatement {
    Written(Statement),
    /// `$INSERT`: each column of the table takes the field of its name.
    Insert(Named),
}

/// A table, and the place that names it or that its default name comes from.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: TableName,
    pub span: Span,
}

impl Named {
    pub fn resolve(table: &ast::TableName, database: &str) -> Self {
        Self { name: table.resolve(database), span: table.span() }
    }

    /// As SQL that means this table in any default database.
    pub fn written(&self) -> ast::TableName {
        let name = |text: &str| Name { text: text.into(), span: self.span };
        ast::TableName { database: Some(name(&self.name.database)), name: name(&self.name.name) }
    }
}

impl Load {
    /// With no statement and no table yet.
    pub fn new(protocol: Protocol, database: &str, span: Span) -> Self {
        Self {
            protocol,
            database: database.into(),
            targets: Vec::new(),
            error_table: None,
            log_table: None,
            delete_task: false,
            options: LoadOptions::default(),
            groups: Vec::new(),
            routes: Vec::new(),
            task: None,
            span,
        }
    }

    pub fn statements(&self) -> impl Iterator<Item = &DmlStatement> {
        self.groups.iter().flat_map(|group| &group.statements)
    }

    /// Each field that CASE or a statement names.
    pub fn fields_used(&self) -> Vec<&Name> {
        let conditions = self.routes.iter().filter_map(|(condition, _)| condition.as_ref());
        let in_statements = self.groups.iter().flat_map(|group| &group.fields);
        conditions.flat_map(Formula::fields).chain(in_statements).collect()
    }

    /// The tables that the statements change, in written order.
    pub fn written_tables(&self) -> Vec<Named> {
        let mut tables = indexmap::IndexMap::new();
        for request in self.statements() {
            let names = match request {
                DmlStatement::Written(statement) => usage(statement, &self.database).writes,
                DmlStatement::Insert(table) => vec![table.name.clone()],
            };
            names.into_iter().for_each(|name| _ = tables.entry(name).or_insert(request.span()));
        }
        tables.into_iter().map(|(name, span)| Named { name, span }).collect()
    }

    /// The logon's default database, which Pintail cannot know, shows when the `listed` targets and a
    /// statement name one table and only one of them gives its database.
    pub fn imply_database(&mut self, listed: &[ast::TableName]) {
        let listed: Vec<_> = listed.iter().map(|table| table.resolve(&self.database)).collect();
        let stray =
            self.written_tables().into_iter().map(|it| it.name).find(|it| !listed.contains(it));
        let Some(stray) = stray else { return };
        let namesake =
            listed.into_iter().find(|table| table.name.eq_ignore_ascii_case(&stray.name));
        let database = match namesake.map(|namesake| [stray.database, namesake.database]) {
            Some([default, written] | [written, default]) if default == self.database => written,
            _ => return,
        };
        for request in self.groups.iter_mut().flat_map(|group| &mut group.statements) {
            match request {
                DmlStatement::Insert(table) if table.name.database == self.database => {
                    table.name.database.clone_from(&database);
                }
                _ => {}
            }
        }
        self.database = database;
    }

    /// The tables that it creates, each with its role.
    pub fn helper_tables(&self) -> impl Iterator<Item = (&'static str, &Named)> {
        let of_targets = self.targets.iter().flat_map(|target| {
            [
                ("error table 1", &target.acquisition_errors),
                ("error table 2", &target.application_errors),
                ("work table", &target.work_table),
            ]
        });
        let all =
            of_targets.chain([("error table", &self.error_table), ("log table", &self.log_table)]);
        all.filter_map(|(role, table)| Some((role, table.as_ref()?)))
    }
}

impl DmlStatement {
    pub fn exec(&self) -> Option<&ast::Invocation> {
        let DmlStatement::Written(Statement { kind: StatementKind::Invoke(call), .. }) = self
        else {
            return None;
        };
        (call.kind == RoutineKind::Macro).then_some(&**call)
    }

    /// None for MERGE and EXEC.
    pub fn verb(&self) -> Option<Verb> {
        match self {
            DmlStatement::Insert(_) => Some(Verb::Insert),
            DmlStatement::Written(statement) => match statement.kind {
                StatementKind::Insert(_) => Some(Verb::Insert),
                StatementKind::Update(_) => Some(Verb::Update),
                StatementKind::Delete(_) => Some(Verb::Delete),
                _ => None,
            },
        }
    }

    /// Whether any part of it has this verb.
    pub fn may(&self, verb: Verb) -> bool {
        let DmlStatement::Written(statement) = self else { return verb == Verb::Insert };
        match &statement.kind {
            StatementKind::Update(update) if verb == Verb::Insert => update.otherwise.is_some(),
            StatementKind::Invoke(_) => true,
            StatementKind::Merge(merge) => merge.clauses.iter().any(|clause| match clause.action {
                MergeAction::Insert { .. } => verb == Verb::Insert,
                MergeAction::Update(_) => verb == Verb::Update,
                MergeAction::Delete => verb == Verb::Delete,
            }),
            _ => self.verb() == Some(verb),
        }
    }

    /// Whether `protocol` runs this kind of statement.
    pub fn check(&self, protocol: Protocol) -> Result<()> {
        let DmlStatement::Written(statement) = self else { return Ok(()) };
        let inserts_only = !protocol.rules().changes_rows;
        let help = match statement.kind {
            StatementKind::Insert(_) => return Ok(()),
            StatementKind::Invoke(_) if self.exec().is_some() => {
                if !inserts_only {
                    return Ok(());
                }
                "use Stream to run a macro for each record"
            }
            StatementKind::Update(_) | StatementKind::Delete(_) | StatementKind::Merge(_) => {
                if !inserts_only {
                    return Ok(());
                }
                "use Update or Stream to change rows that are already there"
            }
            _ => "send this to the DDL operator, in a step of its own",
        };
        let verbs = if inserts_only { "INSERT" } else { "INSERT, UPDATE, DELETE and MERGE" };
        Err(Diagnostic::error(&UNFIT_STATEMENT, format!("{protocol} runs only {verbs}"))
            .label(statement.span, "not this")
            .help(help))
    }

    pub fn span(&self) -> Span {
        match self {
            DmlStatement::Written(statement) => statement.span,
            DmlStatement::Insert(table) => table.span,
        }
    }
}

/// Helper tables are created and dropped, so none may be another table of the step.
pub fn table_clashes(receivers: &[Receiver]) -> Vec<Diagnostic> {
    let mut clashes = Vec::new();
    let loads = || receivers.iter().filter_map(Receiver::load);
    let mut roles: HashMap<&TableName, (&str, Span)> = HashMap::new();
    for load in loads() {
        let mut listed = HashMap::new();
        for Named { name, span } in load.targets.iter().map(|target| &target.table) {
            if let Some(first) = listed.insert(name, *span) {
                clashes.push(clash(name, ("a target", *span), ("a target", first)));
            }
            roles.insert(name, ("a target", *span));
        }
    }
    for (role, Named { name, span }) in loads().flat_map(Load::helper_tables) {
        if let Some(first) = roles.insert(name, (role, *span)) {
            clashes.push(clash(name, (role, *span), first));
        }
    }
    clashes
}

fn clash(table: &TableName, second: (&str, Span), first: (&str, Span)) -> Diagnostic {
    Diagnostic::error(&TABLE_CLASH, format!("`{table}` is named twice in one step"))
        .label(second.1, format!("as {}", second.0))
        .label(first.1, format!("as {}", first.0))
        .help("give each target, error table, work table and log table a name of its own")
}
