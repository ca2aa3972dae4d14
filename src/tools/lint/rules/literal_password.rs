use super::{Findings, rule};
use crate::language::tpt::script::ast::{Name, Value};
use crate::sql::holds_placeholder;
use crate::tools::lint::subject::Subject;

rule! {
    /// A password is typed into the script, where anyone who reads the script can use it.
    ///
    /// Write `UserPassword = @Password` and keep the value in a variables file that only the job's
    /// user can read. Pintail never logs on, so it needs no password at all.
    "literal-password", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let attributes = subject.attribute_lists().flatten();
    let attributes = attributes.filter_map(|it| Some((&it.name, it.value.as_ref()?)));
    for (name, value) in attributes.chain(subject.sets().map(|set| (&set.name, &set.value))) {
        if is_password(name) && is_literal(value) {
            findings.push(
                RULE.warning("a password is written in the script")
                    .label(name.span, "anyone who reads this can log on")
                    .help("take it from a job variable, and give that in a file with -v"),
            );
        }
    }
}

fn is_password(name: &Name) -> bool {
    let name = name.text.to_lowercase();
    ["password", "passwd", "pwd"].iter().any(|ending| name.ends_with(ending))
}

fn is_literal(value: &Value) -> bool {
    let mut texts = value.items.iter().filter_map(|item| Some(item.known()?.as_str().trim()));
    let stands_in = |text: &str| text.starts_with("$tdwallet") || holds_placeholder(text);
    !value.from_variable && texts.any(|text| !text.is_empty() && !stands_in(text))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_typed_password_is_flagged() {
        RULE.flags(Sample::default().attributes("UserPassword = 'tiger'"), "UserPassword");
        let set = Sample::default().before("SET Pwd = 'tiger';").attributes("UserPassword = @Pwd");
        RULE.flags(set, "Pwd");
    }

    #[test]
    fn a_variable_or_a_wallet_entry_is_not() {
        for value in ["@Password", "'$tdwallet(etl)'", "'${PASSWORD}'", "''"] {
            RULE.passes(Sample::default().attributes(&format!("UserPassword = {value}")));
        }
    }
}
