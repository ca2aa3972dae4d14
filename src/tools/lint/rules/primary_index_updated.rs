use super::{Findings, rule};
use crate::tools::lint::subject::Loading;

rule! {
    /// An UPDATE assigns a column of the table's primary index.
    ///
    /// Teradata refuses that under the Update and Stream operators, even if the value stays the
    /// same. Pintail runs it. Leave the column out of SET, or DELETE the row and INSERT the new
    /// one.
    "primary-index-updated", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    for change in loading.changes() {
        let Some(table) = loading.target(change.target) else { continue };
        for column in change.assignments.iter().map(|assignment| &assignment.column) {
            if table.column_named(&column.text).is_some_and(|it| table.primary_index.contains(&it))
            {
                findings.push(
                    RULE.warning(format!(
                        "`{}` is in the primary index of {}",
                        column.text, table.name
                    ))
                    .label(column.span, "Teradata would not update it in a load")
                    .help("leave it out of SET, or DELETE the row and INSERT the new one"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample, UPDATE};

    #[test]
    fn assigning_the_key_is_flagged() {
        RULE.flags(Sample::new("STREAM", UPDATE).with("SET v", "SET K = :k, v").table(KEYED), "K");
    }

    #[test]
    fn assigning_another_column_is_not() {
        RULE.passes(Sample::new("STREAM", UPDATE).table(KEYED));
    }
}
