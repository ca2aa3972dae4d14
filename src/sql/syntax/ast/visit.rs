//! The one walk over a tree. A new kind of node lists its parts here, or in `Expression::children`.

use super::{
    Definition, Expression, ExpressionKind, FromItem, Grouping, Insert, InsertSource, MergeAction,
    Name, Producer, Query, QueryBody, Select, SelectItem, Set, Statement, StatementKind,
    TableSource,
};

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Statement(&'a Statement),
    Query(&'a Query),
    Select(&'a Select),
    FromItem(&'a FromItem),
    Expression(&'a Expression),
}

impl<'a> Node<'a> {
    /// This node and all below it, parents first.
    pub fn walk(self) -> impl Iterator<Item = Node<'a>> {
        self.walk_into(|_| true)
    }

    /// Like `walk`, without the queries below it.
    pub fn walk_within_query(self) -> impl Iterator<Item = Node<'a>> {
        self.walk_into(|node| !matches!(node, Node::Query(_)))
    }

    fn walk_into(self, enters: fn(&Node<'a>) -> bool) -> impl Iterator<Item = Node<'a>> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev().filter(enters));
            Some(next)
        })
    }

    pub fn expression(self) -> Option<&'a Expression> {
        if let Node::Expression(expression) = self { Some(expression) } else { None }
    }

    /// The nodes directly below it. The SELECTs of a set operation are all its query's.
    pub fn children(self) -> Vec<Node<'a>> {
        let mut children = Children(Vec::new());
        match self {
            Node::Statement(statement) => children.statement(statement),
            Node::Query(query) => {
                children.0.extend(query.with.iter().map(|table| Node::Query(&table.query)));
                children.body(&query.body);
                children.values(query.order_by.iter().map(|key| &key.value));
            }
            Node::Select(select) => children.select(select),
            Node::FromItem(FromItem::Table { .. }) => {}
            Node::FromItem(FromItem::Derived { query, .. }) => children.0.push(Node::Query(query)),
            Node::FromItem(FromItem::Produced { producer, .. }) => children.producer(producer),
            Node::FromItem(FromItem::Joined { first, joins }) => {
                children.sources([&**first]);
                for join in joins {
                    children.sources([&join.source]);
                    children.values(&join.condition);
                }
            }
            Node::Expression(expression) => {
                children.values(expression.children());
                if let ExpressionKind::Exists(query)
                | ExpressionKind::Subquery(query)
                | ExpressionKind::Like { patterns: Set::Query(query), .. }
                | ExpressionKind::Quantified { set: Set::Query(query), .. } = &expression.kind
                {
                    children.0.push(Node::Query(query));
                }
            }
        }
        children.0
    }
}

impl Expression {
    /// The expression and all below it, outside subqueries, parents first.
    pub fn descendants(&self) -> impl Iterator<Item = &Expression> {
        Node::Expression(self).walk_within_query().filter_map(Node::expression)
    }
}

impl Statement {
    /// Each `:name`, in written order.
    pub fn fields(&self) -> impl Iterator<Item = &Name> {
        let field = |node| match &Node::expression(node)?.kind {
            ExpressionKind::Field(name) => Some(name),
            _ => None,
        };
        let mut fields: Vec<_> = Node::Statement(self).walk().filter_map(field).collect();
        fields.sort_by_key(|name| name.span);
        fields.into_iter()
    }
}

struct Children<'a>(Vec<Node<'a>>);

impl<'a> Children<'a> {
    fn values(&mut self, values: impl IntoIterator<Item = &'a Expression>) {
        self.0.extend(values.into_iter().map(Node::Expression));
    }

    fn sources(&mut self, sources: impl IntoIterator<Item = &'a FromItem>) {
        self.0.extend(sources.into_iter().map(Node::FromItem));
    }

    fn statement(&mut self, statement: &'a Statement) {
        match &statement.kind {
            StatementKind::Query(query) => self.0.push(Node::Query(query)),
            StatementKind::Insert(insert) => self.insert(insert),
            StatementKind::Abort(abort) => self.0.push(Node::Query(&abort.query)),
            StatementKind::Update(update) => {
                self.sources(&update.from);
                self.values(update.assignments.iter().map(|assignment| &assignment.value));
                self.values(&update.condition);
                update.otherwise.iter().for_each(|insert| self.insert(insert));
            }
            StatementKind::Delete(delete) => {
                self.sources(&delete.from);
                self.values(&delete.condition);
            }
            StatementKind::Merge(merge) => {
                self.sources([&merge.source]);
                self.values([&merge.condition]);
                for clause in &merge.clauses {
                    match &clause.action {
                        MergeAction::Update(set) => self.values(set.iter().map(|it| &it.value)),
                        MergeAction::Insert { values, .. } => self.values(values),
                        MergeAction::Delete => {}
                    }
                }
            }
            StatementKind::Definition(definition) => {
                self.0.extend(definition.query().map(Node::Query))
            }
            StatementKind::Invoke(call) => {
                self.values(call.arguments.iter().flat_map(|it| &it.value))
            }
            StatementKind::Session(_) | StatementKind::Show(..) => {}
        }
    }

    fn producer(&mut self, producer: &'a Producer) {
        match producer {
            Producer::Pivot(pivot) => {
                self.sources([&pivot.input]);
                self.values(pivot.aggregates.iter().map(|it| &it.0));
                self.values(pivot.values.iter().map(|it| &it.0));
            }
            Producer::Unpivot(unpivot) => self.sources([&unpivot.input]),
            Producer::Function(function) => self.values(&function.arguments),
        }
    }

    fn insert(&mut self, insert: &'a Insert) {
        match &insert.source {
            InsertSource::Values(values) => self.values(values),
            InsertSource::Query(query) => self.0.push(Node::Query(query)),
            InsertSource::DefaultValues | InsertSource::Wildcard => {}
        }
    }

    fn body(&mut self, body: &'a QueryBody) {
        match body {
            QueryBody::Select(select) => self.0.push(Node::Select(select)),
            QueryBody::Nested(query) => self.0.push(Node::Query(query)),
            QueryBody::Set { first, rest } => {
                self.body(first);
                rest.iter().for_each(|operand| self.body(&operand.body));
            }
        }
    }

    fn select(&mut self, select: &'a Select) {
        self.sources(&select.from);
        self.values(select.items.iter().filter_map(SelectItem::value).chain(&select.condition));
        for grouping in &select.group_by {
            match grouping {
                Grouping::Value(key) => self.values([key]),
                Grouping::Rollup(keys) | Grouping::Cube(keys) => self.values(keys),
                Grouping::Sets(sets) => self.values(sets.iter().flatten()),
            }
        }
        self.values(select.having.iter().chain(&select.qualify));
        self.values(select.sample.iter().flat_map(|stratum| &stratum.condition));
        if let Some(expand) = &select.expand {
            self.values([&expand.period].into_iter().chain(&expand.step).chain(&expand.within));
        }
    }
}

impl Definition {
    /// The query of a view, or of CREATE TABLE .. AS.
    pub fn query(&self) -> Option<&Query> {
        match self {
            Definition::CreateView(view) => Some(&view.query),
            Definition::CreateTable(table) => match &table.source {
                Some(TableSource::Query(query)) => Some(query),
                _ => None,
            },
            _ => None,
        }
    }
}
