use std::collections::HashSet;

use super::{Findings, rule};
use crate::plan::{Schema, Work};
use crate::tools::lint::subject::Subject;

rule! {
    /// DEFINE SCHEMA takes its columns from a table that an earlier step of the same job creates.
    ///
    /// Pintail looks at the table when the step starts. TPT makes every schema before the first
    /// step, so it fails on the first run, and later sees the table of the run before. Write the
    /// schema's columns out, or create the table in a job of its own.
    "schema-from-new-table", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let mut created = HashSet::new();
    for (step, effects) in subject.job.steps.iter().zip(subject.effects) {
        if let Work::Sql(_) = &step.work {
            created.extend(&effects.created);
        }
        let Work::Transfer(flow) = &step.work else { continue };
        for producer in &flow.producers {
            if let Schema::Table { table, .. } = &producer.schema
                && subject.operator(&producer.operator).is_some_and(|it| it.template.is_none())
                && created.contains(&table.name)
            {
                findings.push(
                    RULE.warning(format!(
                        "TPT reads the columns of {} before it is created",
                        table.name
                    ))
                    .label(table.span, "the schema comes from this table")
                    .help("write the columns out, or create the table in a job of its own"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample};

    fn sample() -> Sample {
        Sample::default().with("(k VARCHAR(9), v VARCHAR(9))", "FROM TABLE DELIMITED 'T'")
    }

    #[test]
    fn a_table_that_the_job_creates_is_flagged() {
        RULE.flags(sample().table(KEYED), "T");
    }

    #[test]
    fn any_other_table_is_not() {
        RULE.passes(sample());
    }
}
