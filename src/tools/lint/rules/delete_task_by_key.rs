use super::rule;
use crate::sql::Difference;

rule! {
    /// A delete task picks its row by the table's unique primary index.
    ///
    /// A delete task scans the whole table, and Teradata refuses a condition that names one row.
    /// It also uses only the first record. To delete a row for each record, remove DeleteTask.
    "delete-task-by-key", Difference(Difference::DeleteTaskByKey)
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
