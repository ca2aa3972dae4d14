use super::{Findings, rule};
use crate::tools::lint::subject::Loading;

rule! {
    /// ErrorLimit is set on an operator with several instances, and each counts for itself.
    ///
    /// The counts are added up only at checkpoints and at the end of the input, so the job may take
    /// nearly the limit times the instances before it stops. Use one instance for an exact limit;
    /// Pintail uses every core either way.
    "error-limit-per-instance", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let limit = operator.attributes.integer("ErrorLimit").unwrap_or(0);
    if limit > 1 && operator.instances > 1 {
        let most = (limit - 1).saturating_mul(operator.instances as u64).saturating_add(1);
        findings.push(
            RULE.warning(format!("the job may take {most} bad records before it stops"))
                .label(operator.attributes.span("ErrorLimit"), "each instance counts to this")
                .label(operator.span, format!("{} instances", operator.instances))
                .help("use one instance if the limit must be exact"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample(limit: u32) -> Sample {
        Sample::default()
            .attributes(&format!("ErrorLimit = {limit}"))
            .with("(loader)", "(loader[3])")
    }

    #[test]
    fn a_limit_over_several_instances_is_flagged() {
        RULE.flags(sample(10), "10");
    }

    #[test]
    fn a_limit_of_one_is_exact() {
        RULE.passes(sample(1));
    }
}
