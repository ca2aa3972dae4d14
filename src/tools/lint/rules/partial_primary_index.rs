use super::rule;
use crate::sql::Difference;

rule! {
    /// Under the Update operator, a WHERE does not give each primary index column with `=`.
    ///
    /// Teradata finds each record's rows by the whole primary index, and refuses any other WHERE.
    /// Pintail runs it. Add the missing columns, or use the Stream operator. A table that lint
    /// cannot see is judged only on whether WHERE has any `column = value`.
    "partial-primary-index", Difference(Difference::PartialIndex)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPDATE};

    const TABLE: &str = "CREATE TABLE t (k INT, day INT, v CHAR(1)) PRIMARY INDEX (k, day)";

    #[test]
    fn a_part_of_the_index_is_flagged() {
        RULE.flags(Sample::new("UPDATE", UPDATE).table(TABLE), "k = :k");
        RULE.flags(Sample::new("UPDATE", "('DELETE t WHERE k > :k;')"), "k > :k");
    }

    #[test]
    fn the_whole_index_or_stream_is_not() {
        let whole = "('DELETE t WHERE (:k = t.k AND day = 1) AND v > :v;')";
        RULE.passes(Sample::new("UPDATE", whole).table(TABLE));
        RULE.passes(Sample::new("STREAM", UPDATE).table(TABLE));
    }
}
