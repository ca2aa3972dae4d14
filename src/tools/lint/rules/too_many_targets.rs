use super::{Findings, rule};
use crate::plan::Protocol;
use crate::tools::lint::subject::Loading;

rule! {
    /// The Update operator has more than five target tables.
    ///
    /// Teradata refuses the job. Pintail has no such limit. Split the step, or use the Stream
    /// operator.
    "too-many-targets", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let sixth = loading.load.targets.get(5).filter(|_| loading.load.protocol == Protocol::Update);
    findings.extend(sixth.map(|target| {
        RULE.warning("Teradata's Update operator takes at most five tables")
            .label(target.table.span, "the sixth")
            .help("split the step, or use the Stream operator")
    }));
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
