use super::{Findings, rule};
use crate::plan::Protocol;
use crate::sql::syntax::ast::ExpressionKind;
use crate::tools::lint::subject::Loading;

rule! {
    /// Under the Update operator, a WHERE has OR.
    ///
    /// Teradata refuses that, except in a delete task. Pintail runs it. Write one statement for
    /// each alternative, or use the Stream operator.
    "or-in-where", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    if loading.load.protocol != Protocol::Update || loading.load.delete_task {
        return;
    }
    for condition in loading.changes().filter_map(|change| change.condition) {
        let or = condition.descendants().find(|it| matches!(it.kind, ExpressionKind::Or(_)));
        findings.extend(or.map(|or| {
            RULE.warning("Teradata's Update operator takes no OR in WHERE")
                .label(or.span, "only Pintail can run this")
                .help("write a statement for each alternative, or use the Stream operator")
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const DELETE: &str = "('DELETE t WHERE k = :k OR v = :v;')";

    #[test]
    fn or_under_update_is_flagged() {
        RULE.flags(Sample::new("UPDATE", DELETE), "k = :k OR v = :v");
    }

    #[test]
    fn or_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", DELETE));
    }
}
