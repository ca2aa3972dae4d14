use super::{Findings, rule};
use crate::diagnostic::Fix;
use crate::tools::lint::subject::Subject;

rule! {
    /// A consumer names its schema, in a statement with several APPLY clauses.
    ///
    /// Pintail takes it. TPT requires `SCHEMA *` of every consumer there (TPT03107).
    "named-consumer-schema", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let clauses = subject.applies().filter(|it| it.clauses.len() > 1).flat_map(|it| &it.clauses);
    for reference in clauses.flat_map(|clause| &clause.operators) {
        let definition = subject.operators().find(|it| it.name.is(&reference.name.text));
        let Some(schema) = definition.and_then(|it| it.schema.as_ref()) else { continue };
        let edits = vec![(schema.span, "*".into())];
        findings.push(
            RULE.warning(format!(
                "`{}` shares its SELECT, so it needs SCHEMA *",
                reference.name.text
            ))
            .label(schema.span, "TPT would refuse a name here")
            .help("write SCHEMA *")
            .fix(Fix { title: "Change to SCHEMA *".into(), edits, safe: false }),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_named_schema_beside_another_clause_is_flagged() {
        let copy = "(loader), APPLY TO OPERATOR ($FILE_WRITER ATTR (FileName = 'copy.txt'))";
        let sample = || Sample::default().with("(loader)", copy);
        RULE.fixes(sample().with("SCHEMA *", "SCHEMA s"), sample(), false);
    }

    #[test]
    fn a_lone_consumer_may_name_its_schema() {
        RULE.passes(Sample::default().with("SCHEMA *", "SCHEMA s"));
    }
}
