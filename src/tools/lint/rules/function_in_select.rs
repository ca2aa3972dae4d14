use super::{Findings, rule};
use crate::sql::syntax::ast::{ExpressionKind, Literal};
use crate::tools::lint::subject::Subject;

rule! {
    /// The script's own SELECT, WHERE or CASE calls an SQL function or casts a field.
    ///
    /// Pintail evaluates it. TPT's own expressions have only arithmetic, `||`, comparisons, CASE
    /// and `CAST(NULL AS type)`. To run on both, move the call into the SQL of the APPLY.
    "function-in-select", Script(check)
}

fn check(subject: &Subject, findings: &mut Findings) {
    let routes = subject.applies().flat_map(|it| &it.clauses).flat_map(|clause| &clause.routes);
    let selected = subject
        .selects()
        .flat_map(|select| select.items.iter().map(|item| &item.value).chain(&select.condition));
    for expression in routes.flat_map(|route| &route.condition).chain(selected) {
        let outermost = expression.sql.descendants().find(|part| match &part.kind {
            ExpressionKind::Call(_) | ExpressionKind::Trim { .. } => true,
            ExpressionKind::Cast { value, .. } => {
                value.kind != ExpressionKind::Literal(Literal::Null)
            }
            _ => false,
        });
        findings.extend(outermost.map(|call| {
            RULE.warning("TPT has no functions outside SQL strings")
                .label(call.span, "only Pintail can evaluate this")
                .help("move it into the SQL of the APPLY, or use CASE")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn a_function_is_flagged() {
        RULE.flags(Sample::default().with("SELECT *", "SELECT k, UPPER(v) AS v"), "UPPER(v)");
    }

    #[test]
    fn a_typed_null_is_not() {
        RULE.passes(Sample::default().with("SELECT *", "SELECT k, CAST(NULL AS VARCHAR(9)) AS v"));
    }
}
