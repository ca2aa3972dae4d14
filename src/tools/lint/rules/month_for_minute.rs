use super::{Findings, rule};
use crate::diagnostic::{Diagnostic, Fix, Span};
use crate::language::tpt::script::ast::TypeForm;
use crate::sql::syntax::ast::ExpressionKind;
use crate::tools::lint::subject::Subject;

rule! {
    /// A format has `MM` among the hours and seconds, where `MI` is meant.
    ///
    /// `MM` is the month, in upper or lower case. With `HH:MM:SS` the minutes are read as a month,
    /// so records are refused or get a wrong date. Write `HH:MI:SS`.
    "month-for-minute", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    for column_type in subject.columns().flat_map(|column| &column.column_type) {
        let TypeForm::VarDate { format_in, format_out } = &column_type.form else { continue };
        for format in [format_in, format_out].into_iter().filter_map(|text| text.known()) {
            let found = misplaced_month(format.as_str());
            findings.extend(found.map(|at| warning(subject, format.span(at..at + 2))));
        }
    }
    for expression in subject.expressions() {
        if let ExpressionKind::Cast { target, .. } = &expression.kind
            && target.format.as_deref().and_then(misplaced_month).is_some()
        {
            let Span { source, start, .. } = target.span;
            let exact = misplaced_month(subject.written(target.span));
            let exact = exact.map(|at| Span::new(source, start + at..start + at + 2));
            findings.push(warning(subject, exact.unwrap_or(target.span)));
        }
    }
}

/// Where `MM` follows the hours and is followed by nothing of a date.
fn misplaced_month(format: &str) -> Option<usize> {
    let format = format.to_ascii_uppercase();
    let after_hours = &format[format.find("HH")? + 2..];
    let rest = after_hours.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let rest = rest.strip_prefix([':', '.', '-']).unwrap_or(rest);
    let is_date = rest.contains("DD") && !format[..format.len() - rest.len()].contains("DD");
    (rest.starts_with("MM") && !rest.starts_with("MMM") && (!is_date || rest.contains("SS")))
        .then_some(format.len() - rest.len())
}

fn warning(subject: &Subject, span: Span) -> Diagnostic {
    let warning = RULE
        .warning("`MM` is the month, not the minutes")
        .label(span, "minutes are MI")
        .help("write MI, as in HH:MI:SS");
    if !subject.written(span).eq_ignore_ascii_case("MM") {
        return warning;
    }
    warning.fix(Fix { title: "Change to MI".into(), edits: vec![(span, "MI".into())], safe: false })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn sample(format: &str) -> Sample {
        let column = format!("v VARDATE(19) FORMATIN '{format}' FORMATOUT 'YYYY-MM-DD'");
        Sample::default().with("v VARCHAR(9)", &column)
    }

    #[test]
    fn a_month_between_hours_and_seconds_is_flagged() {
        RULE.fixes(sample("YYYY-MM-DDBHH:MM:SS"), sample("YYYY-MM-DDBHH:MI:SS"), false);
        let cast = ":v (TIMESTAMP(0), FORMAT ''yyyymmddhhmmss''))";
        RULE.flags(Sample::default().with(":v)", cast), "mm");
    }

    #[test]
    fn a_date_after_the_hour_is_not() {
        RULE.passes(sample("HH:MIBMM/DD/YYYY"));
        RULE.passes(sample("HH-MM-DD-YYYY"));
    }
}
