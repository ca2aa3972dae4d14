use std::collections::HashSet;

use super::{Findings, rule};
use crate::diagnostic::number;
use crate::plan::{SqlStep, Work};
use crate::sql::syntax::ast::{Definition, StatementKind};
use crate::tools::lint::subject::{Subject, error_tables, statements};

rule! {
    /// A step drops a table that the job makes later, and ErrorList does not excuse its absence.
    ///
    /// Such a table is missing on the first run, and an error, log or work table is missing after
    /// every clean one, so the DROP fails and ends the job. Set `ErrorList = '3807'`.
    "unguarded-drop", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let mut made_later = HashSet::new();
    for step in subject.job.steps.iter().rev() {
        for (operator, load) in subject.loads(step) {
            let work = load.targets.iter().flat_map(|target| &target.work_table);
            let helpers = error_tables(operator, load).chain(work).chain(&load.log_table);
            made_later.extend(helpers.map(|table| table.name.clone()));
        }
        let Work::Sql(SqlStep { operator: Some(operator), on_error, .. }) = &step.work else {
            continue;
        };
        let database = operator.database();
        let mut first = None;
        for statement in statements(step).into_iter().rev() {
            let StatementKind::Definition(definition) = &statement.kind else { continue };
            match &**definition {
                Definition::CreateTable(table) => made_later.extend([table.name.resolve(database)]),
                Definition::DropTable(name) if made_later.remove(&name.resolve(database)) => {
                    first = Some(statement.span);
                }
                _ => {}
            }
        }
        let is_excused = on_error.passes(number::NO_SUCH_OBJECT);
        findings.extend(first.filter(|_| !is_excused).map(|span| {
            RULE.warning("this DROP ends the job when the table does not exist")
                .label(span, "the job makes this table later")
                .help(format!("add ErrorList = '3807' to `{}`", operator.name))
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn dropping(table: &str, codes: &str) -> Sample {
        Sample::default().ddl(&[&format!("DROP TABLE {table}")]).with("3807", codes)
    }

    #[test]
    fn dropping_an_error_table_without_3807_is_flagged() {
        RULE.flags(dropping("t_ET", "3803"), "DROP TABLE t_ET");
    }

    #[test]
    fn an_excused_drop_or_someone_elses_table_is_not() {
        RULE.passes(dropping("t_ET", "3807"));
        RULE.passes(dropping("old", "3803"));
    }
}
