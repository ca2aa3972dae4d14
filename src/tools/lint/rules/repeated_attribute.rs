use std::collections::HashMap;

use super::{Findings, rule};
use crate::tools::lint::subject::Subject;

rule! {
    /// One list gives an attribute a value twice. Pintail takes the later one.
    ///
    /// Remove one of them. To change a value for one step, use `ATTR (...)` in that step's APPLY.
    "repeated-attribute", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    for list in subject.attribute_lists() {
        let mut seen = HashMap::new();
        let names = list.iter().filter(|it| it.value.is_some()).map(|attribute| &attribute.name);
        for name in names.filter(|name| !name.unknown) {
            if let Some(earlier) = seen.insert(name.text.to_lowercase(), name.span) {
                findings.push(
                    RULE.warning(format!("{} is set twice", name.text))
                        .label(name.span, "this value holds")
                        .label(earlier, "this one is lost")
                        .help("remove one of them"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_second_value_is_flagged() {
        RULE.flags(Sample::default().reader("SkipRows = 1, skiprows = 2"), "skiprows");
    }

    #[test]
    fn an_override_is_not() {
        RULE.passes(Sample::default().with("(reader)", "(reader ATTR (FileName = 'b.txt'))"));
    }
}
