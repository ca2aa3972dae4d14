use super::{Findings, rule};
use crate::plan::Work;
use crate::sql::syntax::ast::{SessionStatement, StatementKind};
use crate::tools::lint::subject::StepView;

rule! {
    /// A statement follows CREATE, DROP or other DDL in the same group.
    ///
    /// A group is one transaction, in which Teradata takes DDL only as the last statement (3932).
    /// Pintail runs it, but a failure undoes the whole group even if ErrorList excuses it. Write
    /// `('DROP TABLE a;'), ('DROP TABLE b;')` in place of `('DROP TABLE a;', 'DROP TABLE b;')`.
    "ddl-not-last", Step(check)
}

fn check(view: &StepView, findings: &mut Findings) {
    let Work::Sql(sql) = &view.step.work else { return };
    let help = match sql.operator {
        Some(_) => "give each DDL statement parentheses of its own",
        None => "end each DDL statement with a semicolon that ends its line",
    };
    for request in &sql.requests {
        let pair = request.statements().windows(2).find(|pair| {
            matches!(pair[0].kind, StatementKind::Definition(_))
                && pair[1].kind != StatementKind::Session(SessionStatement::End)
        });
        findings.extend(pair.map(|pair| {
            RULE.warning("Teradata takes DDL only at the end of a group")
                .label(pair[1].span, "this follows it in the same transaction")
                .help(help)
        }));
    }
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    #[test]
    fn two_drops_in_a_group_are_flagged() {
        RULE.flags(Sample::default().ddl(&["DROP TABLE a;', 'DROP TABLE b"]), "DROP TABLE b");
    }

    #[test]
    fn ddl_at_the_end_is_not() {
        RULE.passes(Sample::default().ddl(&["DELETE a;', 'DROP TABLE b", "DROP TABLE c"]));
    }
}
