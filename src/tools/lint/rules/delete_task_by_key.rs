use super::{Findings, rule};
use crate::tools::lint::subject::Loading;

rule! {
    /// A delete task picks its row by the table's unique primary index.
    ///
    /// A delete task scans the whole table, and Teradata refuses a condition that names one row.
    /// It also uses only the first record. To delete a row for each record, remove DeleteTask.
    "delete-task-by-key", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    for change in loading.changes().filter(|_| loading.load.delete_task) {
        let Some(table) = loading.target(change.target) else { continue };
        let key = table.unique_keys.iter().find(|key| key.primary);
        if let Some((key, condition)) = key.zip(change.condition)
            && change.unfixed(&table, &key.columns).is_empty()
        {
            findings.push(
                RULE.warning("Teradata runs no delete task on a unique primary index value")
                    .label(condition.span, "this picks one row")
                    .help("remove DeleteTask, or run the DELETE with the DDL operator"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample};

    fn sample() -> Sample {
        Sample::new("UPDATE", "('DELETE t WHERE k = :k;')")
            .attributes("DeleteTask = 'Y'")
            .table(KEYED)
    }

    #[test]
    fn equality_on_the_key_is_flagged() {
        RULE.flags(sample(), "k = :k");
    }

    #[test]
    fn a_range_of_keys_is_not() {
        RULE.passes(sample().with("k = :k", "k < :k"));
    }
}
