use std::mem::discriminant;

use super::{Findings, rule};
use crate::language::tpt::script::ast::{GroupOption, GroupOptionKind};
use crate::tools::lint::subject::Loading;

rule! {
    /// A group's MARK, IGNORE and INSERT FOR options are not together, or another option is
    /// repeated.
    ///
    /// Pintail takes options in any order. TPT takes SERIALIZE, USE and ARRAYSUPPORT once each,
    /// before or after one unbroken run of the others.
    "option-order", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let Some(operator) = loading.operator else { return };
    let is_about_errors = |option: &GroupOption| {
        matches!(option.kind, GroupOptionKind::Mark(_) | GroupOptionKind::InsertForMissing)
    };
    let class =
        |option: &GroupOption| (!is_about_errors(option)).then(|| discriminant(&option.kind));
    for options in &operator.group_options {
        let mut seen = Vec::new();
        let runs = options.chunk_by(|left, right| is_about_errors(left) && is_about_errors(right));
        let stray = runs.filter_map(<[_]>::first).find(|option| {
            let repeated = seen.contains(&class(option));
            seen.push(class(option));
            repeated
        });
        findings.extend(stray.map(|option| {
            RULE.warning("TPT would not take this option here")
                .label(option.span, "one of its kind came before")
                .help("keep MARK, IGNORE and INSERT FOR together, and write the others once")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPSERT};

    #[test]
    fn a_broken_run_is_flagged() {
        let apply = format!("{UPSERT} SERIALIZE ON (k) IGNORE EXTRA ROWS");
        RULE.flags(Sample::new("STREAM", &apply), "IGNORE EXTRA ROWS");
    }

    #[test]
    fn one_run_is_not() {
        RULE.passes(Sample::new("STREAM", &format!("{UPSERT} IGNORE EXTRA ROWS SERIALIZE ON (k)")));
    }
}
