use std::collections::HashMap;

use super::{Findings, rule};
use crate::language::tpt::operator::{Kind, OperatorType};
use crate::tools::lint::subject::Subject;

rule! {
    /// `ATTR (...)` sets an attribute that the operator's definition does not declare.
    ///
    /// Pintail applies it. TPT's manual requires the declaration, which needs no value:
    /// `ATTRIBUTES (VARCHAR FileName)`.
    "undeclared-override", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let whole = subject.operators().filter(|operator| !operator.damaged);
    let defined: HashMap<_, _> = whole.map(|it| (it.name.text.to_lowercase(), it)).collect();
    for reference in subject.references() {
        let Some(operator) = defined.get(&reference.name.text.to_lowercase()) else { continue };
        let Some(kind) = OperatorType::named(&operator.operator_type.text) else { continue };
        for name in reference.attributes.iter().map(|attribute| &attribute.name) {
            let Some(known) = kind.attribute(&name.text) else { continue };
            if !operator.attributes.iter().any(|it| it.name.unknown || it.name.is(&name.text)) {
                let word =
                    if matches!(known.kind, Kind::Integer(..)) { "INTEGER" } else { "VARCHAR" };
                findings.push(
                    RULE.warning(format!(
                        "`{}` does not declare {}",
                        operator.name.text, known.name
                    ))
                    .label(name.span, "TPT may refuse this")
                    .help(format!("add `{word} {}` to its ATTRIBUTES", known.name)),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().with("(reader)", "(reader ATTR (SkipRows = 1))")
    }

    #[test]
    fn an_override_without_a_declaration_is_flagged() {
        RULE.flags(sample(), "SkipRows");
    }

    #[test]
    fn a_declaration_needs_no_value() {
        RULE.passes(sample().reader("INTEGER SkipRows"));
    }
}
