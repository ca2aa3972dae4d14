use super::{Findings, rule};
use crate::plan::Protocol;
use crate::sql::syntax::ast::ExpressionKind;
use crate::tools::lint::subject::{Loading, is_unknown};

rule! {
    /// Under the Update operator, a WHERE does not give each primary index column with `=`.
    ///
    /// Teradata finds each record's rows by the whole primary index, and refuses any other WHERE.
    /// Pintail runs it. Add the missing columns, or use the Stream operator. A table that lint
    /// cannot see is judged only on whether WHERE has any `column = value`.
    "partial-primary-index", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    if loading.load.protocol != Protocol::Update || loading.load.delete_task {
        return;
    }
    for change in loading.changes().filter(|change| change.from.is_empty()) {
        // Other rules report a missing WHERE, and an OR.
        let Some(condition) = change.condition else { continue };
        let is_open = |term: &&_| is_unknown(term) || matches!(term.kind, ExpressionKind::Or(_));
        if change.terms().iter().any(is_open) {
            continue;
        }
        let message = match loading.target(change.target) {
            Some(table) => match change.unfixed(&table, &table.primary_index)[..] {
                [] => continue,
                ref missing => format!("WHERE lacks `{} = ...`", missing.join(" = ...` and `")),
            },
            None if change.equalities().is_empty() => "WHERE has no `column = value`".into(),
            None => continue,
        };
        findings.push(
            RULE.warning(message)
                .label(condition.span, "Teradata needs the whole primary index here")
                .help("give each primary index column with =, or use the Stream operator"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPDATE};

    const TABLE: &str = "CREATE TABLE t (k INT, day INT, v CHAR(1)) PRIMARY INDEX (k, day)";

    #[test]
    fn a_part_of_the_index_is_flagged() {
        RULE.flags(Sample::new("UPDATE", UPDATE).table(TABLE), "k = :k");
        RULE.flags(Sample::new("UPDATE", "('DELETE t WHERE k > :k;')"), "k > :k");
    }

    #[test]
    fn the_whole_index_or_stream_is_not() {
        let whole = "('DELETE t WHERE (:k = t.k AND day = 1) AND v > :v;')";
        RULE.passes(Sample::new("UPDATE", whole).table(TABLE));
        RULE.passes(Sample::new("STREAM", UPDATE).table(TABLE));
    }
}
