use std::collections::HashMap;

use super::{Findings, rule};
use crate::plan::{Protocol, Work};
use crate::tools::lint::subject::{Subject, may_be_on};

rule! {
    /// The Load operator's target was filled by an earlier step, with no DDL step in between.
    ///
    /// Load needs an empty table, so the step fails (2636). Read all the files in one step, with
    /// UNION ALL or a wildcard, or use the Update operator for the later ones.
    "load-after-load", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let mut filled = HashMap::new();
    for step in &subject.job.steps {
        if !matches!(step.work, Work::Transfer(_)) {
            filled.clear();
        }
        for (operator, load) in subject.loads(step) {
            let pauses = may_be_on(operator, "PauseAcq");
            for target in load.targets.iter().map(|target| &target.table.name) {
                // Another operator may delete the rows again.
                let earlier = filled.remove(target).filter(|_| load.protocol == Protocol::Load);
                findings.extend(earlier.map(|earlier: &String| {
                    RULE.warning(format!("step {earlier} has filled {target} already"))
                        .label(operator.span, "Load needs an empty table")
                        .help("read all the files in one step, or use the Update operator here")
                }));
                if load.protocol == Protocol::Load && !pauses {
                    filled.insert(target, &step.name);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{INSERT, Sample};

    fn twice() -> Sample {
        let first = format!(
            "STEP a (APPLY {INSERT} TO OPERATOR (LOADER) SELECT * FROM OPERATOR (reader););"
        );
        Sample::default().before(&first)
    }

    #[test]
    fn a_second_load_is_flagged() {
        RULE.flags(twice(), "loader");
    }

    #[test]
    fn one_after_a_delete_is_not() {
        RULE.passes(twice().ddl(&["DELETE t"]));
    }
}
