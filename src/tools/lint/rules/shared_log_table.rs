use indexmap::IndexMap;

use super::rule;
use crate::diagnostic::{Diagnostic, Span};
use crate::sql::catalog::TableName;
use crate::tools::lint::subject::Subject;

rule! {
    /// Two scripts that load different tables name the same LogTable.
    ///
    /// The log table says that a load is unfinished. If the jobs run together, or one starts after
    /// the other has failed, Teradata takes it for a restart of the wrong job. Leave LogTable unset
    /// to get `<target>_RL`. The rule compares the scripts of one `lint` command.
    "shared-log-table", AcrossScripts
}

#[derive(Debug)]
pub struct LogTable {
    name: TableName,
    target: TableName,
    span: Span,
}

pub fn named_in(subject: &Subject) -> Vec<LogTable> {
    let written = subject
        .job
        .steps
        .iter()
        .flat_map(|step| subject.loads(step))
        .filter(|(it, _)| it.attributes.is_set("LogTable"));
    let tables = written.filter_map(|(_, load)| {
        let (log, target) = load.log_table.clone().zip(load.targets.first())?;
        Some(LogTable { name: log.name, target: target.table.name.clone(), span: log.span })
    });
    tables.collect()
}

/// Each warning, with the number of the script that it is about.
pub fn among(scripts: &[(&str, &[LogTable])]) -> Vec<(usize, Diagnostic)> {
    let mut first_users = IndexMap::new();
    let mut warnings = Vec::new();
    for (number, (script, tables)) in scripts.iter().enumerate() {
        let shared = tables.iter().find_map(|table| {
            let (other, target) = first_users.get(&table.name).copied()?;
            (target != &table.target).then_some((table, other))
        });
        warnings.extend(shared.map(|(table, other): (_, &str)| {
            let warning = RULE
                .warning(format!("{other} uses log table {} too", table.name))
                .label(table.span, "one job could restart the other")
                .help("give each job its own LogTable, or leave it unset");
            (number, warning)
        }));
        for table in *tables {
            first_users.entry(&table.name).or_insert((*script, &table.target));
        }
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warned(second_log: &str, second_target: &str) -> Vec<usize> {
        let table = |log, target| LogTable {
            name: TableName::new("d", log),
            target: TableName::new("d", target),
            span: Span::default(),
        };
        let scripts = [("a", &[table("log", "t")][..]), ("b", &[table(second_log, second_target)])];
        among(&scripts).into_iter().map(|(number, _)| number).collect()
    }

    #[test]
    fn the_second_job_is_flagged() {
        assert_eq!(warned("LOG", "u"), [1]);
    }

    #[test]
    fn its_own_log_or_another_version_of_the_job_is_not() {
        assert!(warned("log2", "u").is_empty() && warned("log", "t").is_empty());
    }
}
