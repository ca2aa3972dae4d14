//! A MERGE of the record itself, which is an upsert by another name.

use crate::sql::bind::{
    Assignment, Body, Expression, ExpressionKind, FromItem, NewValues, RowChange, Statement, Verb,
};
use crate::sql::catalog::Table;

/// The upsert that does what `change` does, if that is a MERGE whose source is one row of the
/// record's values, and which updates or else inserts.
pub fn merge_as_upsert(change: &RowChange) -> Option<RowChange> {
    let RowChange::General(Statement::Change(merge)) = change else { return None };
    let (Verb::Merge, None, Some(update), Some(insert)) =
        (merge.verb, &merge.delete, &merge.update, &merge.insert)
    else {
        return None;
    };
    let Body::Select { from, filter, .. } = &*update.rows.body else { return None };
    let [FromItem::Table { .. }, FromItem::Query { query, relation: source }] = &from[..] else {
        return None;
    };
    let Body::Select { from, filter: None, items: row } = &*query.body else { return None };
    if !from.is_empty() || !row.iter().all(Expression::is_uniform) {
        return None;
    }
    let of_record = |written: &Expression| {
        let mut own = written.clone();
        own.substitute(&mut |part| match part.kind {
            ExpressionKind::Column { relation, index }
                if relation == *source && row[index].value_type.data == part.value_type.data =>
            {
                Some(row[index].kind.clone())
            }
            _ => None,
        });
        (!own.has_subquery() && !own.reads(*source) && !reads_inexact(&merge.table, &own))
            .then_some(own)
    };
    let assignments = |new: &NewValues| -> Option<Vec<Assignment>> {
        let Body::Select { items, .. } = &*new.rows.body else { return None };
        let each = new.columns.iter().zip(items);
        each.map(|(column, it)| {
            Some(Assignment { column: *column, value: of_record(it)?, written: true })
        })
        .collect()
    };
    Some(RowChange::Upsert {
        assignments: assignments(update)?,
        condition: Some(of_record(filter.as_ref()?)?),
        values: assignments(insert)?,
    })
}

/// Whether an expression over `table` alone reads a value that only DuckDB holds in full.
pub(super) fn reads_inexact(table: &Table, expression: &Expression) -> bool {
    expression.any(|kind| {
        matches!(kind, ExpressionKind::Column { index, .. }
            if table.columns[*index].foreign_type.is_some() && table.columns[*index].changes_when_read())
    })
}
