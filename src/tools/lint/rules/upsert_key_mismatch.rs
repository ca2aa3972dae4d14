use super::{Findings, rule};
use crate::tools::lint::subject::{Change, Loading, field_of, insert_of, inserted, written};

rule! {
    /// An upsert looks for its row by one field, and inserts another into that column.
    ///
    /// The inserted row is not the one that was looked for, so a later record with the same key
    /// misses it too. Teradata requires the same primary index value in both statements.
    "upsert-key-mismatch", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    for group in loading.load.groups.iter().filter(|group| group.upsert) {
        let Some(update) = written(group).find_map(Change::of) else { continue };
        let Some(insert) = written(group).find_map(insert_of) else { continue };
        let table = loading.target(&insert.table);
        let inserted = inserted(insert, table.as_deref());
        for (column, sought) in update.equalities() {
            // A column that is also assigned holds a version or a state, not a key.
            let is_assigned = update.assignments.iter().any(|it| it.column.is(&column.text));
            let value = inserted.iter().find(|(name, _)| column.is(name)).filter(|_| !is_assigned);
            if let (Some(sought), Some(stored)) =
                (field_of(sought), value.and_then(|it| field_of(it.1)))
                && !sought.is(&stored.text)
            {
                findings.push(
                    RULE.warning(format!("the upsert's halves disagree on `{}`", column.text))
                        .label(stored.span, "inserted")
                        .label(sought.span, "looked for")
                        .help("use the same field in both, and check the order of VALUES"),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{KEYED, Sample, UPSERT};

    #[test]
    fn another_field_for_the_key_is_flagged() {
        let sample = Sample::new("UPDATE", UPSERT).with("(:k, :v)", "(:v, :v)").table(KEYED);
        RULE.flags(sample, "v");
    }

    #[test]
    fn the_same_field_with_a_conversion_is_not() {
        let sample = Sample::new("UPDATE", UPSERT);
        RULE.passes(sample.with("VALUES (:k, :v)", "(v, k) VALUES (:v, :K (INTEGER))"));
    }
}
