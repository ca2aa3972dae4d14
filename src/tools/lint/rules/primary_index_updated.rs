use super::rule;
use crate::sql::Difference;

rule! {
    /// An UPDATE assigns a column of the table's primary index.
    ///
    /// Teradata refuses that under the Update and Stream operators, even if the value stays the
    /// same. Pintail runs it. Leave the column out of SET, or DELETE the row and INSERT the new
    /// one.
    "primary-index-updated", Difference(Difference::IndexUpdated)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample, UPDATE};

    #[test]
    fn assigning_the_key_is_flagged() {
        RULE.flags(Sample::new("STREAM", UPDATE).with("SET v", "SET K = :k, v").table(KEYED), "K");
    }

    #[test]
    fn assigning_another_column_is_not() {
        RULE.passes(Sample::new("STREAM", UPDATE).table(KEYED));
    }
}
