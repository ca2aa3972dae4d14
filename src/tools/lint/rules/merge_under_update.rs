use super::{Findings, rule};
use crate::plan::Protocol;
use crate::sql::syntax::ast::StatementKind;
use crate::tools::lint::subject::Loading;

rule! {
    /// The Update operator is given a MERGE.
    ///
    /// Teradata takes MERGE only from the Stream and DDL operators. Pintail runs it once for each
    /// record, which is slow. An UPDATE and an INSERT in one group, followed by
    /// `INSERT FOR MISSING UPDATE ROWS`, do the same on both, at the speed of a bulk load.
    "merge-under-update", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    for statement in loading.statements().filter(|_| loading.load.protocol == Protocol::Update) {
        if matches!(statement.kind, StatementKind::Merge(_)) {
            findings.push(
                RULE.warning("Teradata's Update operator takes no MERGE")
                    .label(statement.span, "only Pintail can run this")
                    .help("write ('UPDATE ...;', 'INSERT ...;') INSERT FOR MISSING UPDATE ROWS"),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const MERGE: &str =
        "MERGE INTO t USING VALUES (:k) AS s (k) ON t.k = s.k WHEN MATCHED THEN DELETE";

    #[test]
    fn a_merge_under_update_is_flagged() {
        RULE.flags(Sample::new("UPDATE", &format!("('{MERGE};')")), MERGE);
    }

    #[test]
    fn one_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", &format!("('{MERGE};')")));
    }
}
