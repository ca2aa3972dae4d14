use std::collections::HashSet;

use super::{Findings, rule};
use crate::language::tpt::script::ast::SchemaBody;
use crate::plan::Work;
use crate::tools::lint::subject::Subject;

rule! {
    /// The SELECT derives a column whose name is in no schema of the job.
    ///
    /// Pintail gives it the type of its value. TPT takes the type from a schema, and stops without
    /// one (TPT03278). Any DEFINE SCHEMA will do, even one that no operator uses.
    "undeclared-column", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let generated = subject.schemas().any(|it| matches!(it.body, SchemaBody::Generated { .. }));
    if !subject.sound || generated || subject.columns().any(|column| column.name.unknown) {
        return;
    }
    let declared: HashSet<_> = subject.columns().map(|it| it.name.text.to_lowercase()).collect();
    for step in &subject.job.steps {
        let Work::Transfer(flow) = &step.work else { continue };
        // The first branch of a UNION ALL names the columns.
        let written = flow.producers.first().filter(|it| it.schema.written().is_some());
        for name in written.iter().flat_map(|producer| &producer.items).map(|item| &item.name) {
            if !declared.contains(&name.text.to_lowercase()) {
                findings.push(
                    RULE.warning(format!("no schema has a column `{}`", name.text))
                        .label(name.span, "TPT cannot tell its type")
                        .help(format!("add `DEFINE SCHEMA derived ({} VARCHAR(n));`", name.text)),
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
        Sample::default().with("SELECT *", "SELECT k, v, 'new' AS tag")
    }

    #[test]
    fn a_new_name_is_flagged() {
        RULE.flags(sample(), "tag");
    }

    #[test]
    fn any_schema_may_declare_it() {
        RULE.passes(sample().before("DEFINE SCHEMA derived (TAG VARCHAR(3));"));
    }
}
