use super::{Findings, rule};
use crate::diagnostic::Span;
use crate::plan::Protocol;
use crate::sql::syntax::ast::{ExpressionKind, InsertSource, Set, Source, Statement};
use crate::tools::lint::subject::{Change, Loading, insert_of, parts, written};

rule! {
    /// A statement that runs for each record has a join, a subquery or INSERT ... SELECT.
    ///
    /// Teradata allows none of them under Load and Update, no join under Stream, and none of them
    /// in an upsert. Pintail runs such a statement once for each record, which is slow. Load the
    /// records into a table of their own, and run the statement once with the DDL operator.
    "reads-other-rows", Load(check)
}

fn check(loading: &Loading, findings: &mut Findings) {
    let protocol = loading.load.protocol;
    for group in loading.load.groups.iter().filter(|_| protocol != Protocol::Inserter) {
        for statement in written(group) {
            let strict = protocol.is_bulk() || group.upsert;
            let found = join(statement).or_else(|| query(statement).filter(|_| strict));
            let place = if protocol.is_bulk() || !strict {
                format!("under {protocol}")
            } else {
                "in an upsert".into()
            };
            findings.extend(found.map(|(what, span)| {
                RULE.warning(format!("Teradata takes no {what} {place}"))
                    .label(span, "Pintail runs this once for each record")
                    .help("load a staging table, and run the statement once with the DDL operator")
            }));
        }
    }
}

fn join(statement: &Statement) -> Option<(&'static str, Span)> {
    let change = Change::of(statement)?;
    let is_target = |source: &Source| match source {
        Source::Table { name, alias } => {
            alias.as_ref().map_or(&name.name, |alias| &alias.name).is(&change.target.name.text)
        }
        _ => false,
    };
    (!change.from.iter().all(is_target)).then_some(("join", statement.span))
}

fn query(statement: &Statement) -> Option<(&'static str, Span)> {
    if let Some(InsertSource::Query(query)) = insert_of(statement).map(|insert| &insert.source) {
        return Some(("INSERT ... SELECT", query.span));
    }
    parts(statement).into_iter().flat_map(|part| part.descendants()).find_map(|part| {
        match &part.kind {
            ExpressionKind::Subquery(query)
            | ExpressionKind::Exists(query)
            | ExpressionKind::Like { patterns: Set::Query(query), .. }
            | ExpressionKind::Quantified { set: Set::Query(query), .. } => {
                Some(("subquery", query.span))
            }
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;
    use crate::tools::lint::sample::Sample;

    const SUBQUERY: &str = "('UPDATE t SET v = (SELECT MAX(v) FROM u) WHERE k = :k;')";

    #[test]
    fn a_subquery_under_update_and_a_join_under_stream_are_flagged() {
        RULE.flags(Sample::new("UPDATE", SUBQUERY), "SELECT MAX(v) FROM u");
        let joined = "UPDATE t FROM u SET v = u.v WHERE t.k = :k";
        RULE.flags(Sample::new("STREAM", &format!("('{joined};')")), joined);
    }

    #[test]
    fn a_subquery_under_stream_is_not() {
        RULE.passes(Sample::new("STREAM", SUBQUERY));
    }
}
