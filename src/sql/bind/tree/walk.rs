//! The queries and the sources of rows inside a query.

use super::{Body, ExpressionKind, FromItem, Query, Relation};

impl Query {
    /// This query and all inside it, subqueries included.
    pub fn queries(&self) -> Vec<&Query> {
        let mut found = Vec::new();
        self.add_steps(&mut found);
        self.each_expression(&mut |expression| {
            expression.walk(&mut |part| {
                if let ExpressionKind::Subquery(subquery) = &part.kind {
                    subquery.query.add_steps(&mut found);
                }
            });
        });
        found
    }

    fn add_steps<'a>(&'a self, found: &mut Vec<&'a Query>) {
        found.push(self);
        match &*self.body {
            Body::Select { from, .. } => {
                for source in from.iter().flat_map(FromItem::parts) {
                    if let FromItem::Query { query, .. } = source {
                        query.add_steps(found);
                    }
                }
            }
            Body::Group { input, .. }
            | Body::Window { input, .. }
            | Body::Distinct(input)
            | Body::Series(input)
            | Body::Parts(input)
            | Body::Sample { input, .. }
            | Body::Order { input, .. } => input.add_steps(found),
            Body::Set { operands, .. } => operands.iter().for_each(|it| it.add_steps(found)),
            Body::With { tables, input } => {
                let own = tables.iter().flat_map(|it| [&it.query].into_iter().chain(&it.step));
                own.chain([input]).for_each(|query| query.add_steps(found));
            }
        }
    }

    /// Those of every FROM clause in it, with the parts of each join.
    pub fn sources(&self) -> Vec<&FromItem> {
        let clauses = self.queries().into_iter().flat_map(|query| match &*query.body {
            Body::Select { from, .. } => &from[..],
            _ => &[],
        });
        clauses.flat_map(FromItem::parts).collect()
    }

    /// Whether `test` holds for some part of one of its expressions.
    pub fn any(&self, test: impl Fn(&ExpressionKind) -> bool) -> bool {
        let mut found = false;
        self.each_expression(&mut |expression| found = found || expression.any(&test));
        found
    }

    /// Whether it reads a column of a query around it.
    pub fn is_correlated(&self) -> bool {
        let own: Vec<_> = self.sources().into_iter().filter_map(FromItem::relation).collect();
        self.any(
            |it| matches!(it, ExpressionKind::Column { relation, .. } if !own.contains(relation)),
        )
    }
}

impl FromItem {
    /// Itself, and then whatever it joins.
    pub fn parts(&self) -> Vec<&FromItem> {
        let mut parts = vec![self];
        if let FromItem::Joined { first, joins } = self {
            parts.extend(first.parts());
            parts.extend(joins.iter().flat_map(|join| join.source.parts()));
        }
        parts
    }

    /// None for a join, whose parts each have one.
    pub fn relation(&self) -> Option<Relation> {
        match self {
            FromItem::Table { relation, .. }
            | FromItem::Query { relation, .. }
            | FromItem::Common { relation, .. } => Some(*relation),
            FromItem::Joined { .. } => None,
        }
    }
}
