//! The titles that a report puts above a query's columns, where they are not the columns' names.

use super::tree::{Body, Expression, ExpressionKind, FromItem, Query};
use crate::sql::syntax::ast;

/// How Teradata spells the start of a title that has no other.
const SPELLINGS: [(&str, &str); 12] = [
    ("COUNT(", "Count("),
    ("SUM(", "Sum("),
    ("MIN(", "Minimum("),
    ("MAX(", "Maximum("),
    ("AVG(", "Average("),
    ("DATE", "Date"),
    ("CURRENT_DATE", "Date"),
    ("TIME", "Time"),
    ("CURRENT_TIMESTAMP", "Current TimeStamp(6)"),
    ("SESSION", "Session"),
    ("USER", "User"),
    ("DATABASE", "Database"),
];

/// The title of a value of a select list, from the text alone. `name` is that of its column.
pub(super) fn written(value: &ast::Expression, text: &str, name: &str) -> Option<String> {
    let respelt = |(start, spelling): &(&str, &str)| {
        let (head, rest) = text.split_at_checked(start.len())?;
        let fits = head.eq_ignore_ascii_case(start) && (rest.is_empty() || start.ends_with('('));
        (fits && name == text).then(|| format!("{spelling}{rest}"))
    };
    phrase(value).cloned().or_else(|| SPELLINGS.iter().find_map(respelt))
}

/// A TITLE after the last operand, as in `a || b (TITLE '')`, is that of the whole value.
pub(super) fn phrase(value: &ast::Expression) -> Option<&String> {
    match &value.kind {
        ast::ExpressionKind::Cast { value, target, .. } => {
            target.title.as_ref().or_else(|| phrase(value))
        }
        _ => value
            .children()
            .into_iter()
            .last()
            .filter(|last| last.span.end >= value.span.end)
            .and_then(phrase),
    }
}

/// The title of the column that `value` reads from `from`, unless it has become `name` by an alias.
pub(super) fn inherited<'a>(
    value: &Expression,
    from: &'a [FromItem],
    name: Option<&str>,
) -> Option<&'a str> {
    let (wanted, index) = match &value.kind {
        ExpressionKind::Column { relation, index } => (relation, *index),
        ExpressionKind::Convert(operand, _) => return inherited(operand, from, name),
        _ => return None,
    };
    let mut pending: Vec<&FromItem> = from.iter().collect();
    let (own_name, title) = loop {
        match pending.pop()? {
            FromItem::Table { table, relation } if relation == wanted => {
                let column = table.columns.get(index)?;
                break (&column.name, column.title.as_deref());
            }
            FromItem::Query { query, relation } if relation == wanted => {
                break (&query.columns.get(index)?.name, query.title(index));
            }
            FromItem::Joined { first, joins } => {
                pending.push(first);
                pending.extend(joins.iter().map(|join| &join.source));
            }
            _ => {}
        }
    };
    title.filter(|_| name.is_none_or(|name| name.eq_ignore_ascii_case(own_name)))
}

impl Query {
    pub fn title(&self, column: usize) -> Option<&str> {
        if let Some(title) = self.titles.get(column) {
            return title.as_deref();
        }
        match &*self.body {
            Body::Select { from, items, .. } => inherited(items.get(column)?, from, None),
            Body::Distinct(input)
            | Body::Sample { input, .. }
            | Body::Order { input, .. }
            | Body::With { input, .. } => input.title(column),
            Body::Set { operands, .. } => operands.first()?.title(column),
            _ => None,
        }
    }
}
