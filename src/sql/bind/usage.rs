//! The tables that a statement reads and writes, as far as its text alone tells.

use crate::sql::catalog::TableName;
use crate::sql::syntax::ast::{self, Node, StatementKind};

/// Each table once, in written order. A view counts as itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub reads: Vec<TableName>,
    pub writes: Vec<TableName>,
}

/// Of a definition it tells only what it reads.
pub fn usage(statement: &ast::Statement, default_database: &str) -> Usage {
    let resolve = |name: &ast::TableName| name.resolve(default_database);
    let mut read = tables_read(Node::Statement(statement));
    let written = match &statement.kind {
        StatementKind::Insert(insert) => Some(&insert.table),
        StatementKind::Update(update) => Some(unaliased(&update.target, &update.from)),
        StatementKind::Delete(delete) => Some(unaliased(&delete.target, &delete.from)),
        StatementKind::Merge(merge) => Some(&merge.target),
        StatementKind::Definition(definition) => {
            if let ast::Definition::CreateTable(table) = &**definition
                && let Some(ast::TableSource::Table(name)) = &table.source
            {
                read.push(name);
            }
            None
        }
        _ => None,
    };
    let reads: indexmap::IndexSet<_> = read.into_iter().map(resolve).collect();
    Usage { reads: reads.into_iter().collect(), writes: written.map(resolve).into_iter().collect() }
}

/// The tables that `query` reads.
pub fn query_usage(query: &ast::Query, default_database: &str) -> Vec<TableName> {
    let read = tables_read(Node::Query(query));
    read.into_iter().map(|name| name.resolve(default_database)).collect()
}

/// The tables that `query` reads and names without a database.
pub(super) fn unqualified_names(query: &ast::Query) -> Vec<String> {
    let bare = tables_read(Node::Query(query)).into_iter().filter(|name| name.database.is_none());
    bare.map(|name| name.name.text.clone()).collect()
}

/// Those of WITH are left out.
pub fn tables_read(node: Node<'_>) -> Vec<&ast::TableName> {
    let mut read: Vec<_> = node.children().into_iter().flat_map(tables_read).collect();
    match node {
        Node::FromItem(ast::FromItem::Table { name, .. }) => read.push(name),
        Node::Query(query) => read.retain(|name| {
            name.database.is_some()
                || !query.with.iter().any(|it| it.alias.name.is(&name.name.text))
        }),
        _ => {}
    }
    read
}

/// The table that `target` names, itself or by an alias in `from`.
pub(super) fn unaliased<'a>(
    target: &'a ast::TableName,
    from: &'a [ast::FromItem],
) -> &'a ast::TableName {
    let mut sources = from.iter().flat_map(|source| Node::FromItem(source).walk_within_query());
    let aliased = sources.find_map(|node| match node {
        Node::FromItem(ast::FromItem::Table { name, alias: Some(alias) }) => {
            (target.database.is_none() && alias.name.is(&target.name.text)).then_some(name)
        }
        _ => None,
    });
    aliased.unwrap_or(target)
}
