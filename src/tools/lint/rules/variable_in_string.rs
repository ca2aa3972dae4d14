use std::collections::HashSet;

use super::{Findings, rule};
use crate::tools::lint::subject::Subject;

rule! {
    /// An attribute's string holds `@name`, and job variables are not replaced inside quotes.
    ///
    /// `FileName = '@Day.csv'` names a file that starts with an at sign. Write `@Day || '.csv'`.
    "variable-in-string", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let script = subject.script;
    let assigned = subject.sets().chain(&script.given).map(|it| &it.name.text);
    let names = assigned.chain(script.variable_uses.iter().map(|it| &it.name));
    let names: HashSet<_> = names.map(|name| name.to_lowercase()).collect();
    let values = subject.attribute_lists().flatten().flat_map(|attribute| &attribute.value);
    for text in values.flat_map(|value| &value.items).map(|item| &item.value) {
        for (start, _) in text.as_str().match_indices('@') {
            let after = &text.as_str()[start + 1..];
            let name = after.split(|it: char| !it.is_alphanumeric() && it != '_').next();
            let name = name.unwrap_or_default();
            let span = text.span(start..start + 1 + name.len());
            let is_whole = start == 0 && name == after && name.starts_with(char::is_alphabetic);
            if (is_whole || names.contains(&name.to_lowercase()))
                && !subject.sources.is_hidden(span)
            {
                findings.push(
                    RULE.warning(format!("`@{name}` is plain text inside a string"))
                        .label(span, "not replaced")
                        .help(format!("write @{name} outside the quotes, and join it in with ||")),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_quoted_variable_is_flagged() {
        RULE.flags(Sample::default().with("in.txt", "@File"), "@File");
        RULE.flags(Sample::default().before("SET Day = 1;").with("in.txt", "in_@Day.txt"), "@Day");
    }

    #[test]
    fn another_at_sign_is_not() {
        RULE.passes(Sample::default().attributes("UserName = 'etl@corp', UserPassword = '@tiger'"));
    }
}
