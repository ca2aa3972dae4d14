use std::collections::HashMap;

use super::{Findings, rule};
use crate::tools::lint::subject::{Subject, error_tables, may_be_on};

rule! {
    /// Two steps name the same error table, and nothing drops it between them.
    ///
    /// That works only while the first step refuses no record: a table with rows is kept, and the
    /// second step then does not start. Give each step its own error tables.
    "reused-error-table", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let mut in_use = HashMap::new();
    for (step, removed) in subject.removals() {
        match removed {
            Some(removed) => removed.iter().for_each(|name| _ = in_use.remove(name)),
            None => in_use.clear(),
        }
        for (operator, load) in subject.loads(step) {
            let mut reused = None;
            for table in error_tables(operator, load) {
                let earlier = in_use.insert(table.name.clone(), step);
                reused = reused.or(earlier.filter(|it| it.span != step.span).map(|it| (table, it)));
                // The step that follows a paused load carries on with its tables.
                if may_be_on(operator, "PauseAcq") {
                    in_use.remove(&table.name);
                }
            }
            if let Some((table, earlier)) =
                reused.filter(|_| !may_be_on(operator, "AppendErrorTable"))
            {
                findings.push(
                    RULE.warning(format!("step {} may leave rows in {}", earlier.name, table.name))
                        .label(operator.span, "this load would then not start")
                        .help("give each step its own error tables, or drop them in between"),
                );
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
        Sample::new("UPDATE", INSERT).before(&first)
    }

    #[test]
    fn a_name_that_two_steps_share_is_flagged() {
        RULE.flags(twice().attributes("ErrorTable1 = 'bad'"), "loader");
    }

    #[test]
    fn a_drop_between_them_or_default_names_are_not() {
        RULE.passes(twice().attributes("ErrorTable1 = 'bad'").ddl(&["DROP TABLE bad"]));
        RULE.passes(twice());
    }
}
