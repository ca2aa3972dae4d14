use super::rule;
use crate::sql::Difference;

rule! {
    /// Under the Update operator, a WHERE has OR.
    ///
    /// Teradata refuses that, except in a delete task. Pintail runs it. Write one statement for
    /// each alternative, or use the Stream operator.
    "or-in-where", Difference(Difference::OrInCondition)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const DELETE: &str = "('DELETE t WHERE k = :k OR v = :v;')";

    #[test]
    fn or_under_update_is_flagged() {
        RULE.flags(Sample::new("UPDATE", DELETE), "k = :k OR v = :v");
    }

    #[test]
    fn or_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", DELETE));
    }
}
