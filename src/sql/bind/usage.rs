//! The tables that a statement reads and writes, as far as its text alone tells.

use crate::sql::catalog::TableName;
use crate::sql::syntax::ast;

/// Each table once, in written order. A view counts as itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Usage {
    pub reads: Vec<TableName>,
    pub writes: Vec<TableName>,
}

/// Of a definition it tells only what a query in it reads.
pub fn usage(statement: &ast::Statement, default_database: &str) -> Usage {
    let mut names = Names::default();
    let written = names.statement(statement);
    let resolve = |name: &ast::TableName| name.resolve(default_database);
    let reads: indexmap::IndexSet<_> = names.read.into_iter().map(resolve).collect();
    Usage { reads: reads.into_iter().collect(), writes: written.map(resolve).into_iter().collect() }
}

/// The tables that `query` reads.
pub fn query_usage(query: &ast::Query, default_database: &str) -> Vec<TableName> {
    let mut names = Names::default();
    names.query(query);
    names.read.into_iter().map(|name| name.resolve(default_database)).collect()
}

/// The expressions in `statements` and `queries`, and all below them, subqueries included.
pub fn written_expressions<'a>(
    statements: impl IntoIterator<Item = &'a ast::Statement>,
    queries: impl IntoIterator<Item = &'a ast::Query>,
) -> Vec<&'a ast::Expression> {
    let mut names = Names::default();
    statements.into_iter().for_each(|statement| _ = names.statement(statement));
    queries.into_iter().for_each(|query| names.query(query));
    names.visited
}

/// The tables that `query` reads and names without a database.
pub(super) fn unqualified_names(query: &ast::Query) -> Vec<String> {
    let mut names = Names::default();
    names.query(query);
    let bare = names.read.into_iter().filter(|name| name.database.is_none());
    bare.map(|name| name.name.text.clone()).collect()
}

#[derive(Default)]
struct Names<'a> {
    read: Vec<&'a ast::TableName>,
    aliases: Vec<(&'a ast::Name, &'a ast::TableName)>,
    /// The tables of the WITH clauses in reach.
    common: Vec<&'a ast::Name>,
    visited: Vec<&'a ast::Expression>,
}

impl<'a> Names<'a> {
    /// Gives the table that it changes.
    fn statement(&mut self, statement: &'a ast::Statement) -> Option<&'a ast::TableName> {
        match &statement.kind {
            ast::StatementKind::Insert(insert) => Some(self.insert(insert)),
            ast::StatementKind::Update(update) => {
                self.expressions(update.assignments.iter().map(|assignment| &assignment.value));
                update.otherwise.iter().for_each(|insert| _ = self.insert(insert));
                Some(self.joined(&update.target, &update.from, update.condition.as_ref()))
            }
            ast::StatementKind::Delete(delete) => {
                Some(self.joined(&delete.target, &delete.from, delete.condition.as_ref()))
            }
            ast::StatementKind::Merge(merge) => Some(self.merge(merge)),
            ast::StatementKind::Query(query) => {
                self.query(query);
                None
            }
            ast::StatementKind::Definition(definition) => {
                self.definition(definition);
                None
            }
            ast::StatementKind::Session(_) | ast::StatementKind::Show(_) => None,
        }
    }

    fn insert(&mut self, insert: &'a ast::Insert) -> &'a ast::TableName {
        match &insert.source {
            ast::InsertSource::Values(values) => self.expressions(values),
            ast::InsertSource::Query(query) => self.query(query),
            ast::InsertSource::DefaultValues | ast::InsertSource::Wildcard => {}
        }
        &insert.table
    }

    /// The table that `target` names, itself or by an alias in `from`.
    fn joined(
        &mut self,
        target: &'a ast::TableName,
        from: &'a [ast::Source],
        condition: Option<&'a ast::Expression>,
    ) -> &'a ast::TableName {
        self.aliases.clear();
        from.iter().for_each(|source| self.source(source));
        let mut aliases = self.aliases.iter().filter(|_| target.database.is_none());
        let table = aliases.find(|(alias, _)| alias.is(&target.name.text)).map(|(_, table)| *table);
        self.expressions(condition);
        table.unwrap_or(target)
    }

    fn merge(&mut self, merge: &'a ast::Merge) -> &'a ast::TableName {
        self.source(&merge.source);
        self.expressions([&merge.condition]);
        for clause in &merge.clauses {
            match &clause.action {
                ast::MergeAction::Update(assignments) => {
                    self.expressions(assignments.iter().map(|assignment| &assignment.value));
                }
                ast::MergeAction::Insert { values, .. } => self.expressions(values),
                ast::MergeAction::Delete => {}
            }
        }
        &merge.target
    }

    fn definition(&mut self, definition: &'a ast::Definition) {
        match definition {
            ast::Definition::CreateView(view) => self.query(&view.query),
            ast::Definition::CreateTable(table) => match &table.source {
                Some(ast::TableSource::Table(name)) => self.read.push(name),
                Some(ast::TableSource::Query(query)) => self.query(query),
                None => {}
            },
            _ => {}
        }
    }

    fn query(&mut self, query: &'a ast::Query) {
        let (common, aliases) = (self.common.len(), self.aliases.len());
        self.common.extend(query.with.iter().map(|table| &table.alias.name));
        query.with.iter().for_each(|table| self.query(&table.query));
        self.body(&query.body);
        self.expressions(query.order_by.iter().map(|key| &key.value));
        self.common.truncate(common);
        self.aliases.truncate(aliases);
    }

    fn body(&mut self, body: &'a ast::QueryBody) {
        match body {
            ast::QueryBody::Nested(query) => self.query(query),
            ast::QueryBody::Set { first, rest } => {
                self.body(first);
                rest.iter().for_each(|operand| self.body(&operand.body));
            }
            ast::QueryBody::Select(select) => {
                select.from.iter().for_each(|source| self.source(source));
                self.expressions(select.items.iter().filter_map(|item| match item {
                    ast::SelectItem::Value { value, .. } => Some(value),
                    ast::SelectItem::All { .. } => None,
                }));
                self.expressions(
                    select.condition.iter().chain(&select.having).chain(&select.qualify),
                );
            }
        }
    }

    fn source(&mut self, source: &'a ast::Source) {
        match source {
            ast::Source::Table { name, alias } => {
                let is_common = name.database.is_none()
                    && self.common.iter().any(|common| common.is(&name.name.text));
                if !is_common {
                    self.read.push(name);
                    self.aliases.extend(alias.as_ref().map(|alias| (&alias.name, name)));
                }
            }
            ast::Source::Derived { query, .. } => self.query(query),
            ast::Source::Joined { first, joins } => {
                self.source(first);
                for join in joins {
                    self.source(&join.source);
                    self.expressions(&join.condition);
                }
            }
        }
    }

    fn expressions(&mut self, expressions: impl IntoIterator<Item = &'a ast::Expression>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &'a ast::Expression) {
        self.visited.push(expression);
        self.expressions(expression.children());
        if let ast::ExpressionKind::Exists(query)
        | ast::ExpressionKind::Subquery(query)
        | ast::ExpressionKind::Like { patterns: ast::Set::Query(query), .. }
        | ast::ExpressionKind::Quantified { set: ast::Set::Query(query), .. } = &expression.kind
        {
            self.query(query);
        }
    }
}
