use super::{Findings, rule};
use crate::language::tpt::script::ast::GroupOptionKind;
use crate::plan::Protocol;
use crate::tools::lint::subject::Loading;

rule! {
    /// SERIALIZE is on for an operator other than Stream, or with several instances.
    ///
    /// TPT refuses both. Pintail keeps the order of records in any case.
    "misplaced-serialize", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let (message, help) = match (loading.load.protocol, operator.instances) {
        (Protocol::Stream, 0 | 1) => return,
        (Protocol::Stream, _) => {
            ("SERIALIZE works only with one instance", "remove the instance count")
        }
        _ => ("SERIALIZE is only for the Stream operator", "remove it"),
    };
    for option in operator.group_options.iter().flatten() {
        if matches!(option.kind, GroupOptionKind::Serialize { on: true, .. }) {
            findings
                .push(RULE.warning(message).label(option.span, "TPT would refuse this").help(help));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPDATE};

    fn sample() -> Sample {
        Sample::new("STREAM", &format!("{UPDATE} SERIALIZE ON (k)"))
    }

    #[test]
    fn several_instances_are_flagged() {
        RULE.flags(sample().with("(loader)", "(loader[2])"), "SERIALIZE ON (k)");
    }

    #[test]
    fn one_stream_instance_is_not() {
        RULE.passes(sample());
    }
}
