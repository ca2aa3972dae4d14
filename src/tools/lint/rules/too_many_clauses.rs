use super::{Findings, rule};
use crate::tools::lint::subject::Subject;

rule! {
    /// A statement has more than 32 APPLY clauses, or a clause more than 1,024 groups.
    ///
    /// TPT refuses the job. Pintail has no such limits. Split the step.
    "too-many-clauses", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let excess = |span, limit: &str| {
        RULE.warning(format!("TPT takes at most {limit}"))
            .label(span, "the first past the limit")
            .help("split the step")
    };
    for apply in subject.applies() {
        findings.extend(apply.clauses.get(32).map(|it| excess(it.span, "32 APPLY clauses")));
        for clause in &apply.clauses {
            let mut groups = clause.routes.iter().flat_map(|route| &route.groups);
            findings.extend(groups.nth(1024).map(|it| excess(it.span, "1,024 groups")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn the_group_past_the_limit_is_flagged() {
        let sample = |count| Sample::default().ddl(&vec!["COMMIT"; count]);
        RULE.flags(sample(1025), "('COMMIT;')");
        RULE.passes(sample(1024));
    }
}
