use super::rule;
use crate::sql::Difference;

rule! {
    /// The Update operator is given a MERGE.
    ///
    /// Teradata takes MERGE only from the Stream and DDL operators. An UPDATE and an INSERT in one
    /// group, followed by `INSERT FOR MISSING UPDATE ROWS`, do the same on Teradata and on Pintail.
    "merge-under-update", Difference(Difference::MergeUnderUpdate)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const MERGE: &str =
        "MERGE INTO t USING VALUES (:k) AS s (k) ON t.k = s.k WHEN MATCHED THEN DELETE";

    #[test]
    fn a_merge_under_update_is_flagged() {
        RULE.flags(Sample::new("UPDATE", &format!("('{MERGE};')")), MERGE);
    }

    #[test]
    fn one_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", &format!("('{MERGE};')")));
    }
}
