use super::rule;
use crate::sql::Difference;

rule! {
    /// Under the Update operator, a group has several statements, or the job is a delete task, on
    /// a table that makes Teradata switch to its extended protocol.
    ///
    /// That is a table with a unique secondary index, a foreign key, a large object column or no
    /// primary index. Teradata then takes one statement or one upsert in a group, and no delete
    /// task. Pintail has no such limit. Give each statement a group of its own.
    "extended-protocol", Difference(Difference::ExtendedProtocol)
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
