//! WHERE CURRENT OF. DuckDB renumbers rows, so a cursor finds its row again by its values.

use crate::diagnostic::{Diagnostic, Result, number};
use crate::sql::bind::binder::misplaced;
use crate::sql::bind::condition::is_null;
use crate::sql::bind::{
    Body, Change, Comparison, Expression, ExpressionKind, Field, FromItem, Query, Top,
};
use crate::sql::syntax::ast;
use crate::value::TextRule;

/// The query of a cursor, with all the columns of its table after its own.
pub fn with_stored_row(statement: &ast::Statement) -> Result<(ast::Statement, ast::TableName)> {
    let mut widened = statement.clone();
    if let ast::StatementKind::Query(query) = &mut widened.kind
        && query.with.is_empty()
        && let ast::QueryBody::Select(select) = &mut query.body
        && !select.distinct
        && select.group_by.is_empty()
        && let [ast::FromItem::Table { name, .. }] = &select.from[..]
    {
        let name = name.clone();
        select.items.push(ast::SelectItem::All { table: None, span: statement.span });
        return Ok((widened, name));
    }
    Err(misplaced(
        "WHERE CURRENT OF needs a cursor over the rows of one table",
        number::SYNTAX_ERROR,
    )
    .label(statement.span, "the cursor's query")
    .help("select the table's key, and name it in WHERE"))
}

/// Narrows an UPDATE or a DELETE of all rows to one row. The parameters from `first` on are the
/// values of that row, which has the columns `stored`. Of equal rows, any will do.
pub fn at_row(change: &mut Change, stored: &[Field], first: usize) -> Result<()> {
    let table = &change.table;
    let rows = change.delete.as_mut().or(change.update.as_mut().map(|update| &mut update.rows));
    let is_whole = stored.iter().map(|it| &it.name).eq(table.columns.iter().map(|it| &it.name));
    let refusal = || Diagnostic::unsupported("WHERE CURRENT OF with a view or a join");
    let rows = rows.filter(|_| is_whole && change.otherwise.is_none()).ok_or_else(refusal)?;
    let Body::Select { from, filter, .. } = &mut *rows.body else { return Err(refusal()) };
    let [FromItem::Table { relation, .. }] = from[..] else { return Err(refusal()) };
    let key = table.unique_keys.iter().find(|key| key.nulls_equal).map(|key| key.columns.clone());
    let same = key.unwrap_or_else(|| (0..stored.len()).collect()).into_iter().map(|index| {
        let value_type = &stored[index].value_type;
        let column = Expression::column(relation, index, value_type.clone());
        let value = Expression::new(ExpressionKind::Parameter(first + index), value_type.clone());
        let nulls = ExpressionKind::And(vec![is_null(column.clone()), is_null(value.clone())]);
        let (left, right) = (Box::new(column), Box::new(value));
        let equal = ExpressionKind::Compare {
            operator: Comparison::Equal,
            left,
            right,
            rule: TextRule::Exact,
        };
        Expression::condition(ExpressionKind::Or([equal, nulls].map(Expression::condition).into()))
    });
    *filter = Expression::all(filter.take().into_iter().chain(same));
    let top = Some(Top { amount: 1.0, percent: false, with_ties: false });
    *rows = Query::new(
        rows.columns.clone(),
        Body::Order { input: rows.clone(), keys: Vec::new(), top },
    );
    Ok(())
}
