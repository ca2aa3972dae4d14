use super::{Findings, rule};
use crate::plan::statement::{Change, insert_of};
use crate::sql::catalog::Lookup;
use crate::tools::lint::subject::Loading;

rule! {
    /// A statement changes a table that TargetTable does not name, and that lint cannot see.
    ///
    /// That works only if one is a view of the other. Usually the script was copied, and one of the
    /// two names was not changed. With `--db`, lint can tell, and reports `wrong-target`.
    "target-mismatch", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let load = loading.load;
    let Some(first) = load.targets.first().filter(|_| load.protocol.is_bulk()) else { return };
    for statement in loading.statements() {
        let changed = Change::of(statement).filter(|it| it.from.is_empty()).map(|it| it.target);
        let Some(written) = changed.or(insert_of(statement).map(|it| &it.table)) else { continue };
        let name = written.resolve(&load.database);
        if !load.targets.iter().any(|target| target.table.name.may_be(&name))
            && matches!(loading.catalog.find(&name), Ok(Lookup::Unknown))
        {
            findings.push(
                RULE.warning(format!("TargetTable does not name {name}"))
                    .label(written.span(), "the statement changes this")
                    .label(first.table.span, "TargetTable")
                    .help("make the two agree"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn another_table_is_flagged() {
        RULE.flags(Sample::default().with("INTO t", "INTO old"), "old");
    }

    #[test]
    fn the_same_table_with_its_database_is_not() {
        RULE.passes(Sample::default().with("INTO t", "INTO shop.T"));
    }
}
