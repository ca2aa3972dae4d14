use std::collections::HashSet;

use super::{Findings, rule};
use crate::tools::lint::subject::{Subject, error_tables, may_be_on};

rule! {
    /// `DropErrorTable = 'No'` keeps the error tables, and no step drops them.
    ///
    /// A load does not start while one of its error tables exists, so the next run fails. Drop them
    /// in a DDL step with `ErrorList = '3807'`, or, under Stream, set `AppendErrorTable = 'Yes'`.
    /// On Teradata, a work table that `DropWorkTable = 'No'` keeps blocks the next run too.
    "kept-error-table", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let steps = &subject.job.steps;
    let Some(removed) = subject.removals().map(|(_, removed)| removed).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let removed: HashSet<_> = removed.into_iter().flatten().cloned().collect();
    for (operator, load) in
        steps.iter().flat_map(|step| subject.loads(step)).filter(|_| subject.sound)
    {
        let attributes = &operator.attributes;
        let appends = may_be_on(operator, "AppendErrorTable");
        let errors = error_tables(operator, load).filter(|_| !appends).collect();
        let work = load.targets.iter().flat_map(|target| &target.work_table).collect();
        let kinds: [(_, Vec<_>); 2] = [("DropErrorTable", errors), ("DropWorkTable", work)];
        for (name, tables) in
            kinds.into_iter().filter(|(name, _)| attributes.choice(name) == Some("No"))
        {
            let kept = tables.iter().filter(|table| !removed.contains(&table.name));
            let kept: Vec<_> = kept.map(|table| table.name.to_string()).collect();
            if !kept.is_empty() {
                findings.push(
                    RULE.warning(format!("{} will block the next run", kept.join(" and ")))
                        .label(attributes.span(name), "kept even if empty")
                        .help("DROP what is kept in an earlier step, with 3807 in its ErrorList"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{INSERT, Sample};

    fn sample(operator: &str) -> Sample {
        Sample::new(operator, INSERT).attributes("DropErrorTable = 'N'")
    }

    #[test]
    fn a_kept_table_that_nothing_drops_is_flagged() {
        RULE.flags(sample("LOAD").ddl(&["DROP TABLE t_ET"]), "'N'");
    }

    #[test]
    fn one_that_is_dropped_or_appended_to_is_not() {
        RULE.passes(sample("LOAD").ddl(&["DROP TABLE t_et", "DROP TABLE t_uv"]));
        RULE.passes(sample("STREAM").attributes("AppendErrorTable = 'Y'"));
    }
}
