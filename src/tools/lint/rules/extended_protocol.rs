use super::{Findings, rule};
use crate::plan::{DmlGroup, Protocol};
use crate::tools::lint::subject::Loading;

rule! {
    /// Under the Update operator, a group has several statements, or the job is a delete task, on
    /// a table that makes Teradata switch to its extended protocol.
    ///
    /// That is a table with a unique secondary index, a foreign key, a large object column or no
    /// primary index. Teradata then takes one statement or one upsert in a group, and no delete
    /// task. Pintail has no such limit. Give each statement a group of its own.
    "extended-protocol", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let load = loading.load;
    let is_limited = |group: &&DmlGroup| {
        load.protocol == Protocol::Update
            && (load.delete_task || group.statements.len() > 1 && !group.upsert)
    };
    let Some(group) = load.groups.iter().find(is_limited) else { return };
    let mut tables = load.targets.iter().filter_map(|target| loading.table(&target.table.name));
    let found = tables.find_map(|table| Some((loading.bulk_obstacle(&table)?, table)));
    let Some((obstacle, table)) = found else { return };
    let (label, help) = match load.delete_task {
        true => ("Teradata runs no delete task on it", "run the DELETE with the DDL operator"),
        false => ("Teradata takes one statement here", "give each statement a group of its own"),
    };
    findings.push(
        RULE.warning(format!("{} {obstacle}", table.name)).label(group.span, label).help(help),
    );
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample, UPSERT};

    const BOTH: &str = "('DELETE t WHERE k = :k;', 'INSERT t (:k, :v);')";

    #[test]
    fn two_statements_beside_a_unique_secondary_index_are_flagged() {
        RULE.flags(Sample::new("UPDATE", BOTH).table(&format!("{KEYED} UNIQUE INDEX (v)")), BOTH);
    }

    #[test]
    fn an_upsert_or_a_plain_index_is_not() {
        RULE.passes(Sample::new("UPDATE", UPSERT).table(&format!("{KEYED} UNIQUE INDEX (v)")));
        RULE.passes(Sample::new("UPDATE", BOTH).table(&format!("{KEYED} INDEX (v)")));
    }
}
