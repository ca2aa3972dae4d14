use super::rule;
use crate::sql::Difference;

rule! {
    /// The Update operator has more than five target tables.
    ///
    /// Teradata refuses the job. Pintail has no such limit. Split the step, or use the Stream
    /// operator.
    "too-many-targets", Difference(Difference::TooManyTargets)
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPDATE};

    #[test]
    fn a_sixth_table_is_flagged() {
        RULE.flags(
            Sample::new("UPDATE", UPDATE).with("'t'", "['t', 'u', 'v', 'w', 'x', 'y']"),
            "y",
        );
    }

    #[test]
    fn five_are_not() {
        RULE.passes(Sample::new("UPDATE", UPDATE).with("'t'", "['t', 'u', 'v', 'w', 'x']"));
    }
}
