use std::collections::HashSet;

use super::{Findings, rule};
use crate::language::tpt::script::ast::{Generated, Name, SchemaBody};
use crate::tools::lint::subject::Subject;

rule! {
    /// No APPLY uses this operator, so its attributes have no effect.
    ///
    /// Often a step was removed, or uses a template or another copy in its place. Included files
    /// are not judged.
    "unused-operator", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let for_schemas = subject.schemas().filter_map(|schema| match &schema.body {
        SchemaBody::Generated { from: Generated::Operator(name), .. } => Some(name),
        _ => None,
    });
    let uses: Vec<&Name> = subject.references().map(|it| &it.name).chain(for_schemas).collect();
    if !subject.sound || uses.iter().any(|name| name.unknown) {
        return;
    }
    let used: HashSet<_> = uses.iter().map(|name| name.text.to_lowercase()).collect();
    for name in subject.operators().map(|operator| &operator.name) {
        if subject.is_own(name) && !used.contains(&name.text.to_lowercase()) {
            findings.push(
                RULE.warning(format!("operator `{}` is never used", name.text))
                    .label(name.span, "defined here")
                    .help("use it in an APPLY, or remove it"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().before("DEFINE OPERATOR setup TYPE DDL;")
    }

    #[test]
    fn an_operator_that_no_step_uses_is_flagged() {
        RULE.flags(sample(), "setup");
    }

    #[test]
    fn one_that_is_or_may_be_used_is_not() {
        RULE.passes(sample().before("STEP a (APPLY ('DELETE t;') TO OPERATOR (SETUP););"));
        RULE.passes(sample().before("INCLUDE 'absent.inc';"));
    }
}
