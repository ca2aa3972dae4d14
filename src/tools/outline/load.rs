//! The outline of a consumer that changes tables.

use super::{Dml, Fate, Group, HelperTable, Load, Outliner};
use crate::diagnostic::Result;
use crate::engine;
use crate::plan::{self, DmlGroup, DmlStatement, LoadOptions, Loader, MarkKind, Protocol, Verb};

impl Outliner<'_> {
    pub(super) fn load(&self, load: &plan::Load, bound: Option<&Loader>) -> Result<Load> {
        let described = bound.map(|loader| engine::describe(loader, self.catalog)).transpose()?;
        let mut executions = described.into_iter().flatten();
        let mut groups = Vec::new();
        for (condition, range) in &load.routes {
            let otherwise =
                (load.routes.len() > 1 && load.task.is_none()).then(|| "ELSE".to_owned());
            let when = condition.as_ref().map(|it| self.written(it.sql.span)).or(otherwise);
            for (index, group) in load.groups.iter().enumerate().take(range.end).skip(range.start) {
                let texts = match bound.and_then(|loader| loader.groups.get(index)) {
                    Some(bound) => bound.statements.iter().map(|dml| dml.text.clone()).collect(),
                    None => untyped_texts(group),
                };
                let statements = texts.into_iter().map(|text| {
                    let (shown, mut execution) = (self.shown(&text), executions.next());
                    if !self.with_sql || shown != text {
                        execution.iter_mut().for_each(|execution| execution.sql.clear());
                    }
                    Dml { text: shown, execution }
                });
                let options =
                    if load.delete_task { Vec::new() } else { options(group, load.protocol) };
                groups.push(Group {
                    when: when.clone(),
                    options,
                    statements: statements.collect(),
                });
            }
        }
        let helper_tables = load.helper_tables().map(|(role, table)| HelperTable {
            role,
            name: table.name.to_string(),
            after_success: fate(role, &load.options),
        });
        Ok(Load {
            protocol: load.protocol,
            targets: load.targets.iter().map(|target| target.table.name.to_string()).collect(),
            error_limit: load.options.error_limit.map(Into::into),
            pauses: load.options.pause_acquisition,
            delete_task: load.delete_task,
            groups,
            helper_tables: helper_tables.collect(),
        })
    }
}

fn untyped_texts(group: &DmlGroup) -> Vec<String> {
    let texts = group.statements.iter().map(|statement| match statement {
        DmlStatement::Written(statement) => statement.text.clone(),
        DmlStatement::Insert(table) => format!("$INSERT '{}'", table.name),
    });
    let texts: Vec<_> = texts.collect();
    if group.upsert { vec![texts.join(" ELSE ")] } else { texts }
}

fn options(group: &DmlGroup, protocol: Protocol) -> Vec<String> {
    let can_meet = |(kind, verb, _): &(MarkKind, Verb, bool)| {
        let rules = protocol.rules();
        let of_protocol =
            rules.changes_rows && (rules.marks_extra_rows || *kind != MarkKind::Extra);
        of_protocol && group.statements.iter().any(|request| request.may(*verb))
    };
    let spelled = |(kind, verb, marked): (MarkKind, Verb, bool)| {
        format!("{} {kind:?} {verb:?} ROWS", if marked { "MARK" } else { "IGNORE" }).to_uppercase()
    };
    group.marks.each().into_iter().filter(can_meet).map(spelled).collect()
}

fn fate(role: &str, options: &LoadOptions) -> Fate {
    let (drops, dropped) = match role {
        "log table" => (options.drop_log_table, Fate::Dropped),
        "work table" => (options.drop_work_table, Fate::Dropped),
        _ => (options.drop_error_table, Fate::DroppedIfEmpty),
    };
    if drops && !options.pause_acquisition { dropped } else { Fate::Kept }
}
