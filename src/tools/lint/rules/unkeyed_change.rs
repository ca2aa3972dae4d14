use super::{Findings, rule};
use crate::plan::statement::is_unknown;
use crate::sql::syntax::ast::{Expression, ExpressionKind};
use crate::tools::lint::subject::Loading;

rule! {
    /// An UPDATE or DELETE runs for each record, and its WHERE uses no field of the record.
    ///
    /// Every record then changes the same rows, or the whole table. Usually a `:` is missing, as
    /// in `WHERE id = id`. To run a statement once, give it to the DDL operator.
    "unkeyed-change", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let may_be_field = |part: &Expression| {
        use ExpressionKind::{Exists, Field, Parameter, Quantified, Subquery};
        is_unknown(part)
            || matches!(
                part.kind,
                Field(_) | Parameter(_) | Subquery(_) | Exists(_) | Quantified { .. }
            )
    };
    for change in loading.changes().filter(|it| !loading.load.delete_task && it.from.is_empty()) {
        let (span, label) = match change.condition {
            None => (change.span, "no WHERE, so each record changes every row"),
            Some(condition) if condition.descendants().any(may_be_field) => continue,
            // Fixed values may pick one row on purpose, as for a running total.
            Some(_) if !change.equalities().is_empty() => continue,
            Some(condition) => (condition.span, "the same rows match for every record"),
        };
        findings.push(
            RULE.warning(format!("this {} does not pick its rows by the record", change.verb))
                .label(span, label)
                .help("compare the key with a field, as in WHERE id = :id"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::{Sample, UPDATE};

    #[test]
    fn a_missing_colon_or_where_is_flagged() {
        RULE.flags(Sample::new("STREAM", UPDATE).with("k = :k", "k = k"), "k = k");
        RULE.flags(Sample::new("UPDATE", "('DELETE FROM t;')"), "DELETE FROM t");
    }

    #[test]
    fn a_delete_task_or_one_fixed_row_is_not() {
        RULE.passes(Sample::new("UPDATE", "('DELETE FROM t;')").attributes("DeleteTask = 'Y'"));
        RULE.passes(Sample::new("STREAM", "('UPDATE t SET v = v + :v WHERE k = 1;')"));
    }
}
