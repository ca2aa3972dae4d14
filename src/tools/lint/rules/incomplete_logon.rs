use super::{Findings, rule};
use crate::tools::lint::subject::Subject;

rule! {
    /// An operator names a Teradata system, and lacks the user or the password to log on to it.
    ///
    /// Pintail never logs on, so the job runs. TPT would refuse it, unless LogonMech names a
    /// mechanism that needs neither.
    "incomplete-logon", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    for operator in subject.uses().filter(|it| subject.sound && it.template.is_none()) {
        let attributes = &operator.attributes;
        // An empty or bare declaration is a blank for the user to fill in.
        let is_declared = |name: &str| {
            let definitions = subject.operators().filter(|it| it.name.is(&operator.name));
            definitions.flat_map(|it| &it.attributes).any(|attribute| attribute.name.is(name))
        };
        let lacks = |name: &&str| !attributes.is_set(name) && !is_declared(name);
        if attributes.is_set("TdpId")
            && !attributes.is_set("LogonMech")
            && let Some(name) = ["UserName", "UserPassword"].into_iter().find(lacks)
        {
            findings.push(
                RULE.warning(format!("`{}` has a TdpId and no {name}", operator.name))
                    .label(attributes.span("TdpId"), "TPT could not log on to this system")
                    .help(format!("add `{name} = @{name}`, or remove TdpId")),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_system_without_a_user_is_flagged() {
        RULE.flags(Sample::default().attributes("TdpId = 'prod'"), "'prod'");
    }

    #[test]
    fn a_whole_logon_or_a_mechanism_is_not() {
        RULE.passes(Sample::default().attributes("TdpId = 'p', UserName = @U, UserPassword = @P"));
        RULE.passes(Sample::default().attributes("TdpId = 'p', LogonMech = 'KRB5'"));
    }
}
