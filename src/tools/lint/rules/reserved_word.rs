use super::{Findings, rule};
use crate::diagnostic::Fix;
use crate::language::tpt::script::RESERVED_WORDS;
use crate::language::tpt::script::ast::Name;
use crate::tools::lint::subject::Subject;

rule! {
    /// A column is named by a word that TPT reserves, such as NAME, ID or DESCRIPTION.
    ///
    /// Pintail takes it; TPT stops with a syntax error (TPT02954). Put the name in double quotes
    /// in the schema and in the SELECT. `--fix` does that.
    "reserved-word", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let mut names: Vec<&Name> = subject.columns().map(|column| &column.name).collect();
    for select in subject.selects() {
        let values = select.items.iter().map(|item| &item.value).chain(&select.condition);
        names.extend(values.flat_map(|value| &value.fields));
        names.extend(select.items.iter().flat_map(|item| &item.alias));
    }
    let routes = subject.applies().flat_map(|it| &it.clauses).flat_map(|clause| &clause.routes);
    names.extend(routes.flat_map(|route| &route.condition).flat_map(|it| &it.fields));
    names.retain(|name| !name.quoted && subject.written(name.span) == name.text);
    names.sort_by_key(|name| name.span);
    names.dedup_by_key(|name| name.span);
    for word in RESERVED_WORDS {
        let uses: Vec<_> = names.iter().filter(|name| name.is(word)).collect();
        let Some(first) = uses.first() else { continue };
        let edits = uses.iter().map(|name| (name.span, format!("\"{}\"", name.text))).collect();
        findings.push(
            RULE.warning(format!("{word} is a reserved word in TPT"))
                .label(first.span, "TPT would stop here")
                .help(format!("write \"{}\", in double quotes", first.text))
                .fix(Fix { title: "Put the name in double quotes".into(), edits, safe: true }),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample(name: &str) -> Sample {
        let sample = Sample::default().with("(k VARCHAR", &format!("({name} INT, k VARCHAR"));
        sample.with("SELECT *", &format!("SELECT {name}, k, v"))
    }

    #[test]
    fn a_reserved_name_is_quoted_wherever_it_stands() {
        RULE.flags(sample("Name"), "Name");
        RULE.fixes(sample("Name"), sample("\"Name\""), true);
    }

    #[test]
    fn a_word_that_only_looks_like_a_keyword_passes() {
        RULE.passes(sample("Status"));
    }
}
