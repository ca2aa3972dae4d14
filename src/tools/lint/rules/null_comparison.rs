use super::{Findings, rule};
use crate::sql::syntax::ast::{Expression, ExpressionKind, Literal};
use crate::tools::lint::subject::Subject;

rule! {
    /// A value is compared with NULL by `=` or `<>`, which is never true.
    ///
    /// The condition then matches no row and passes no record. Write `IS NULL` or `IS NOT NULL`.
    "null-comparison", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let is_null = |side: &Expression| side.kind == ExpressionKind::Literal(Literal::Null);
    for expression in subject.expressions() {
        if let ExpressionKind::Compare { left, right, .. } = &expression.kind
            && (is_null(left) || is_null(right))
        {
            findings.push(
                RULE.warning("a comparison with NULL is never true")
                    .label(expression.span, "neither true nor false")
                    .help("write IS NULL, or IS NOT NULL"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    fn filtered(condition: &str) -> Sample {
        Sample::default().with("(reader)", &format!("(reader) WHERE {condition}"))
    }

    #[test]
    fn a_comparison_with_null_is_flagged() {
        RULE.flags(filtered("v <> NULL"), "v <> NULL");
        RULE.flags(Sample::default().ddl(&["DELETE t WHERE v = NULL"]), "v = NULL");
    }

    #[test]
    fn a_test_for_null_or_an_unknown_value_is_not() {
        RULE.passes(filtered("v IS NOT NULL"));
        RULE.passes(filtered("v = @Wanted"));
    }
}
