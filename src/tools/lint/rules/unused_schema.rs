use std::collections::HashSet;

use super::{Findings, rule};
use crate::language::tpt::script::ast::{Name, Schema, SchemaArgument, SchemaBody};
use crate::tools::lint::subject::Subject;

rule! {
    /// No operator uses this schema.
    ///
    /// Often an operator names an older copy, so that changes to this one have no effect. A schema
    /// that gives a derived column its type counts as used, and included files are not judged.
    "unused-schema", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let arguments = subject.references().filter_map(|reference| match &reference.schema {
        Some(SchemaArgument::Named(name)) => Some(name),
        _ => None,
    });
    let uses: Vec<&Name> = subject.operators().flat_map(|it| &it.schema).chain(arguments).collect();
    if !subject.sound || uses.iter().any(|name| name.unknown) {
        return;
    }
    let key = |name: &Name| name.text.to_lowercase();
    let used: HashSet<_> = uses.into_iter().map(key).collect();
    let items = subject.selects().flat_map(|select| &select.items);
    let aliases: HashSet<_> = items.flat_map(|item| &item.alias).map(key).collect();
    let types_an_alias = |schema: &Schema| match &schema.body {
        SchemaBody::Columns(columns) => columns.iter().any(|it| aliases.contains(&key(&it.name))),
        SchemaBody::Generated { .. } => !aliases.is_empty(),
    };
    for schema in subject.schemas().filter(|schema| subject.is_own(&schema.name)) {
        if !used.contains(&key(&schema.name)) && !types_an_alias(schema) {
            findings.push(
                RULE.warning(format!("schema `{}` is never used", schema.name.text))
                    .label(schema.name.span, "defined here")
                    .help("name it after an operator's SCHEMA, or remove it"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample() -> Sample {
        Sample::default().before("DEFINE SCHEMA spare (tag VARCHAR(3));")
    }

    #[test]
    fn a_schema_that_nothing_names_is_flagged() {
        RULE.flags(sample(), "spare");
    }

    #[test]
    fn a_schema_that_types_a_derived_column_is_not() {
        RULE.passes(sample().with("SELECT *", "SELECT k, v, 'new' AS tag"));
    }
}
