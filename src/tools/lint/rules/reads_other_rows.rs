use super::rule;
use crate::sql::Difference;

rule! {
    /// A statement that runs for each record has a join, a subquery or INSERT ... SELECT.
    ///
    /// Teradata allows none of them under Load and Update, no join under Stream, and none of them
    /// in an upsert. Pintail runs them all. For a script that must also run on Teradata, load the
    /// records into a table of their own, and run the statement once with the DDL operator.
    "reads-other-rows", Difference(Difference::ReadsOtherRows)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const SUBQUERY: &str = "('UPDATE t SET v = (SELECT MAX(v) FROM u) WHERE k = :k;')";

    #[test]
    fn a_subquery_under_update_and_a_join_under_stream_are_flagged() {
        RULE.flags(Sample::new("UPDATE", SUBQUERY), "SELECT MAX(v) FROM u");
        let joined = "UPDATE t FROM u SET v = u.v WHERE t.k = :k";
        RULE.flags(Sample::new("STREAM", &format!("('{joined};')")), joined);
    }

    #[test]
    fn a_subquery_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", SUBQUERY));
    }
}
