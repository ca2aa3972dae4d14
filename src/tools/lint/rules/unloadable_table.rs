use super::{Findings, rule};
use crate::plan::Protocol;
use crate::sql::catalog::Lookup;
use crate::tools::lint::subject::Loading;

rule! {
    /// The Load operator's target is a view, or has a secondary index, a foreign key or a large
    /// object column.
    ///
    /// Teradata refuses to load such a table. Pintail loads it, and enforces its constraints. To
    /// run on both, add the index after the load, or use the Update or Inserter operator.
    "unloadable-table", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let targets = loading.load.targets.iter().filter(|_| loading.load.protocol == Protocol::Load);
    for target in targets.map(|target| &target.table) {
        let obstacle = match loading.catalog.find(&target.name) {
            Ok(Lookup::View(_)) => Some("is a view".into()),
            Ok(Lookup::Table(table)) => loading.bulk_obstacle(&table),
            _ => None,
        };
        findings.extend(obstacle.map(|obstacle| {
            RULE.warning(format!("Teradata cannot Load {}, which {obstacle}", target.name))
                .label(target.span, "only Pintail can load this")
                .help("use the Update or Inserter operator, or load a plain table first")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample};

    #[test]
    fn a_secondary_index_or_a_large_object_is_flagged() {
        RULE.flags(Sample::default().table(&format!("{KEYED} INDEX (v)")), "t");
        RULE.flags(Sample::default().table("CREATE TABLE t (k INT, v CLOB)"), "t");
    }

    #[test]
    fn a_unique_primary_index_is_not() {
        RULE.passes(Sample::default().table(KEYED));
    }
}
