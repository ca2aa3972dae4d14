use super::{Findings, rule};
use crate::diagnostic::{Diagnostic, Fix, Span};
use crate::language::tpt::operator::{Kind, OperatorType};
use crate::language::tpt::script::ast::Attribute;
use crate::tools::lint::subject::Subject;

rule! {
    /// An attribute is declared or written with the wrong type, as in `VARCHAR SkipRows = '1'`.
    ///
    /// Pintail takes the value. TPT keeps text, numbers and lists apart, so it may refuse the
    /// attribute or not see it. Write `INTEGER SkipRows = 1`, and put the value of an ARRAY in
    /// brackets. `--fix` does both.
    "attribute-type", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    for operator in subject.operators() {
        let Some(kind) = OperatorType::named(&operator.operator_type.text) else { continue };
        for attribute in &operator.attributes {
            findings.extend(as_list(attribute));
            let known = kind.attribute(&attribute.name.text);
            if known.is_some_and(|known| matches!(known.kind, Kind::Integer(..))) {
                findings.extend(as_number(subject, attribute));
            }
        }
    }
}

fn as_list(attribute: &Attribute) -> Option<Diagnostic> {
    let declared = attribute.declared_type.as_ref()?.text.to_ascii_uppercase();
    let value = attribute.value.as_ref().filter(|it| !it.bracketed && !it.from_variable)?;
    let span = value.span;
    let (start, end) = (Span { end: span.start, ..span }, Span { start: span.end, ..span });
    let edits = vec![(start, "[".into()), (end, "]".into())];
    declared.ends_with("ARRAY").then(|| {
        RULE.warning(format!(
            "{} is declared as an ARRAY, and given one value",
            attribute.name.text
        ))
        .label(span, "TPT expects a list")
        .help("put the value in brackets")
        .fix(Fix { title: "Put the value in brackets".into(), edits, safe: true })
    })
}

fn as_number(subject: &Subject, attribute: &Attribute) -> Option<Diagnostic> {
    let value = attribute.value.as_ref()?;
    let mut edits = Vec::new();
    if let Some(declared) = attribute.declared_type.as_ref().filter(|it| it.is("VARCHAR")) {
        edits.push((declared.span, "INTEGER".to_owned()));
    }
    let quoted =
        subject.written(value.span).strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
    let number = quoted.and_then(|digits| digits.trim().parse::<u64>().ok());
    edits.extend(number.map(|number| (value.span, number.to_string())));
    let name = &attribute.name.text;
    let warning = RULE
        .warning(format!("{name} is a number, and is given as text"))
        .label(edits.first()?.0, "TPT expects INTEGER")
        .help(format!("declare it as INTEGER {name}, and write the value without quotes"));
    // The value of a variable may be text, which INTEGER would not take.
    let safe = !value.from_variable && (number.is_some() || quoted.is_none());
    Some(warning.fix(Fix { title: "Make it an INTEGER".into(), edits, safe }))
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_number_given_as_text_is_mended() {
        let sample = |attribute| Sample::default().reader(attribute);
        RULE.flags(sample("SkipRows = '1'"), "'1'");
        RULE.fixes(sample("VARCHAR SkipRows = '1'"), sample("INTEGER SkipRows = 1"), true);
    }

    #[test]
    fn an_array_gets_its_brackets() {
        let sample =
            |value| Sample::default().attributes(&format!("VARCHAR ARRAY TraceLevel = {value}"));
        RULE.fixes(sample("'all'"), sample("['all']"), true);
    }

    #[test]
    fn text_that_holds_digits_passes() {
        RULE.passes(Sample::default().reader("VARCHAR TextDelimiterHex = '09'"));
    }
}
