use super::{Findings, rule};
use crate::tools::lint::subject::Loading;

rule! {
    /// ErrorLimit is 0 on Load, Update or Stream.
    ///
    /// Pintail takes that for no limit. TPT's manual wants a limit above 0, so leave the attribute
    /// out, which means no limit to both.
    "zero-error-limit", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let attributes = &operator.attributes;
    if attributes.text("ErrorLimit").is_some() && attributes.integer("ErrorLimit") == Some(0) {
        findings.push(
            RULE.warning("TPT wants an ErrorLimit above 0")
                .label(attributes.span("ErrorLimit"), "Pintail takes this for no limit")
                .help(
                    "leave the attribute out for no limit, or write 1 to stop at the first error",
                ),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn only_a_written_zero_is_flagged() {
        RULE.flags(Sample::default().attributes("ErrorLimit = 0"), "0");
        RULE.passes(Sample::default().attributes("ErrorLimit = 1"));
        RULE.passes(Sample::default());
    }
}
