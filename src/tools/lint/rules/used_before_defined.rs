use std::collections::HashMap;

use super::{Findings, rule};
use crate::language::tpt::script::ast::{Name, SchemaArgument};
use crate::tools::lint::subject::Subject;

rule! {
    /// A schema or an operator is used above its definition.
    ///
    /// Pintail finds it anywhere. TPT reads the script from the top, so move the definition up.
    "used-before-defined", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let arguments = subject.references().filter_map(|reference| match &reference.schema {
        Some(SchemaArgument::Named(name)) => Some(name),
        _ => None,
    });
    let schema_uses = subject.operators().flat_map(|operator| &operator.schema).chain(arguments);
    compare("schema", schema_uses, subject.schemas().map(|it| &it.name), findings);
    let operator_uses = subject.references().map(|reference| &reference.name);
    compare("operator", operator_uses, subject.operators().map(|it| &it.name), findings);
}

fn compare<'a>(
    noun: &str,
    uses: impl Iterator<Item = &'a Name>,
    definitions: impl Iterator<Item = &'a Name>,
    findings: &mut Findings,
) {
    let mut first = HashMap::new();
    for name in definitions {
        first.entry(name.text.to_lowercase()).or_insert(name.span);
    }
    for name in uses {
        if let Some(defined) = first.remove(&name.text.to_lowercase())
            && defined.source == name.span.source
            && defined.start > name.span.start
        {
            findings.push(
                RULE.warning(format!("{noun} `{}` is used before it is defined", name.text))
                    .label(name.span, "TPT does not know it yet")
                    .label(defined, "defined here")
                    .help("move the definition above its first use"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_schema_below_its_operator_is_flagged() {
        let sample = Sample::default().with("PRODUCER SCHEMA s", "PRODUCER SCHEMA late");
        RULE.flags(sample.before("DEFINE SCHEMA late (k VARCHAR(1), v VARCHAR(1));"), "late");
    }

    #[test]
    fn an_operator_with_no_schema_may_come_first() {
        RULE.passes(
            Sample::default().with("DEFINE SCHEMA", "DEFINE OPERATOR d TYPE DDL; DEFINE SCHEMA"),
        );
    }
}
