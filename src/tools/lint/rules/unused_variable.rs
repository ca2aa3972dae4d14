use std::collections::{BTreeSet, HashSet};

use super::{Findings, rule};
use crate::diagnostic::{Diagnostic, closest};
use crate::language::tpt::operator::{TEMPLATES, Template};
use crate::language::tpt::script::ast::Name;
use crate::tools::lint::subject::Subject;

rule! {
    /// Nothing reads this job variable: neither an `@name` nor a template of the script.
    ///
    /// A template takes its attributes from variables such as `LoadTargetTable`, so a misspelt one
    /// leaves the attribute unset without a word. A variables file may serve many scripts, so a
    /// variable from outside is reported only if it is a near miss of one that is read.
    "unused-variable", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let own = subject.sets().filter(|set| subject.is_own(&set.name)).map(|set| (&set.name, true));
    let given = subject.script.given.iter().map(|it| (&it.name, false));
    findings.extend(unread(subject, own.chain(given)));
}

/// Each of `names` comes with whether the script itself sets it.
pub fn unread<'a>(
    subject: &Subject,
    names: impl Iterator<Item = (&'a Name, bool)>,
) -> Vec<Diagnostic> {
    let (script, mut findings) = (subject.script, Vec::new());
    let by_name: HashSet<_> =
        script.variable_uses.iter().map(|it| it.name.to_lowercase()).collect();
    let mut unread: Vec<_> = names.collect();
    unread.retain(|(name, _)| !by_name.contains(&name.text.to_lowercase()));
    if unread.is_empty() || script.incomplete {
        return findings;
    }
    let in_use = |template: &&Template| subject.references().any(|it| it.name.is(template.name));
    let by_templates: BTreeSet<_> = TEMPLATES.iter().filter(in_use).flat_map(variables).collect();
    let wanted: BTreeSet<_> =
        script.variable_uses.iter().map(|it| &it.name).chain(&by_templates).collect();
    for (name, is_own) in unread {
        if by_templates.iter().any(|it| name.is(it))
            || SCHEMA_VARIABLES.iter().any(|it| name.is(it))
        {
            continue;
        }
        let meant = closest(&name.text, wanted.iter().map(|it| it.as_str()))
            .filter(|meant| {
                strsim::osa_distance(&meant.to_lowercase(), &name.text.to_lowercase()) <= 2
            })
            .filter(|meant| !script.given.iter().any(|it| it.name.is(meant)))
            // A value from outside may be meant to replace the default that SET gives.
            .filter(|meant| !(is_own && subject.sets().any(|it| it.name.is(meant))))
            .filter(|_| !TEMPLATES.iter().flat_map(variables).any(|it| name.is(&it)));
        let help = match meant {
            Some(meant) => format!("did you mean {meant}?"),
            None if is_own && subject.sound => format!("use it as @{}, or remove it", name.text),
            None => continue,
        };
        findings.push(
            RULE.warning(format!("nothing reads job variable `{}`", name.text))
                .label(name.span, "set here")
                .help(help),
        );
    }
    findings
}

/// What TPT reads to generate a schema or `$INSERT`, whichever operators the job has.
const SCHEMA_VARIABLES: &[&str] = &[
    "SourceTable",
    "TargetTable",
    "SourceFormat",
    "SourceTdpId",
    "SourceUserName",
    "SourceUserPassword",
    "SourceWorkingDatabase",
    "TargetTdpId",
    "TargetUserName",
    "TargetUserPassword",
    "TargetWorkingDatabase",
];

fn variables(template: &Template) -> impl Iterator<Item = String> {
    template.operator_type.attributes().flat_map(|attribute| template.variables(attribute))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn with_template(set: &str) -> Sample {
        Sample::default().before(set).with("(loader)", "($LOAD ATTR (TargetTable = 't'))")
    }

    #[test]
    fn a_variable_that_nothing_reads_is_flagged() {
        RULE.flags(Sample::default().before("SET Day = '1';"), "Day");
        RULE.flags(with_template("SET LoadErorLimit = 1;"), "LoadErorLimit");
    }

    #[test]
    fn one_that_the_script_or_a_template_reads_is_not() {
        RULE.passes(Sample::default().before("SET N = 1;").with("(loader)", "(loader[@n])"));
        RULE.passes(with_template("SET LoadErrorLimit = 1;"));
    }
}
