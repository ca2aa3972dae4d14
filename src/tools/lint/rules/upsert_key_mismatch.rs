use super::rule;
use crate::sql::Difference;

rule! {
    /// An upsert looks for its row by one field, and inserts another into that column.
    ///
    /// The inserted row is not the one that was looked for, so a later record with the same key
    /// misses it too. Teradata requires the same primary index value in both statements.
    "upsert-key-mismatch", Difference(Difference::UpsertKeyMismatch)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample, UPSERT};

    #[test]
    fn another_field_for_the_key_is_flagged() {
        let sample = Sample::new("UPDATE", UPSERT).with("(:k, :v)", "(:v, :v)").table(KEYED);
        RULE.flags(sample, "v");
    }

    #[test]
    fn the_same_field_with_a_conversion_is_not() {
        let sample = Sample::new("UPDATE", UPSERT);
        RULE.passes(sample.with("VALUES (:k, :v)", "(v, k) VALUES (:v, :K (INTEGER))"));
    }
}
