use super::{Findings, rule};
use crate::tools::lint::subject::{Loading, error_tables, may_be_on};

rule! {
    /// An error table exists when its load would start: the database has it, or the script makes
    /// it.
    ///
    /// Unless the run is a restart, the step fails before it reads anything. `pintail errors` shows
    /// what the table holds, and `pintail errors --clear` drops it.
    "leftover-error-table", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    if may_be_on(operator, "AppendErrorTable") {
        return;
    }
    let mut tables = error_tables(operator, loading.load);
    findings.extend(tables.find(|table| loading.table(&table.name).is_some()).map(|table| {
        RULE.warning(format!("error table {} exists already", table.name))
            .label(table.span, "a new run would stop here")
            .help(
                "drop it in an earlier step; if a load left it, `pintail errors --clear` does too",
            )
    }));
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().attributes("ErrorTable1 = 'bad'").table("CREATE TABLE bad (a INT)")
    }

    #[test]
    fn an_existing_error_table_is_flagged() {
        RULE.flags(sample(), "bad");
    }

    #[test]
    fn one_that_is_dropped_first_is_not() {
        RULE.passes(sample().ddl(&["DROP TABLE bad"]));
    }
}
