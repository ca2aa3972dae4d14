//! The statements that Teradata does not take in a load.

use super::LoadView;
use crate::diagnostic::{Diagnostic, Span};
use crate::plan::Protocol;
use crate::plan::statement::{Change, field_of, insert_of, inserted, parts, values, written};
use crate::sql::Difference;
use crate::sql::syntax::ast::{
    ExpressionKind, FromItem, InsertSource, Set, Statement, StatementKind,
};

pub(super) fn load_expression(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    let inserts = loading.statements().filter_map(insert_of);
    for insert in inserts.filter(|_| loading.load.protocol == Protocol::Load) {
        let computed = values(insert).iter().find(|value| {
            field_of(value).is_none() && value.descendants().any(|it| field_of(it).is_some())
        });
        findings.extend(computed.map(|value| {
            Difference::LoadExpression
                .warning(loading.either(
                    "Teradata's Load operator does not compute values",
                    "FastLoad does not compute values",
                ))
                .label(value.span, "more than a field and a conversion")
                .help(loading.either(
                    "derive it in the script's SELECT, or use the Update operator",
                    "use MultiLoad",
                ))
        }));
    }
}

pub(super) fn merge_under_update(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    for statement in loading.statements().filter(|_| loading.load.protocol == Protocol::Update) {
        if matches!(statement.kind, StatementKind::Merge(_)) {
            findings.push(
                Difference::MergeUnderUpdate
                    .warning(loading.either(
                        "Teradata's Update operator takes no MERGE",
                        "MultiLoad takes no MERGE",
                    ))
                    .label(statement.span, "only Pintail can run this")
                    .help(loading.either(
                        "write ('UPDATE ...;', 'INSERT ...;') INSERT FOR MISSING UPDATE ROWS",
                        "write an UPDATE and an INSERT under DO INSERT FOR MISSING UPDATE ROWS",
                    )),
            );
        }
    }
}

pub(super) fn upsert_key_mismatch(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
    for group in loading.load.groups.iter().filter(|group| group.upsert) {
        let Some(update) = written(group).find_map(Change::of) else { continue };
        let Some(insert) = written(group).find_map(insert_of) else { continue };
        let table = loading.target(&insert.table);
        let inserted = inserted(insert, table.as_deref());
        for (column, sought) in update.equalities() {
            // A column that is also assigned holds a version or a state, not a key.
            let is_assigned = update.assignments.iter().any(|it| it.column.is(&column.text));
            let value = inserted.iter().find(|(name, _)| column.is(name)).filter(|_| !is_assigned);
            if let (Some(sought), Some(stored)) =
                (field_of(sought), value.and_then(|it| field_of(it.1)))
                && !sought.is(&stored.text)
            {
                findings.push(
                    Difference::UpsertKeyMismatch
                        .warning(format!("the upsert's halves disagree on `{}`", column.text))
                        .label(stored.span, "inserted")
                        .label(sought.span, "looked for")
                        .help("use the same field in both, and check the order of VALUES"),
                );
            }
        }
    }
}

pub(super) fn reads_other_rows(loading: &LoadView, findings: &mut Vec<Diagnostic>) {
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
                Difference::ReadsOtherRows
                    .warning(format!("Teradata takes no {what} {place}"))
                    .label(span, "only Pintail can run this")
                    .help(loading.either(
                        "load a staging table, and run the statement once with the DDL operator",
                        "load a staging table, and run the statement once outside a task",
                    ))
            }));
        }
    }
}

fn join(statement: &Statement) -> Option<(&'static str, Span)> {
    let change = Change::of(statement)?;
    let is_target = |source: &FromItem| match source {
        FromItem::Table { name, alias } => {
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
