use super::rule;
use crate::sql::Difference;

rule! {
    /// The Load operator's target is a view, or has a secondary index, a foreign key or a large
    /// object column.
    ///
    /// Teradata refuses to load such a table. Pintail loads it, and enforces its constraints. To
    /// run on both, add the index after the load, or use the Update or Inserter operator.
    "unloadable-table", Difference(Difference::UnloadableTable)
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
